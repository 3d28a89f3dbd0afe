gputune_profile: 1
workload: {name: "mobilenet", file: "mobilenet.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "0b92456444b5d75e"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 32, in_flight: 8, queues: 8, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 8, rows: 1}
    result: {throughput: 224000, throughput_ci: [205000, 245000], latency_p50_us: 1140, latency_p99_us: 1420, host_cores: 7.81, device_memory_bytes: 77141504, speedup: 24.2, speedup_ci: [15.7, 37.1], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, rows: 1}
      result: {throughput: 9260, throughput_ci: [9070, 9450], latency_p50_us: 108, latency_p99_us: 129, host_cores: 1.0, device_memory_bytes: 372224, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=64 in_flight=2 queues=2 transfer=zero_copy host_threads=1) is 21 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.049}
      batch:
        why: "batch=1 is 16 times slower, 2 is 6.8 times slower and 8 is 50% slower: fewer items share each request's fixed cost. batch=16, 64, 128 and 256 are undecided (70% to 79% of this setting's figure)."
        relative: {"1": 0.064, "2": 0.15, "8": 0.5, "16": 0.7, "32": 1.0, "64": 0.79, "128": 0.78, "256": 0.76}
      in_flight:
        why: "in_flight=1 (with queues=1 host_threads=1) is 4.9 times slower and 2 (with queues=2 host_threads=2) is 49% slower. in_flight=4 (with queues=4 host_threads=4) is undecided (81% of this setting's figure)."
        relative: {"1": 0.2, "2": 0.51, "4": 0.81, "8": 1.0}
      queues:
        why: "queues=1 is 33% slower: with 1 queue, copies and kernels take turns. queues=2 and 4 are undecided (103% to 117% of this setting's figure)."
        relative: {"1": 0.67, "2": 1.17, "4": 1.03, "8": 1.0}
      affinity:
        why: "affinity=one_core is 7.3 times slower."
        relative: {inherit: 1.0, one_core: 0.14}
      transfer:
        why: "transfer=pageable is 9.3 times slower and zero_copy is 2.5 times slower: the device can't copy straight from or to pageable memory. transfer=mapped and host_ptr are undecided (100% to 101% of this setting's figure)."
        relative: {pageable: 0.11, pinned: 1.0, mapped: 1.0, host_ptr: 1.01, zero_copy: 0.4}
      transfer_out:
        why: "transfer_out=pageable is 4.1 times slower. transfer_out=mapped, host_ptr and zero_copy are undecided (102% to 115% of this setting's figure)."
        relative: {same: 1.0, pageable: 0.24, mapped: 1.08, host_ptr: 1.02, zero_copy: 1.15}
      wait:
        why: "wait=poll and sleep are undecided (99% to 118% of this setting's figure)."
        relative: {block: 1.0, poll: 0.99, sleep: 1.18}
      flush:
        why: "flush=late is undecided (93% of this setting's figure)."
        relative: {each: 1.0, late: 0.93}
      host_threads:
        why: "host_threads=1 is 9.6 times slower, 2 is 3.7 times slower and 4 is 2.3 times slower."
        relative: {"1": 0.1, "2": 0.27, "4": 0.44, "8": 1.0}
      rows:
        why: "rows=2, 4 and 7 are undecided (100% to 129% of this setting's figure)."
        relative: {"1": 1.0, "2": 1.01, "4": 1.29, "7": 1.0}
    advice:
      - {id: "no-overlap", severity: "medium", summary: "The device waits for the host between requests.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 76%; after the change, 0% and 59%. Put back alone, pageable memory is 2.8 times slower; one queue is not clearly slower; one request in flight is 40% slower.", cause: "A copy of pageable memory holds up the calling thread. With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight on 4 queues, in pinned memory. Make the queues with clCreateCommandQueue and use them in turn. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 2.91, to: {in_flight: 4, queues: 4, transfer: "pinned"}}
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 2 launches. With empty kernels and no data it still takes 32.4 us (16.2 us a launch), which is 30% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 32 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 2.01, to: {batch: 32}}
      - {id: "pageable-copies", severity: "medium", summary: "Copies go through pageable memory.", evidence: "A request moves 196 KiB in all: 1.85 GB/s end to end, against 3.25 GB/s in pinned memory.", cause: "The device can't reach pageable memory, so the driver has to pin it or copy it once more, each time.", action: "Copy through pinned memory. Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.", gain: 1.76, to: {transfer: "pinned"}}
      - {id: "zero-copy", severity: "low", summary: "Working on host memory beats copying.", evidence: "In short trials at 196 KiB a request, against pinned copies, host memory is not clearly slower for inputs, 9% faster for outputs, not clearly slower for both. For outputs, it doesn't lose at the larger sizes tried.", cause: "The data crosses the link while the kernels run, with no copy to wait for.", action: "Keep the outputs in host memory. Create them with clCreateBufferNV and CL_MEM_LOCATION_HOST_NV (NVIDIA) or with CL_MEM_FORCE_HOST_MEMORY_INTEL, and map them. Wait for the kernel's event as well as the map's, which can complete first.", gain: 1.09, from: {transfer: "pinned"}, to: {transfer: "pinned", transfer_out: "zero_copy"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "With everything else hidden behind it, the winner would give 25% more. The next limit (the host's own work) allows 2.3 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "opencl"
      bottleneck: "link"
      share: 0.8
      ceilings: {host: 504000, launches: 764000, link: 281000, kernels: 945000}
      link_bytes_per_second: {up: 41800000000, down: 49700000000, both: 28200000000}
      trade_offs:
        - {changes: {}, result: {throughput: 224000, latency_p50_us: 1140, device_memory_bytes: 77141504}}
        - {changes: {in_flight: 4, queues: 4, host_threads: 4}, result: {throughput: 145000, latency_p50_us: 848, device_memory_bytes: 38606336}}
        - {changes: {batch: 1, in_flight: 1, queues: 1, transfer_out: "zero_copy", host_threads: 1}, result: {throughput: 18200, latency_p50_us: 54.5, device_memory_bytes: 271872}}
        - {changes: {transfer_out: "zero_copy"}, result: {throughput: 208000, latency_p50_us: 1140, device_memory_bytes: 51451392}}
        - {changes: {batch: 1, in_flight: 1, queues: 1, transfer: "zero_copy", host_threads: 1}, result: {throughput: 16200, latency_p50_us: 61.2, device_memory_bytes: 171520}}
      timelines:
        baseline:
          requests: 4
          time_us: 565
          busy: {upload: 0.038, kernels: 0.18, download: 0.024}
          upload: "........#..............#.............++..............++....."
          kernels: "..........#.##+..........#+#+..........+###+...........+###+"
          download: "..............+.............++.............++..............+"
        winner:
          requests: 8
          time_us: 1410
          busy: {upload: 0.66, kernels: 0.19, download: 0.44}
          upload: "..#####...######...###########+.+#####++#####..###########.."
          kernels: "+#.....##......+#+......+##...+#......+#+...+#+......+##..##"
          download: "...####+.####....###+......+########....+####.+###......+###"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", of: "baseline", text: "The baseline is on the right device. At the baseline's setting: 9,260 items/s on the GPU, 2,230 items/s on the CPU. Each at the best setting tried: 224,000 items/s on the GPU, 13,800 items/s on the CPU."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be 2.2 times slower, on 0.69 cores instead of 1.00."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 458 ms."}
  - id: "xeon"
    match: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "0b92456444b5d75e"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 64, in_flight: 2, queues: 1, affinity: "inherit", transfer: "mapped", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, rows: 7}
    result: {throughput: 4810, throughput_ci: [4660, 4970], latency_p50_us: 26900, latency_p99_requests: 24, host_cores: 1.96, device_memory_bytes: 38606336, speedup: 1.95, speedup_ci: [1.28, 2.98], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, rows: 1}
      result: {throughput: 2460, throughput_ci: [2080, 2910], latency_p50_us: 395, latency_p99_us: 545, host_cores: 1.82, device_memory_bytes: 372224, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is undecided (97% of this setting's figure); batch=4, 16, 32, 128 and 256 were not measured in time."
        relative: {"1": 0.97, "64": 1.0}
      in_flight:
        why: "in_flight=1 is undecided (92% of this setting's figure); in_flight=4 and 8 were not measured in time."
        relative: {"1": 0.92, "2": 1.0}
      queues:
        why: "queues=2 is undecided (90% of this setting's figure); queues=4 (with in_flight=4) and 8 (with in_flight=8) were not measured in time."
        relative: {"1": 1.0, "2": 0.9}
      affinity:
        why: "affinity=one_core is undecided (46% of this setting's figure)."
        relative: {inherit: 1.0, one_core: 0.46}
      transfer:
        why: "transfer=pageable is undecided (92% of this setting's figure); transfer=pinned, host_ptr and zero_copy were not measured in time."
        relative: {pageable: 0.92, mapped: 1.0}
      transfer_out:
        why: "transfer_out=pageable is undecided (85% of this setting's figure); transfer_out=pinned, host_ptr and zero_copy were not measured in time."
        relative: {same: 1.0, pageable: 0.85}
      wait:
        why: "wait=poll is undecided (51% of this setting's figure); wait=sleep was not measured in time."
        relative: {block: 1.0, poll: 0.51}
      flush:
        why: "flush=late is undecided (94% of this setting's figure)."
        relative: {each: 1.0, late: 0.94}
      host_threads:
        why: "host_threads=2 is undecided (91% of this setting's figure)."
        relative: {"1": 1.0, "2": 0.91}
      rows:
        why: "rows=1 is undecided (59% of this setting's figure); rows=2 and 4 were not measured in time."
        relative: {"1": 0.59, "7": 1.0}
    advice:
      - {id: "parameter", severity: "medium", summary: "The parameter rows has a better value.", evidence: "With rows=1 the baseline gives 2,320 items/s, and with rows=7, 3,550 items/s.", action: "Set rows to 7.", gain: 1.62, to: {rows: 7}}
      - {id: "noisy-machine", severity: "medium", summary: "The machine was not quiet, so these figures are less sure.", evidence: "From one process to the next, the baseline's throughput varied so much that it is known only to within 17%.", action: "Tune again when the machine is quieter. If it never is, give a larger --budget."}
      - {id: "cold-start", severity: "low", summary: "The first start after an install or a driver update compiles for 1.01 s.", evidence: "With an empty cache a start takes 1.04 s: 30.3 ms for the context, 774 ms to build and 241 ms in first launches (pointwise 123 ms, depthwise 118 ms). With your own cache: 94.4 ms. From saved binaries: 41.7 ms. Only after 2,500 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 25.1, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 9% more. The next limit (the host's own work) allows 11 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.91
      ceilings: {host: 51300, launches: 1840000, kernels: 5260}
      trade_offs:
        - {changes: {}, result: {throughput: 4810, latency_p50_us: 26900, device_memory_bytes: 38606336}}
        - {changes: {batch: 4, in_flight: 8, queues: 8, transfer: "zero_copy", transfer_out: "mapped", flush: "late", host_threads: 2}, result: {throughput: 5180, latency_p50_us: 6130, device_memory_bytes: 6493696}}
        - {changes: {batch: 1, in_flight: 1, transfer: "pageable"}, result: {throughput: 3550, latency_p50_us: 255, device_memory_bytes: 372224}}
        - {changes: {batch: 1, queues: 2, transfer: "zero_copy", rows: 1}, result: {throughput: 2680, latency_p50_us: 750, device_memory_bytes: 271872}}
      timelines:
        baseline:
          requests: 4
          time_us: 2070
          busy: {upload: 0.0092, kernels: 0.84, download: 0.024}
          upload: ".+.............+..............+..............+.............."
          kernels: ".+############+.#############..#############..#############+"
          download: "..............+.............+#..............+..............+"
        winner:
          requests: 1
          time_us: 16700
          busy: {upload: 4.7e-05, kernels: 0.99, download: 0.00014}
          upload: "+..........................................................."
          kernels: "############################################################"
          download: "...........................................................+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", of: "baseline", text: "The calls alone take 53.5 us of a request's 406 us."}
        - {id: "zero-copy", of: "baseline", text: "Transfers take 3% of the time."}
        - {id: "hidden-copy", of: "winner", text: "Mapping 6.12 MiB takes 1.03 us, too little for a copy."}
      unmeasured:
        - {id: "no-overlap", text: "The timings scatter too much to tell."}
