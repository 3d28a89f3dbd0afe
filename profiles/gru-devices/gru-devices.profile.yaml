gputune_profile: 1
workload: {name: "gru-devices", file: "gru-devices.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "318b97b3899828f5"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1024, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 610000, throughput_ci: [597000, 623000], latency_p50_us: 1680, latency_p99_us: 1760, host_cores: 1.0, device_memory_bytes: 2433792, speedup: 713, speedup_ci: [648, 784], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 856, throughput_ci: [838, 873], latency_p50_us: 1170, latency_p99_us: 1190, host_cores: 1.0, device_memory_bytes: 76800, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=1) is 480 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.0021}
      batch:
        why: "batch=1 to 256 are 3.1 times to 710 times slower (most at 1): fewer items share each request's fixed cost."
        relative: {"1": 0.0014, "8": 0.011, "64": 0.088, "256": 0.33, "1024": 1.0}
    advice:
      - {id: "device-choice", severity: "high", summary: "At the baseline's setting the CPU beats the GPU; tuned, it doesn't.", evidence: "At the baseline's setting: 856 items/s on the GPU, 1,300 items/s on the CPU. Each at the best setting tried: 610,000 items/s on the GPU, 1,480 items/s on the CPU. The order flips between batch 8 and 64.", cause: "The devices need different settings, so a comparison at one misleads.", action: "Stay on the GPU, and use the winning setting. Only a program that can change nothing else should move to the CPU, which is 52% faster.", gain: 713, to: {batch: 1024}}
      - {id: "busy-wait", severity: "low", summary: "The host spins while it waits for the device.", evidence: "With wait=block the process uses 1.00 cores and gives 855 items/s; with wait=sleep, 0.10 and 819 items/s.", cause: "This driver's blocking wait keeps its core busy.", action: "Sleep while you wait. Call clGetEventInfo for CL_EVENT_COMMAND_EXECUTION_STATUS, with a nanosleep of 20 us between calls.", gain: 9.97, gain_in: "host_cores", to: {wait: "sleep"}}
      - {id: "bottleneck", severity: "info", summary: "No one part limits the winner.", evidence: "Timed alone, even the slowest part (the kernels) gives 45% more.", action: "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.69
      ceilings: {host: 8740000, launches: 64400000, link: 19600000, kernels: 883000}
      link_bytes_per_second: {up: 42700000000, down: 49100000000, both: 28500000000}
      trade_offs:
        - {changes: {}, result: {throughput: 610000, latency_p50_us: 1680, device_memory_bytes: 2433792}}
        - {changes: {batch: 256}, result: {throughput: 197000, latency_p50_us: 1300, device_memory_bytes: 664320}}
        - {changes: {device: "cpu-skylake-avx512-Intel(R) Xeon(R) Processor", batch: 8}, result: {throughput: 8470, latency_p50_us: 913, device_memory_bytes: 92928}}
      timelines:
        baseline:
          requests: 4
          time_us: 4790
          busy: {upload: 0.00081, kernels: 0.96, download: 0.0012}
          upload: "+..............+..............+..............+.............."
          kernels: "############################################################"
          download: "..............++.............++.............+..............+"
        winner:
          requests: 4
          time_us: 6870
          busy: {upload: 0.058, kernels: 0.68, download: 0.004}
          upload: "...#+.............#+.............+#.............+#.........."
          kernels: "....##########+....##########+....+##########....+##########"
          download: "..............+..............+..............+..............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "launch-bound", of: "baseline", text: "The calls alone take 16.2 us of a request's 1.17 ms."}
        - {id: "no-overlap", of: "baseline", text: "One stage (kernels) is busy 96% of the time, so overlap has little to win."}
        - {id: "zero-copy", of: "baseline", text: "In short trials at 2.25 KiB a request, against pinned copies, host memory is not clearly slower for inputs, not clearly faster for outputs, not clearly slower for both. For outputs, it doesn't lose at the larger sizes tried."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 776 ms."}
