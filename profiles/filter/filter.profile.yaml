gputune_profile: 1
workload: {name: "filter", file: "filter.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "b3c3e65b616500de"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 512, in_flight: 4, queues: 4, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 3010000, throughput_ci: [2940000, 3070000], latency_p50_us: 676, latency_p99_us: 692, host_cores: 1.0, device_memory_bytes: 67174436, speedup: 88.1, speedup_ci: [86.3, 89.8], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 34100, throughput_ci: [33400, 34900], latency_p50_us: 28.8, latency_p99_us: 37.1, host_cores: 1.0, device_memory_bytes: 32836, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=1024 in_flight=2 queues=2 transfer=zero_copy) is 4.1 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.25}
      batch:
        why: "batch=1 is 39 times slower, 32 is 27% slower and 256 is 3% slower: fewer items share each request's fixed cost. batch=128 and 1024 are undecided (93% to 101% of this setting's figure)."
        relative: {"1": 0.026, "32": 0.73, "128": 0.93, "256": 0.97, "512": 1.0, "1024": 1.01}
      in_flight:
        why: "in_flight=1 (with queues=1) is 48% slower and 2 (with queues=2) is 5% slower: with 1 in flight, the device idles between requests; in_flight=8 is 2% slower."
        relative: {"1": 0.52, "2": 0.95, "4": 1.0, "8": 0.98}
      queues:
        why: "queues=1 is 48% slower and 2 is 5% slower: with 1 queue, copies and kernels take turns. queues=8 (with in_flight=8) is undecided (98% of this setting's figure)."
        relative: {"1": 0.52, "2": 0.95, "4": 1.0, "8": 0.98}
      affinity:
        why: "affinity=one_core is undecided (100% of this setting's figure)."
        relative: {inherit: 1.0, one_core: 1.0}
      transfer:
        why: "transfer=pageable is 8 times slower and zero_copy is 34% slower: the device can't copy straight from or to pageable memory. transfer=mapped and host_ptr make no difference."
        relative: {pageable: 0.13, pinned: 1.0, mapped: 1.0, host_ptr: 1.0, zero_copy: 0.66}
      transfer_out:
        why: "transfer_out=pageable is 3.4 times slower and zero_copy is 37% slower. transfer_out=mapped makes no difference; transfer_out=host_ptr is undecided (99% of this setting's figure)."
        relative: {same: 1.0, pageable: 0.29, mapped: 1.0, host_ptr: 0.99, zero_copy: 0.63}
      wait:
        why: "wait=sleep makes no difference; wait=poll is undecided (99% of this setting's figure)."
        relative: {block: 1.0, poll: 0.99, sleep: 1.0}
      flush:
        why: "flush=late makes no difference."
        relative: {each: 1.0, late: 1.0}
      host_threads:
        why: "host_threads=2, 4 and 8 (with in_flight=8) are undecided (98% to 99% of this setting's figure)."
        relative: {"1": 1.0, "2": 0.99, "4": 0.99, "8": 0.98}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 24.1 us, which is 82% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 9.95, to: {batch: 64}}
      - {id: "pageable-copies", severity: "medium", summary: "Copies go through pageable memory.", evidence: "A request moves 32 KiB in all: 1.12 GB/s end to end, against 2.02 GB/s in pinned memory.", cause: "The device can't reach pageable memory, so the driver has to pin it or copy it once more, each time.", action: "Copy through pinned memory. Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.", gain: 1.8, to: {transfer: "pinned"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "With everything else hidden behind it, the winner would give 1% more. The next limit (the calls) allows 16 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "opencl"
      bottleneck: "link"
      share: 0.99
      ceilings: {host: 6600000000, launches: 47600000, link: 3050000, kernels: 59200000}
      link_bytes_per_second: {up: 54900000000, down: 55000000000, both: 50000000000}
      trade_offs:
        - {changes: {}, result: {throughput: 3010000, latency_p50_us: 676, device_memory_bytes: 67174436}}
        - {changes: {batch: 256}, result: {throughput: 2900000, latency_p50_us: 354, device_memory_bytes: 33587236}}
        - {changes: {batch: 1, in_flight: 1, queues: 1, transfer: "zero_copy"}, result: {throughput: 62000, latency_p50_us: 15.7, device_memory_bytes: 36}}
        - {changes: {transfer: "zero_copy"}, result: {throughput: 1980000, latency_p50_us: 1040, device_memory_bytes: 36}}
      timelines:
        baseline:
          requests: 4
          time_us: 200
          busy: {upload: 0.029, kernels: 0.11, download: 0.034}
          upload: "......++.............++.............+..............++......."
          kernels: "...........##............+#+............+##.............##.."
          download: "..............#..............#..............++.............#"
        winner:
          requests: 4
          time_us: 713
          busy: {upload: 0.94, kernels: 0.092, download: 0.95}
          upload: "################################+##############.############"
          kernels: ".....##............##...........##.............##..........."
          download: "+##############+##############+##############+##############"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", of: "baseline", text: "The baseline is on the right device. At the baseline's setting: 34,100 items/s on the GPU, 9,830 items/s on the CPU. Each at the best setting tried: 3,010,000 items/s on the GPU, 779,000 items/s on the CPU."}
        - {id: "zero-copy", of: "baseline", text: "In short trials at 32 KiB a request, against pinned copies, host memory is not clearly slower for inputs and for outputs, not clearly faster for both. For inputs and outputs, it doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be 3.2 times slower, on 0.44 cores instead of 1.00."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 255 ms."}
  - id: "xeon"
    match: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "b3c3e65b616500de"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1024, in_flight: 1, queues: 1, affinity: "inherit", transfer: "mapped", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
    result: {throughput: 124000, throughput_ci: [121000, 127000], latency_p50_us: 8220, latency_p99_requests: 64, host_cores: 1.98, device_memory_bytes: 33587236, speedup: 5.54, speedup_ci: [5.37, 5.71], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 22400, throughput_ci: [21800, 22900], latency_p50_us: 43.8, latency_p99_us: 61.2, host_cores: 1.25, device_memory_bytes: 32836, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 4.8 times slower: fewer items share each request's fixed cost. batch=64, 256 and 512 are undecided (96% to 99% of this setting's figure)."
        relative: {"1": 0.21, "64": 0.96, "256": 0.96, "512": 0.99, "1024": 1.0}
      in_flight:
        why: "in_flight=2, 4 and 8 are undecided (95% to 102% of this setting's figure)."
        relative: {"1": 1.0, "2": 1.02, "4": 0.98, "8": 0.95}
      queues:
        why: "queues=2 (with in_flight=2), 4 (with in_flight=4) and 8 (with in_flight=8) are undecided (94% to 101% of this setting's figure)."
        relative: {"1": 1.0, "2": 1.01, "4": 0.94, "8": 0.99}
      affinity:
        why: "affinity=one_core is 5.5 times slower."
        relative: {inherit: 1.0, one_core: 0.18}
      transfer:
        why: "transfer=pageable is 38% slower and pinned is 40% slower. transfer=host_ptr and zero_copy are undecided (94% to 98% of this setting's figure)."
        relative: {pageable: 0.62, pinned: 0.6, mapped: 1.0, host_ptr: 0.94, zero_copy: 0.98}
      transfer_out:
        why: "transfer_out=pageable is 2 times slower. transfer_out=pinned, host_ptr and zero_copy are undecided (73% to 98% of this setting's figure)."
        relative: {same: 1.0, pageable: 0.49, pinned: 0.73, host_ptr: 0.9, zero_copy: 0.98}
      wait:
        why: "wait=poll is 2.1 times slower. wait=sleep is undecided (91% of this setting's figure)."
        relative: {block: 1.0, poll: 0.47, sleep: 0.91}
      flush:
        why: "flush=each is undecided (98% of this setting's figure)."
        relative: {each: 0.98, late: 1.0}
      host_threads:
        why: "host_threads=2 (with in_flight=2) is undecided (107% of this setting's figure)."
        relative: {"1": 1.0, "2": 1.07}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 32.5 us, which is 73% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 4.14, to: {batch: 64}}
      - {id: "no-overlap", severity: "medium", summary: "Copies and kernels take turns.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 65%; after the change, 8% and 15%. Put back alone, one queue is not clearly slower; one request in flight is 2.8 times slower.", cause: "With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight on 4 queues. Make the queues with clCreateCommandQueue and use them in turn. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 2.83, to: {in_flight: 4, queues: 4}}
      - {id: "zero-copy", severity: "medium", summary: "Working on host memory beats copying.", evidence: "In short trials at 32 KiB a request, against pageable copies, host memory is not clearly slower for inputs and for outputs, 18% faster for both.", cause: "The device shares the host's memory, so a copy only adds work.", action: "Keep the inputs and outputs in host memory. Create them with CL_MEM_ALLOC_HOST_PTR, and reach them with clEnqueueMapBuffer and clEnqueueUnmapMemObject.", gain: 1.18, to: {transfer: "zero_copy"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "The winner is at that ceiling. The next limit (the calls) allows 390 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.99
      ceilings: {host: 12600000000, launches: 48800000, kernels: 125000}
      trade_offs:
        - {changes: {}, result: {throughput: 124000, latency_p50_us: 8220, device_memory_bytes: 33587236}}
        - {changes: {batch: 512}, result: {throughput: 124000, latency_p50_us: 4150, device_memory_bytes: 16793636}}
        - {changes: {batch: 1, in_flight: 2, queues: 2, transfer: "zero_copy", flush: "each"}, result: {throughput: 43900, latency_p50_us: 44.3, device_memory_bytes: 36}}
        - {changes: {batch: 512, in_flight: 2, queues: 2, transfer: "zero_copy", flush: "each"}, result: {throughput: 133000, latency_p50_us: 8360, device_memory_bytes: 36}}
      timelines:
        baseline:
          requests: 4
          time_us: 191
          busy: {upload: 0.024, kernels: 0.3, download: 0.031}
          upload: ".....+.............++.............+..............+.........."
          kernels: "..........####+.........+####+........####+...........####+."
          download: "...............++.............+............#+..............+"
        winner:
          requests: 1
          time_us: 8220
          busy: {upload: 0.00072, kernels: 0.99, download: 7.2e-05}
          upload: "+..........................................................."
          kernels: "+###########################################################"
          download: "...........................................................+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "hidden-copy", of: "winner", text: "Mapping 16 MiB takes 245 ns, too little for a copy."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 794 ms."}
