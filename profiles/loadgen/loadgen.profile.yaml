gputune_profile: 1
workload: {name: "loadgen", file: "loadgen.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "a20e5edcd55b0170"
    goal: {maximize: "throughput", limits: {latency_p99_us: 20000}}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 16, in_flight: 2, queues: 2, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, max_wait: 0, passes: 400000}
    result: {throughput: 10500, latency_p50_us: 4950, latency_p99_us: 7570, host_cores: 1.0, device_memory_bytes: 65536, capacity: 10900, speedup: 35.9, speedup_ci: [27.7, 46.4], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, max_wait: 0, passes: 400000}
      result: {throughput: 140, latency_p50_us: 2970, latency_p99_us: 12600, latency_p99_requests: 102, host_cores: 0.421, device_memory_bytes: 2048, capacity: 341, undecided_limit: "latency_p99", verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=1 in_flight=1 queues=1 transfer=pageable) breaks the limit on latency_p99 (69.7 ms)."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.0013}
      batch:
        why: "batch=1 is 16 times slower: fewer items share each request's fixed cost. batch=4 and 8 are undecided (25% to 50% of this setting's figure); batch=2 was not measured in time."
        relative: {"1": 0.063, "4": 0.25, "8": 0.5, "16": 1.0}
      in_flight:
        why: "in_flight=1 (with queues=1) is 2 times slower: with 1 in flight, the device idles between requests."
        relative: {"1": 0.5, "2": 1.0}
      queues:
        why: "queues=1 is 50% slower: with 1 queue, copies and kernels take turns."
        relative: {"1": 0.5, "2": 1.0}
      transfer:
        why: "transfer=pageable is undecided (97% of this setting's figure)."
        relative: {pageable: 0.97, pinned: 1.0}
      wait:
        why: "wait=poll is undecided (100% of this setting's figure)."
        relative: {block: 1.0, poll: 1.0}
      max_wait:
        why: "max_wait=160 to 10000 are undecided (100% of this setting's figure)."
        relative: {"0": 1.0, "160": 1.0, "620": 1.0, "2500": 1.0, "10000": 1.0}
    advice:
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "The winner is at that ceiling. The next limit (the calls) allows 120 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 1.0
      ceilings: {host: 24900000, launches: 1320000, link: 33300000, kernels: 11000}
      link_bytes_per_second: {up: 51400000000, down: 54900000000, both: 34100000000}
      load:
        arrivals: "poisson"
        rate: "max"
        winner:
          capacity: 10900
          rates:
            - {throughput: 1090, latency_p50_us: 4290, latency_p99_us: 5800}
            - {throughput: 3280, latency_p50_us: 4490, latency_p99_us: 5800}
            - {throughput: 5460, latency_p50_us: 4420, latency_p99_us: 5800}
            - {throughput: 7640, latency_p50_us: 4360, latency_p99_us: 5800}
            - {throughput: 8380, latency_p50_us: 4420, latency_p99_us: 5870}
            - {throughput: 9740, latency_p50_us: 4550, latency_p99_us: 6460}
            - {throughput: 10500, latency_p50_us: 4950, latency_p99_us: 7570}
            - {throughput: 10900, latency_p50_us: 7960, latency_p99_us: 25600}
        baseline:
          capacity: 341
          rates:
            - {throughput: 34.1, latency_p50_us: 3030, latency_p99_us: 5010}
            - {throughput: 140, latency_p50_us: 2970, latency_p99_us: 12600}
            - {throughput: 170, latency_p50_us: 3130, latency_p99_us: 10800}
            - {throughput: 233, latency_p50_us: 5470, latency_p99_us: 24000}
            - {throughput: 271, latency_p50_us: 7900, latency_p99_us: 28700}
            - {throughput: 292, latency_p50_us: 14600, latency_p99_us: 32400}
      trade_offs:
        - {changes: {}, result: {throughput: 10500, latency_p99_us: 8450, device_memory_bytes: 65536}}
        - {changes: {max_wait: 620}, result: {throughput: 10500, latency_p99_us: 6260, device_memory_bytes: 65536}}
        - {changes: {wait: "poll", max_wait: 160}, result: {throughput: 10500, latency_p99_us: 6000, device_memory_bytes: 65536}}
        - {changes: {in_flight: 1, queues: 1}, result: {throughput: 5240, latency_p99_us: 9900, device_memory_bytes: 32768}}
        - {changes: {batch: 1, in_flight: 1, queues: 1, transfer_out: "zero_copy"}, result: {throughput: 188, latency_p99_us: 8590, device_memory_bytes: 1024}}
      timelines:
        baseline:
          requests: 4
          time_us: 11800
          busy: {upload: 0.00031, kernels: 0.98, download: 0.0005}
          upload: "+..............+..............+..............+.............."
          kernels: "############################################################"
          download: "..............++.............++.............++.............+"
        winner:
          requests: 4
          time_us: 5930
          busy: {upload: 0.0013, kernels: 1.0, download: 0.0011}
          upload: "++............................++............................"
          kernels: "############################################################"
          download: "+.............................+............................+"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", of: "baseline", text: "The baseline is on the right device. At the baseline's setting: 140 items/s on the GPU, 12.8 items/s on the CPU. Each at the best setting tried: 10,500 items/s on the GPU, 12.4 items/s on the CPU."}
        - {id: "launch-bound", of: "baseline", text: "The calls alone take 26.4 us of a request's 2.93 ms."}
        - {id: "no-overlap", of: "baseline", text: "One stage (kernels) is busy 98% of the time, so overlap has little to win."}
        - {id: "zero-copy", of: "baseline", text: "In short trials at 2 KiB a request, against pinned copies, host memory is not clearly slower for inputs, not clearly faster for outputs and for both. For inputs and outputs, it doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be not clearly slower, on 0.09 cores instead of 0.81."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 303 ms."}
      unmeasured:
        - {id: "pageable-copies", text: "The timings scatter too much to tell."}
