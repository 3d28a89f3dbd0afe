gputune_profile: 1
workload: {name: "late-submit", file: "late-submit.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "12d33a5b35a2c6f5"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 431, throughput_ci: [379, 483], latency_p50_us: 2020, latency_p99_requests: 116, host_cores: 1.75, device_memory_bytes: 131072, speedup: 1.51, speedup_ci: [1.32, 1.74], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
      result: {throughput: 284, throughput_ci: [264, 305], latency_p50_us: 3390, latency_p99_requests: 81, host_cores: 1.19, device_memory_bytes: 131072, verified: true, confirmed: true}
    explanations:
      flush:
        why: "flush=late is 2 times slower."
        relative: {each: 1.0, late: 0.49}
    advice:
      - {id: "late-submit", severity: "high", summary: "Submitted work waits in the driver until a flush.", evidence: "The baseline flushes only when it waits, and gives 284 items/s. The device idles for 63% of the time.", cause: "The driver holds commands back, so the device can't start on them while the host does its own work.", action: "Call clFlush after each request's last command. Do so before any other host work.", gain: 1.51, to: {flush: "each"}}
      - {id: "noisy-machine", severity: "medium", summary: "The machine was not quiet, so these figures are less sure.", evidence: "The winner's throughput varied by 16% from window to window.", action: "Measure again, with a larger --budget if it stays so."}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the host's own work.", evidence: "With everything else hidden behind it, the winner would give 16% more. The next limit (the kernels) allows 2.4 times as much, which only a change to the program can win.", action: "Do less on the host for each item. Produce inputs and use outputs in place, or move that work into a kernel."}
    evidence:
      engine: "opencl"
      bottleneck: "host"
      share: 0.86
      ceilings: {host: 498, launches: 33400, kernels: 1020}
      timelines:
        baseline:
          requests: 4
          time_us: 13900
          busy: {upload: 0.0016, kernels: 0.37, download: 0.0013}
          upload: ".........+..............+..............+..............+....."
          kernels: ".........######.........######.........######+........######"
          download: "..............++.............+...............+.............+"
        winner:
          requests: 4
          time_us: 8260
          busy: {upload: 0.002, kernels: 0.95, download: 0.0018}
          upload: "+..............+..............+..............+.............."
          kernels: "+##############+#############################+##############"
          download: "...............+..............+.............+..............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", text: "The calls alone take 71.8 us of a request's 3.47 ms."}
        - {id: "zero-copy", text: "Transfers take 0% of the time."}
        - {id: "cold-start", text: "A start with an empty cache takes only 815 ms."}
      unmeasured:
        - {id: "no-overlap", text: "The timings scatter too much to tell."}
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "12d33a5b35a2c6f5"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
    result: {throughput: 492, throughput_ci: [482, 502], latency_p50_us: 2040, latency_p99_requests: 90, host_cores: 1.0, device_memory_bytes: 131072, speedup: 1.0, verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
      result: {throughput: 492, throughput_ci: [482, 502], latency_p50_us: 2040, latency_p99_requests: 90, host_cores: 1.0, device_memory_bytes: 131072, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" makes no difference."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.99}
      flush:
        why: "flush=each makes no difference."
        relative: {each: 1.0, late: 1.0}
    advice:
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the host's own work.", evidence: "With everything else hidden behind it, the winner would give 1% more. The next limit (the calls) allows 140 times as much, which only a change to the program can win.", action: "Do less on the host for each item. Produce inputs and use outputs in place, or move that work into a kernel."}
    evidence:
      engine: "opencl"
      bottleneck: "host"
      share: 0.99
      ceilings: {host: 498, launches: 66800, link: 534000, kernels: 107000}
      link_bytes_per_second: {up: 51400000000, down: 54900000000, both: 35000000000}
      timelines:
        winner:
          requests: 4
          time_us: 8210
          busy: {upload: 0.0031, kernels: 0.0033, download: 0.0013}
          upload: "..............+..............+..............+..............+"
          kernels: "..............+..............+..............+..............+"
          download: "..............+..............+..............++.............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", text: "The baseline is on the right device. At the baseline's setting: 491 items/s on the GPU, 483 items/s on the CPU. Each at the best setting tried: 492 items/s on the GPU, 487 items/s on the CPU."}
        - {id: "launch-bound", text: "The calls alone take 14.6 us of a request's 2.03 ms."}
        - {id: "late-submit", text: "Flushing each request would be about as fast."}
        - {id: "no-overlap", text: "Overlapping (in_flight=4) would be about as fast."}
        - {id: "zero-copy", text: "In short trials at 128 KiB a request, against pinned copies, host memory is about as fast for inputs and for outputs and for both."}
        - {id: "busy-wait", text: "Sleeping while waiting would be about as fast, on 1.00 cores instead of 1.00."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "throttled", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", text: "A start with an empty cache takes only 312 ms."}
