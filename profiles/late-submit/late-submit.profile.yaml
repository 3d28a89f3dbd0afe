gputune_profile: 1
workload: {name: "late-submit", file: "late-submit.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "12d33a5b35a2c6f5"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 336, throughput_ci: [320, 351], latency_p50_us: 3060, latency_p99_requests: 72, host_cores: 1.55, device_memory_bytes: 131072, speedup: 1.18, speedup_ci: [1.12, 1.24], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
      result: {throughput: 284, throughput_ci: [279, 290], latency_p50_us: 3490, latency_p99_requests: 62, host_cores: 1.25, device_memory_bytes: 131072, verified: true, confirmed: true}
    explanations:
      flush:
        why: "flush=late is 30% slower."
        relative: {each: 1.0, late: 0.7}
    advice:
      - {id: "late-submit", severity: "medium", summary: "Submitted work waits in the driver until a flush.", evidence: "The baseline flushes only when it waits, and gives 284 items/s. The device idles for 53% of the time.", cause: "The driver holds commands back, so the device can't start on them while the host does its own work.", action: "Call clFlush after each request's last command. Do so before any other host work.", gain: 1.18, to: {flush: "each"}}
      - {id: "cold-start", severity: "low", summary: "The first start after an install or a driver update compiles for 1.44 s.", evidence: "With an empty cache a start takes 1.47 s: 29.4 ms for the context, 1.33 s to build and 106 ms in first launches (relax 106 ms). With your own cache: 119 ms. From saved binaries: 43.5 ms. Only after 410 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 33.7, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "No one part limits the winner.", evidence: "Timed alone, even the slowest part (the host's own work) gives 48% more.", action: "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it."}
    evidence:
      engine: "opencl"
      bottleneck: "host"
      share: 0.68
      ceilings: {host: 497, launches: 29600, kernels: 728}
      timelines:
        baseline:
          requests: 3
          time_us: 12200
          busy: {upload: 0.001, kernels: 0.46, download: 0.00091}
          upload: "..........+....................+..................+........."
          kernels: "..........+#########+..........#########+.........+#########"
          download: "....................+...................+..................+"
        winner:
          requests: 4
          time_us: 14000
          busy: {upload: 0.0013, kernels: 0.51, download: 0.0014}
          upload: ".......+............+............+....................+....."
          kernels: ".......+#####+......+#####+......+###########+........######"
          download: ".............+............+..................+.............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", text: "The calls alone take 28.1 us of a request's 3.52 ms."}
        - {id: "zero-copy", text: "Transfers take 0% of the time."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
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
