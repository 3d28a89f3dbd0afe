gputune_profile: 1
workload: {name: "cold-start", file: "cold-start.yaml"}
machines:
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
  - id: "xeon"
    match: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "b7d98a00fa94746e"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 1220, throughput_ci: [1170, 1270], latency_p50_us: 1580, latency_p99_us: 2340, host_cores: 1.92, device_memory_bytes: 24576, speedup: 1.0, verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 1220, throughput_ci: [1170, 1270], latency_p50_us: 1580, latency_p99_us: 2340, host_cores: 1.92, device_memory_bytes: 24576, verified: true, confirmed: true}
    explanations:
      in_flight:
        why: "in_flight=1 is undecided (89% of this setting's figure)."
        relative: {"1": 0.89, "2": 1.0}
    advice:
      - {id: "cold-start", severity: "medium", summary: "The first start after an install or a driver update compiles for 2.64 s.", evidence: "With an empty cache a start takes 2.66 s: 20.8 ms for the context, 710 ms to build and 1.93 s in first launches (soften 1.14 s, bilateral 612 ms, flatten 173 ms). With your own cache: 97.3 ms. From saved binaries: 30 ms. Only after 3,200 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 88.6, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 6% more. The next limit (the calls) allows 26 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.94
      ceilings: {host: 7750000, launches: 31200, kernels: 1300}
      trade_offs:
        - {changes: {}, result: {throughput: 1220, latency_p50_us: 1580, device_memory_bytes: 24576}}
        - {changes: {in_flight: 1}, result: {throughput: 1090, latency_p50_us: 815, device_memory_bytes: 12288}}
      timelines:
        winner:
          requests: 4
          time_us: 3520
          busy: {upload: 0.0025, kernels: 0.96, download: 0.00097}
          upload: "+..............+..............+.............+..............."
          kernels: "###############+############################################"
          download: "...............+..............+.............+..............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", of: "baseline", text: "The calls alone take 21.2 us of a request's 821 us."}
        - {id: "no-overlap", of: "baseline", text: "One stage (kernels) is busy 96% of the time, so overlap has little to win."}
        - {id: "zero-copy", of: "baseline", text: "Transfers take 0% of the time."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
