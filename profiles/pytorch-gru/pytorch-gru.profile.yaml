gputune_profile: 1
workload: {name: "pytorch-gru", file: "pytorch-gru.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "d64656b50bfc077e"
    goal: {maximize: "throughput"}
    settings: {device: "cuda", batch: 256, affinity: "inherit"}
    command: "OMP_NUM_THREADS=16 python3 gru.py --device cuda --batch 256"
    result: {throughput: 116000, throughput_ci: [113000, 118000], latency_p50_us: 2200, host_cores: 1.32, speedup: 314, speedup_ci: [298, 331], verified: false, unverified_reason: "only a command's figures are read", confirmed: true}
    baseline:
      assumed: false
      settings: {device: "cpu", batch: 1, affinity: "inherit"}
      result: {throughput: 368, throughput_ci: [350, 386], latency_p50_us: 2650, host_cores: 2.82, verified: false, confirmed: true}
    explanations:
      device:
        why: "device=cpu is 29 times slower."
        relative: {cpu: 0.034, cuda: 1.0}
      batch:
        why: "batch=1 is 120 times slower and 16 is 8 times slower."
        relative: {"1": 0.0085, "16": 0.13, "256": 1.0}
      affinity:
        why: "affinity=one_core makes no difference."
        relative: {inherit: 1.0, one_core: 0.98}
    advice:
      - {id: "launch-bound", severity: "high", summary: "Much of a request's time doesn't depend on its size.", evidence: "A request of 1 takes 2.7 ms, and one of 16 takes 7.74 ms.", cause: "Each request has a fixed cost. From outside the program, launches can't be told from the rest of it.", action: "Put at least 16 items in a request. That is {batch} in the command.", gain: 5.57, to: {batch: 16}}
      - {id: "device-choice", severity: "high", summary: "This work runs better on cuda.", evidence: "At the baseline's setting: 361 items/s on cpu, 1,010 items/s on cuda. Each at the best setting tried: 3,940 items/s on cpu, 116,000 items/s on cuda.", action: "Run it on cuda. That is {device} in the command.", gain: 2.69, to: {device: "cuda"}}
    evidence:
      engine: "command"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "noisy-machine", text: "The host was quiet."}
        - {id: "cold-start", text: "A run with empty kernel caches takes about as long as any other."}
