gputune_profile: 1
workload: {name: "pytorch-gru", file: "pytorch-gru.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "d64656b50bfc077e"
    goal: {maximize: "throughput"}
    settings: {device: "cuda", batch: 256, affinity: "inherit"}
    command: "OMP_NUM_THREADS=16 python3 gru.py --device cuda --batch 256"
    exec:
      run: ["python3", "gru.py", "--device", "cuda", "--batch", "256"]
      env: {OMP_NUM_THREADS: "16"}
    result: {throughput: 127000, throughput_ci: [114000, 141000], latency_p50_us: 1950, host_cores: 1.66, speedup: 215, speedup_ci: [157, 295], verified: false, unverified_reason: "only a command's figures are read", confirmed: true}
    baseline:
      assumed: false
      settings: {device: "cpu", batch: 1, affinity: "inherit"}
      result: {throughput: 591, throughput_ci: [558, 625], latency_p50_us: 1640, host_cores: 5.06, verified: false, confirmed: true}
    explanations:
      device:
        why: "device=cpu is 24 times slower."
        relative: {cpu: 0.042, cuda: 1.0}
      batch:
        why: "batch=1 is 110 times slower and 16 is 7.7 times slower."
        relative: {"1": 0.0088, "16": 0.13, "256": 1.0}
      affinity:
        why: "affinity=one_core is undecided (98% of this setting's figure)."
        relative: {inherit: 1.0, one_core: 0.98}
    advice:
      - {id: "launch-bound", severity: "high", summary: "Part of a request's time doesn't depend on its size.", evidence: "A request of 1 takes 1.74 ms, and one of 16 takes 5.82 ms.", cause: "Each request has a fixed cost. From outside the program, launches can't be told from the rest of it.", action: "Put at least 16 items in a request. That is {batch} in the command.", gain: 4.98, to: {batch: 16}}
      - {id: "noisy-machine", severity: "medium", summary: "The machine was not quiet, so these figures are less sure.", evidence: "From one process to the next, the winner's throughput varied so much that it is known only to within 11%.", action: "Tune again when the machine is quieter. If it never is, give a larger --budget."}
    evidence:
      engine: "command"
      trade_offs:
        - {changes: {}, result: {throughput: 127000, latency_p50_us: 1950}}
        - {changes: {batch: 16, affinity: "one_core"}, result: {throughput: 17900, latency_p50_us: 890}}
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
      unmeasured:
        - {id: "device-choice", text: "The budget had no time left for it."}
        - {id: "cold-start", text: "A start with an empty cache: the budget had no time for it."}
