gputune_profile: 1
workload: {name: "gru", file: "gru.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "153b9d560cccf199"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 4096, in_flight: 8, queues: 2, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 8}
    result: {throughput: 2350000, throughput_ci: [2250000, 2470000], latency_p50_us: 13700, latency_p99_requests: 190, host_cores: 8.85, device_memory_bytes: 427893504, speedup: 1050, speedup_ci: [834, 1330], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 2240, throughput_ci: [2090, 2390], latency_p50_us: 444, latency_p99_us: 489, host_cores: 1.0, device_memory_bytes: 87552, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=64 in_flight=2 transfer=zero_copy host_threads=1) is 180 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.0056}
      batch:
        why: "batch=1 is undecided (0% of this setting's figure); batch=256, 1024 and 2048 were not measured in time."
        relative: {"1": 0.00081, "4096": 1.0}
      in_flight:
        why: "in_flight=1 (with queues=1 host_threads=1) is undecided (16% of this setting's figure); in_flight=2 (with host_threads=2) and 4 (with host_threads=4) were not measured in time."
        relative: {"1": 0.16, "8": 1.0}
      queues:
        why: "queues=1 and 8 are undecided (83% to 100% of this setting's figure); queues=4 was not measured in time."
        relative: {"1": 0.83, "2": 1.0, "8": 1.0}
      affinity:
        why: "affinity=one_core is 6 times slower."
        relative: {inherit: 1.0, one_core: 0.17}
      transfer:
        why: "transfer=pageable is undecided (22% of this setting's figure); transfer=mapped, host_ptr and zero_copy were not measured in time."
        relative: {pageable: 0.22, pinned: 1.0}
      transfer_out:
        why: "transfer_out=pageable and mapped are undecided (41% to 98% of this setting's figure); transfer_out=host_ptr and zero_copy were not measured in time."
        relative: {same: 1.0, pageable: 0.41, mapped: 0.98}
      wait:
        why: "wait=poll and sleep are undecided (101% to 104% of this setting's figure)."
        relative: {block: 1.0, poll: 1.01, sleep: 1.04}
      flush:
        why: "flush=late is undecided (95% of this setting's figure)."
        relative: {each: 1.0, late: 0.95}
      host_threads:
        why: "host_threads=1 and 4 are undecided (18% to 63% of this setting's figure); host_threads=2 was not measured in time."
        relative: {"1": 0.18, "4": 0.63, "8": 1.0}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 64 launches. With empty kernels and no data it still takes 300 us (4.68 us a launch), which is 67% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them. Items that can't wait need fewer launches, which wasn't tried. Fuse kernels, or record them once with clCreateCommandBufferKHR where the driver has it.", gain: 41.9, to: {batch: 64}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the host's own work.", evidence: "With everything else hidden behind it, the winner would give 41% more. The next limit (the link) allows 82% more, which only a change to the program can win.", action: "Do less on the host for each item. Produce inputs and use outputs in place, or move that work into a kernel."}
    evidence:
      engine: "opencl"
      cut_short: true
      bottleneck: "host"
      share: 0.71
      ceilings: {host: 3320000, launches: 11100000, link: 4270000, kernels: 6030000}
      link_bytes_per_second: {up: 41600000000, down: 47600000000, both: 27700000000}
      trade_offs:
        - {changes: {}, result: {throughput: 2350000, latency_p50_us: 13700, device_memory_bytes: 427893504}}
        - {changes: {batch: 2048, queues: 8, wait: "poll"}, result: {throughput: 2050000, latency_p50_us: 7770, device_memory_bytes: 213984000}}
        - {changes: {batch: 64, in_flight: 1, queues: 1, transfer_out: "zero_copy", host_threads: 1}, result: {throughput: 128000, latency_p50_us: 498, device_memory_bytes: 385792}}
        - {changes: {queues: 8, transfer: "host_ptr", transfer_out: "zero_copy"}, result: {throughput: 2220000, latency_p50_us: 14400, device_memory_bytes: 159458048}}
        - {changes: {batch: 1, in_flight: 1, queues: 1, transfer_out: "zero_copy", host_threads: 1}, result: {throughput: 2350, latency_p50_us: 420, device_memory_bytes: 79360}}
      timelines:
        baseline:
          requests: 4
          time_us: 4080
          busy: {upload: 0.00093, kernels: 0.62, download: 0.0017}
          upload: ".+..............+..............+..............+............."
          kernels: ".+#############++#############.+#############.+#############"
          download: "...............+..............+.............+..............+"
        winner:
          requests: 8
          time_us: 17900
          busy: {upload: 0.23, kernels: 0.49, download: 0.39}
          upload: "###+......###...........+#+.+#+..........+#+..##.....##....#"
          kernels: "+++######++.+##++#####..#++...#####++##....######++##++##+++"
          download: ".........###+.+###...+##++##+.....###+.###.....+##+......###"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", of: "baseline", text: "The baseline is on the right device. At the baseline's setting: 2,240 items/s on the GPU, 233 items/s on the CPU. Each at the best setting tried: 2,350,000 items/s on the GPU, 13,400 items/s on the CPU."}
        - {id: "zero-copy", of: "baseline", text: "In short trials at 12 KiB a request, against pinned copies, host memory is 34% slower for inputs, not clearly slower for outputs, 34% slower for both. For outputs, it doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be not clearly slower, on 0.96 cores instead of 1.00."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 788 ms."}
      unmeasured:
        - {id: "no-overlap", text: "The timings scatter too much to tell."}
        - {id: "pageable-copies", text: "The timings scatter too much to tell."}
