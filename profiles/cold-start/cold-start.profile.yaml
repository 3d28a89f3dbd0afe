gputune_profile: 1
workload: {name: "cold-start", file: "cold-start.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "b7d98a00fa94746e"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 803, throughput_ci: [752, 854], latency_p50_us: 2410, latency_p99_requests: 180, host_cores: 1.8, device_memory_bytes: 24576, speedup: 1.0, verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 803, throughput_ci: [752, 854], latency_p50_us: 2410, latency_p99_requests: 180, host_cores: 1.8, device_memory_bytes: 24576, verified: true, confirmed: true}
    explanations:
      in_flight:
        why: "in_flight=1 is 6% slower: with 1 in flight, the device idles between requests."
        relative: {"1": 0.94, "2": 1.0}
    advice:
      - {id: "cold-start", severity: "high", summary: "The first start after an install or a driver update compiles for 5.61 s.", evidence: "With an empty cache a start takes 5.68 s: 65.1 ms for the context, 1.53 s to build and 4.08 s in first launches (soften 1.68 s, bilateral 1.54 s, flatten 867 ms). With your own cache: 113 ms. From saved binaries: 39.4 ms. Only after 4,500 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 144, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "The winner is at that ceiling. The next limit (the calls) allows 52 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 1.04
      ceilings: {host: 3810000, launches: 41400, kernels: 769}
      timelines:
        winner:
          requests: 4
          time_us: 5220
          busy: {upload: 0.00051, kernels: 0.98, download: 0.00041}
          upload: "+..............+.............+...............+.............."
          kernels: "############################################################"
          download: "...............+.............+...............+.............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", text: "The calls alone take 25.6 us of a request's 1.25 ms."}
        - {id: "no-overlap", text: "One stage (kernels) is busy 98% of the time, so overlap has little to win."}
        - {id: "zero-copy", text: "Transfers take 0% of the time."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "b7d98a00fa94746e"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 33500, throughput_ci: [32800, 34200], latency_p50_us: 59.6, latency_p99_us: 68.1, host_cores: 1.0, device_memory_bytes: 24576, speedup: 1.0, verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 33500, throughput_ci: [32800, 34200], latency_p50_us: 59.6, latency_p99_us: 68.1, host_cores: 1.0, device_memory_bytes: 24576, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" is 11 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.09}
      in_flight:
        why: "in_flight=1 is 7% slower: with 1 in flight, the device idles between requests."
        relative: {"1": 0.93, "2": 1.0}
    advice:
      - {id: "bottleneck", severity: "info", summary: "No one part limits the winner.", evidence: "Timed alone, even the slowest part (the calls) gives 65% more.", action: "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it."}
      - {id: "zero-copy", severity: "info", summary: "Working on host memory doesn't beat copying at this size.", evidence: "In short trials at 8 KiB a request, against pinned copies, host memory is 30% slower for inputs, 11% slower for outputs, 24% slower for both.", action: "Keep copying."}
    evidence:
      engine: "opencl"
      bottleneck: "launches"
      share: 0.61
      ceilings: {host: 7370000, launches: 55300, link: 12200000, kernels: 55200}
      link_bytes_per_second: {up: 54900000000, down: 55000000000, both: 50100000000}
      trade_offs:
        - {changes: {}, result: {throughput: 33500, latency_p50_us: 59.6, device_memory_bytes: 24576}}
        - {changes: {in_flight: 1}, result: {throughput: 31000, latency_p50_us: 31.9, device_memory_bytes: 12288}}
        - {changes: {transfer: "zero_copy"}, result: {throughput: 25400, latency_p50_us: 78.3, device_memory_bytes: 8192}}
      timelines:
        winner:
          requests: 4
          time_us: 309
          busy: {upload: 0.014, kernels: 0.36, download: 0.02}
          upload: "....+..............+..............+..............+.........."
          kernels: "......####+##.......+####+##.......+####+##.......+###+###+."
          download: "..............+..............+..............+..............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", of: "baseline", text: "The baseline is on the right device. At the baseline's setting: 33,500 items/s on the GPU, 3,010 items/s on the CPU. Each at the best setting tried: 33,500 items/s on the GPU, 3,210 items/s on the CPU."}
        - {id: "no-overlap", of: "baseline", text: "Nothing in the setting prevents it. The stages overlap for 0% of the time, and the device idles for 60%."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be 28% slower, on 0.57 cores instead of 1.00."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 1.07 s."}
