gputune_profile: 1
workload: {name: "late-submit", file: "late-submit.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "12d33a5b35a2c6f5"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
    result: {throughput: 489, throughput_ci: [479, 499], latency_p50_us: 2040, latency_p99_requests: 87, host_cores: 1.0, device_memory_bytes: 131072, speedup: 1.0, verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
      result: {throughput: 489, throughput_ci: [479, 499], latency_p50_us: 2040, latency_p99_requests: 87, host_cores: 1.0, device_memory_bytes: 131072, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" is undecided (98% of this setting's figure)."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.98}
      flush:
        why: "flush=each is undecided (100% of this setting's figure)."
        relative: {each: 1.0, late: 1.0}
    advice:
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the host's own work.", evidence: "With everything else hidden behind it, the winner would give 2% more. The next limit (the calls) allows 130 times as much, which only a change to the program can win.", action: "Do less on the host for each item. Produce inputs and use outputs in place, or move that work into a kernel."}
    evidence:
      engine: "opencl"
      bottleneck: "host"
      share: 0.98
      ceilings: {host: 498, launches: 63400, link: 439000, kernels: 96000}
      link_bytes_per_second: {up: 43400000000, down: 48500000000, both: 28800000000}
      trade_offs:
        - {changes: {}, result: {throughput: 489, latency_p50_us: 2040, device_memory_bytes: 131072}}
        - {changes: {transfer: "zero_copy", transfer_out: "pinned"}, result: {throughput: 487, latency_p50_us: 2060, device_memory_bytes: 65536}}
      timelines:
        winner:
          requests: 4
          time_us: 8270
          busy: {upload: 0.0036, kernels: 0.003, download: 0.0013}
          upload: "..............+..............+..............+..............+"
          kernels: "..............+..............+..............+..............+"
          download: "..............+...............+.............++.............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", of: "baseline", text: "The baseline is on the right device. At the baseline's setting: 489 items/s on the GPU, 479 items/s on the CPU. Each at the best setting tried: 489 items/s on the GPU, 485 items/s on the CPU."}
        - {id: "launch-bound", of: "baseline", text: "The calls alone take 16 us of a request's 2.05 ms."}
        - {id: "late-submit", of: "baseline", text: "Flushing each request would be about as fast."}
        - {id: "no-overlap", of: "baseline", text: "Overlapping (in_flight=4) would be about as fast."}
        - {id: "zero-copy", of: "baseline", text: "In short trials at 128 KiB a request, against pinned copies, host memory is about as fast for inputs and for outputs and for both."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be about as fast, on 1.00 cores instead of 1.00."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 382 ms."}
  - id: "xeon"
    match: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "12d33a5b35a2c6f5"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 489, throughput_ci: [479, 500], latency_p50_us: 2020, latency_p99_us: 2800, host_cores: 1.73, device_memory_bytes: 131072, speedup: 1.53, speedup_ci: [1.43, 1.64], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
      result: {throughput: 320, throughput_ci: [310, 330], latency_p50_us: 2930, latency_p99_us: 3950, host_cores: 1.16, device_memory_bytes: 131072, verified: true, confirmed: true}
    explanations:
      flush:
        why: "flush=late is 35% slower."
        relative: {each: 1.0, late: 0.65}
    advice:
      - {id: "late-submit", severity: "high", summary: "Submitted work waits in the driver until a flush.", evidence: "The baseline flushes only when it waits, and gives 320 items/s. The device idles for 66% of the time.", cause: "The driver holds commands back, so the device can't start on them while the host does its own work.", action: "Call clFlush after each request's last command. Do so before any other host work.", gain: 1.53, to: {flush: "each"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the host's own work.", evidence: "With everything else hidden behind it, the winner would give 2% more. The next limit (the kernels) allows 2.5 times as much, which only a change to the program can win.", action: "Do less on the host for each item. Produce inputs and use outputs in place, or move that work into a kernel."}
    evidence:
      engine: "opencl"
      bottleneck: "host"
      share: 0.98
      ceilings: {host: 498, launches: 49500, kernels: 1250}
      timelines:
        baseline:
          requests: 4
          time_us: 13000
          busy: {upload: 0.0015, kernels: 0.33, download: 0.0021}
          upload: ".........+.............+.............+..............+......."
          kernels: ".........+####.........+####.........######.........+#######"
          download: ".............++............+..............+................+"
        winner:
          requests: 4
          time_us: 8110
          busy: {upload: 0.0018, kernels: 0.73, download: 0.0028}
          upload: "....+..............+..............+..............+.........."
          kernels: "....###########+...###########....###########+...###########"
          download: "...............+.............++..............+.............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", of: "baseline", text: "The calls alone take 20.4 us of a request's 3.13 ms."}
        - {id: "zero-copy", of: "baseline", text: "Transfers take 0% of the time."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 738 ms."}
