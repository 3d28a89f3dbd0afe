gputune_profile: 1
workload: {name: "gru", file: "gru.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "153b9d560cccf199"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 4096, in_flight: 8, queues: 2, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 8}
    result: {throughput: 2940000, throughput_ci: [2490000, 3470000], latency_p50_us: 10900, latency_p99_us: 14700, host_cores: 8.86, device_memory_bytes: 427893504, speedup: 1210, speedup_ci: [694, 2130], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 2420, throughput_ci: [2220, 2630], latency_p50_us: 412, latency_p99_us: 465, host_cores: 1.0, device_memory_bytes: 87552, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=64 in_flight=2 transfer=zero_copy host_threads=1) is 230 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.0044}
      batch:
        why: "batch=1 is 1,600 times slower and 256 is 7.9 times slower: fewer items share each request's fixed cost. batch=1024 and 2048 are undecided (61% to 82% of this setting's figure)."
        relative: {"1": 0.00062, "256": 0.13, "1024": 0.61, "2048": 0.82, "4096": 1.0}
      in_flight:
        why: "in_flight=1 (with queues=1 host_threads=1) is 4.7 times slower and 2 (with host_threads=2) is 2.6 times slower. in_flight=4 (with host_threads=4) is undecided (69% of this setting's figure)."
        relative: {"1": 0.21, "2": 0.38, "4": 0.69, "8": 1.0}
      queues:
        why: "queues=1, 4 and 8 are undecided (77% to 109% of this setting's figure)."
        relative: {"1": 0.77, "2": 1.0, "4": 0.97, "8": 1.09}
      affinity:
        why: "affinity=one_core is 4.1 times slower."
        relative: {inherit: 1.0, one_core: 0.24}
      transfer:
        why: "transfer=pageable is 4.3 times slower: the device can't copy straight from or to pageable memory. transfer=mapped, host_ptr and zero_copy are undecided (55% to 103% of this setting's figure)."
        relative: {pageable: 0.23, pinned: 1.0, mapped: 1.03, host_ptr: 0.93, zero_copy: 0.55}
      transfer_out:
        why: "transfer_out=pageable is 2.5 times slower. transfer_out=mapped, host_ptr and zero_copy are undecided (88% to 102% of this setting's figure)."
        relative: {same: 1.0, pageable: 0.4, mapped: 0.95, host_ptr: 1.02, zero_copy: 0.88}
      wait:
        why: "wait=poll and sleep are undecided (103% to 111% of this setting's figure)."
        relative: {block: 1.0, poll: 1.11, sleep: 1.03}
      flush:
        why: "flush=late is undecided (111% of this setting's figure)."
        relative: {each: 1.0, late: 1.11}
      host_threads:
        why: "host_threads=1 is 3.7 times slower and 2 is 2.3 times slower. host_threads=4 is undecided (81% of this setting's figure)."
        relative: {"1": 0.27, "2": 0.44, "4": 0.81, "8": 1.0}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 64 launches. With empty kernels and no data it still takes 259 us (4.05 us a launch), which is 63% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them. Items that can't wait need fewer launches, which wasn't tried. Fuse kernels, or record them once with clCreateCommandBufferKHR where the driver has it.", gain: 43.6, to: {batch: 64}}
      - {id: "noisy-machine", severity: "medium", summary: "The machine was not quiet, so these figures are less sure.", evidence: "From one process to the next, the winner's throughput varied so much that it is known only to within 18%.", action: "Tune again when the machine is quieter. If it never is, give a larger --budget."}
      - {id: "bottleneck", severity: "info", summary: "No one part limits the winner.", evidence: "Timed alone, even the slowest part (the host's own work) gives 52% more.", action: "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it."}
    evidence:
      engine: "opencl"
      bottleneck: "host"
      share: 0.66
      ceilings: {host: 4480000, launches: 12100000, link: 5120000, kernels: 5830000}
      link_bytes_per_second: {up: 52400000000, down: 55000000000, both: 33900000000}
      trade_offs:
        - {changes: {}, result: {throughput: 2940000, latency_p50_us: 10900, device_memory_bytes: 427893504}}
        - {changes: {batch: 2048}, result: {throughput: 2400000, latency_p50_us: 6460, device_memory_bytes: 213984000}}
        - {changes: {batch: 64, in_flight: 1, queues: 1, transfer_out: "zero_copy", host_threads: 1}, result: {throughput: 135000, latency_p50_us: 473, device_memory_bytes: 385792}}
        - {changes: {transfer_out: "zero_copy"}, result: {throughput: 2570000, latency_p50_us: 12900, device_memory_bytes: 159458048}}
        - {changes: {device: "cpu-skylake-avx512-Intel(R) Xeon(R) Processor", batch: 8, in_flight: 2, transfer: "zero_copy", host_threads: 1}, result: {throughput: 2540, latency_p50_us: 6320, device_memory_bytes: 86784}}
      timelines:
        baseline:
          requests: 4
          time_us: 3830
          busy: {upload: 0.00099, kernels: 0.62, download: 0.0018}
          upload: ".+..............+..............+..............+............."
          kernels: ".+#############.+#############.+#############.+#############"
          download: "...............+.............+...............+.............+"
        winner:
          requests: 8
          time_us: 16600
          busy: {upload: 0.17, kernels: 0.5, download: 0.32}
          upload: "....+#........+#+#+........##+.......##...###......#+......."
          kernels: "..+..+####+.....+.#########..+#+#####+..+########++#######++"
          download: "#####.....##+.............+###+##+....+##.......+##......+##"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", of: "baseline", text: "The baseline is on the right device. At the baseline's setting: 2,420 items/s on the GPU, 251 items/s on the CPU. Each at the best setting tried: 2,940,000 items/s on the GPU, 12,700 items/s on the CPU."}
        - {id: "zero-copy", of: "baseline", text: "In short trials at 12 KiB a request, against pinned copies, host memory is not clearly slower for inputs, not clearly faster for outputs, not clearly slower for both. For outputs, it doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be 15% slower, on 0.93 cores instead of 1.00."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 664 ms."}
      unmeasured:
        - {id: "pageable-copies", text: "The timings scatter too much to tell."}
  - id: "xeon"
    match: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "153b9d560cccf199"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 64, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 2820, throughput_ci: [2760, 2880], latency_p50_us: 22700, latency_p99_requests: 20, host_cores: 1.96, device_memory_bytes: 910080, speedup: 2.95, speedup_ci: [2.83, 3.08], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 954, throughput_ci: [935, 974], latency_p50_us: 1030, latency_p99_us: 1370, host_cores: 1.22, device_memory_bytes: 87552, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 2.9 times slower: fewer items share each request's fixed cost. batch=4 and 16 are undecided (68% to 92% of this setting's figure); batch=32, 128, 256, 1024 and 4096 were not measured in time."
        relative: {"1": 0.34, "4": 0.68, "16": 0.92, "64": 1.0}
      in_flight:
        why: "in_flight=2 is undecided (101% of this setting's figure); in_flight=4 and 8 were not measured in time."
        relative: {"1": 1.0, "2": 1.01}
      queues:
        why: "queues=2 (with in_flight=2) is undecided (105% of this setting's figure); queues=4 (with in_flight=4) and 8 (with in_flight=8) were not measured in time."
        relative: {"1": 1.0, "2": 1.05}
      affinity:
        why: "affinity=one_core is 48% slower."
        relative: {inherit: 1.0, one_core: 0.52}
      transfer:
        why: "transfer=pinned, mapped and zero_copy are undecided (96% to 101% of this setting's figure); transfer=host_ptr was not measured in time."
        relative: {pageable: 1.0, pinned: 0.96, mapped: 1.01, zero_copy: 1.0}
      transfer_out:
        why: "transfer_out=pinned, mapped and host_ptr are undecided (91% to 101% of this setting's figure); transfer_out=zero_copy was not measured in time."
        relative: {same: 1.0, pinned: 0.91, mapped: 1.0, host_ptr: 1.01}
      wait:
        why: "wait=poll is 48% slower. wait=sleep is undecided (91% of this setting's figure)."
        relative: {block: 1.0, poll: 0.52, sleep: 0.91}
      flush:
        why: "flush=late is undecided (95% of this setting's figure)."
        relative: {each: 1.0, late: 0.95}
      host_threads:
        why: "host_threads=2 (with in_flight=2) is undecided (101% of this setting's figure)."
        relative: {"1": 1.0, "2": 1.01}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 64 launches. With empty kernels and no data it still takes 341 us (5.32 us a launch), which is 32% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them. Items that can't wait need fewer launches. As a graph, a request is not clearly slower. Fuse kernels.", gain: 2.95, to: {batch: 64}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 1% more. The next limit (the calls) allows 69 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.99
      ceilings: {host: 5710000, launches: 194000, kernels: 2850}
      trade_offs:
        - {changes: {}, result: {throughput: 2820, latency_p50_us: 22700, device_memory_bytes: 910080}}
        - {changes: {batch: 16, in_flight: 2, queues: 2, transfer: "zero_copy"}, result: {throughput: 2870, latency_p50_us: 11100, device_memory_bytes: 99072}}
        - {changes: {batch: 1, in_flight: 2, queues: 2, transfer: "zero_copy"}, result: {throughput: 1850, latency_p50_us: 1070, device_memory_bytes: 76032}}
        - {changes: {in_flight: 4, queues: 4, transfer: "zero_copy"}, result: {throughput: 2930, latency_p50_us: 87600, device_memory_bytes: 271104}}
        - {changes: {batch: 4, in_flight: 2, queues: 2, transfer: "zero_copy"}, result: {throughput: 2610, latency_p50_us: 3060, device_memory_bytes: 80640}}
      timelines:
        baseline:
          requests: 4
          time_us: 4320
          busy: {upload: 0.00055, kernels: 0.69, download: 0.00082}
          upload: "+...............+.............+..............+.............."
          kernels: "+##############++#############+##############+##############"
          download: "...............+..............+..............+.............+"
        winner:
          requests: 1
          time_us: 22900
          busy: {upload: 0.00095, kernels: 0.97, download: 0.0027}
          upload: "+..........................................................."
          kernels: "############################################################"
          download: "...........................................................+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "no-overlap", of: "baseline", text: "Overlapping (in_flight=4) would be not clearly faster."}
        - {id: "zero-copy", of: "baseline", text: "Transfers take 0% of the time."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 799 ms."}
