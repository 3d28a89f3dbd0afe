gputune_profile: 1
workload: {name: "gru-devices", file: "gru-devices.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "318b97b3899828f5"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1024, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 697000, throughput_ci: [683000, 711000], latency_p50_us: 1470, latency_p99_requests: 120, host_cores: 1.0, device_memory_bytes: 2433792, speedup: 813, speedup_ci: [790, 836], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 858, throughput_ci: [840, 875], latency_p50_us: 1170, latency_p99_requests: 150, host_cores: 1.0, device_memory_bytes: 76800, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=64) is 27 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.038}
      batch:
        why: "batch=1 to 256 are 3.4 times to 810 times slower (most at 1): fewer items share each request's fixed cost."
        relative: {"1": 0.0012, "8": 0.0098, "64": 0.077, "256": 0.29, "1024": 1.0}
    advice:
      - {id: "device-choice", severity: "high", summary: "At the baseline's setting the CPU beats the GPU; tuned, it doesn't.", evidence: "At the baseline's setting: 858 items/s on the GPU, 1,830 items/s on the CPU. Each at the best setting tried: 697,000 items/s on the GPU, 26,300 items/s on the CPU. The order flips between batch 8 and 64.", cause: "The devices need different settings, so a comparison at one misleads.", action: "Stay on the GPU, and use the winning setting. Only a program that can change nothing else should move to the CPU, which is 2.1 times faster.", gain: 813, to: {batch: 1024}}
      - {id: "busy-wait", severity: "low", summary: "The host spins while it waits for the device.", evidence: "With wait=block the process uses 1.00 cores and gives 857 items/s; with wait=sleep, 0.09 and 818 items/s.", cause: "This driver's blocking wait keeps its core busy.", action: "Sleep while you wait. Call clGetEventInfo for CL_EVENT_COMMAND_EXECUTION_STATUS, with a nanosleep of 20 us between calls.", gain: 11.4, gain_in: "host_cores", to: {wait: "sleep"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 27% more. The next limit (the host's own work) allows 15 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
      - {id: "zero-copy", severity: "info", summary: "Working on host memory doesn't beat copying at this size.", evidence: "In short trials at 2.25 KiB a request, against pinned copies, host memory is about as fast for inputs and for outputs and for both. For outputs, copying takes the lead between 576 KiB and 2.25 MiB a request.", action: "Keep copying."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.79
      ceilings: {host: 10200000, launches: 69100000, link: 23600000, kernels: 882000}
      link_bytes_per_second: {up: 51400000000, down: 54900000000, both: 34200000000}
      timelines:
        baseline:
          requests: 4
          time_us: 4780
          busy: {upload: 0.00069, kernels: 0.96, download: 0.0012}
          upload: "+..............+..............+..............+.............."
          kernels: "############################################################"
          download: "..............+..............+..............+..............+"
        winner:
          requests: 4
          time_us: 5990
          busy: {upload: 0.06, kernels: 0.78, download: 0.0042}
          upload: "..#+.............#+.............#+.............#+..........."
          kernels: "...############...############...############...############"
          download: "..............+..............++.............+..............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "launch-bound", text: "The calls alone take 14.3 us of a request's 1.17 ms."}
        - {id: "no-overlap", text: "One stage (kernels) is busy 96% of the time, so overlap has little to win."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "throttled", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", text: "A start with an empty cache takes only 645 ms."}
