gputune_profile: 1
workload: {name: "filter", file: "filter.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "b3c3e65b616500de"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1024, in_flight: 2, queues: 1, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "late", host_threads: 2}
    result: {throughput: 140000, throughput_ci: [136000, 145000], latency_p50_us: 14600, latency_p99_requests: 72, host_cores: 1.98, device_memory_bytes: 36, speedup: 6.07, speedup_ci: [5.61, 6.56], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 23200, throughput_ci: [21500, 24800], latency_p50_us: 41.2, latency_p99_us: 75.3, host_cores: 1.39, device_memory_bytes: 32836, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 5.6 times slower, 64 is 13% slower and 256 is 13% slower: fewer items share each request's fixed cost. batch=512 is within the noise (9%)."
        relative: {"1": 0.18, "64": 0.87, "256": 0.87, "512": 0.97, "1024": 1.0}
      in_flight:
        why: "in_flight=1 (with host_threads=1), 4 and 8 are within the noise (9%)."
        relative: {"1": 0.97, "2": 1.0, "4": 0.94, "8": 1.03}
      queues:
        why: "queues=8 (with in_flight=8) is 12% slower. queues=2 and 4 (with in_flight=4) are within the noise (9%)."
        relative: {"1": 1.0, "2": 1.04, "4": 0.93, "8": 0.88}
      affinity:
        why: "affinity=one_core is 47% slower."
        relative: {inherit: 1.0, one_core: 0.53}
      transfer:
        why: "transfer=pageable, pinned, mapped and host_ptr are 23% to 2.3 times slower (most at pinned)."
        relative: {pageable: 0.5, pinned: 0.43, mapped: 0.58, host_ptr: 0.77, zero_copy: 1.0}
      transfer_out:
        why: "transfer_out=pageable is 29% slower and pinned is 46% slower. transfer_out=host_ptr is 14% faster (unconfirmed); transfer_out=mapped is within the noise (9%)."
        relative: {same: 1.0, pageable: 0.71, pinned: 0.54, mapped: 0.92, host_ptr: 1.14}
      wait:
        why: "wait=poll is 2.1 times slower and sleep is 28% slower."
        relative: {block: 1.0, poll: 0.48, sleep: 0.72}
      flush:
        why: "flush=each is within the noise (9%)."
        relative: {each: 1.03, late: 1.0}
      host_threads:
        why: "host_threads=1 is 13% faster (unconfirmed)."
        relative: {"1": 1.13, "2": 1.0}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 30 us, which is 69% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 4.37, to: {batch: 64}}
      - {id: "no-overlap", severity: "medium", summary: "Copies and kernels take turns.", evidence: "Copies and kernels overlap for 0% of the time, and the device idles for 63%; after the change, 6% and 19%. Put back alone, one queue is 18% slower; one request in flight is 2.6 times slower.", cause: "One queue runs one command at a time. With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight on 4 queues. Make the queues with clCreateCommandQueue and use them in turn. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 2.57, to: {in_flight: 4, queues: 4}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "The winner is at that ceiling. The next limit (the calls) allows 310 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 1.02
      ceilings: {host: 23900000000, launches: 44200000, kernels: 138000}
      timelines:
        baseline:
          requests: 4
          time_us: 188
          busy: {upload: 0.039, kernels: 0.32, download: 0.015}
          upload: ".........#.............++.............++............#+......"
          kernels: "..........+#####+........####+.........+#####+.......+####+."
          download: ".................+............+...............+............+"
        winner:
          requests: 2
          time_us: 16200
          busy: {upload: 5.7e-05, kernels: 0.99, download: 0.00013}
          upload: "+..........................+................................"
          kernels: "############################################################"
          download: "...........................+...............................+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "zero-copy", text: "Doing without copies showed no clear gain."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "cold-start", text: "A start with an empty cache takes only 841 ms."}
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "b3c3e65b616500de"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1024, in_flight: 4, queues: 4, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 3020000, throughput_ci: [2960000, 3080000], latency_p50_us: 1350, latency_p99_us: 1960, host_cores: 1.0, device_memory_bytes: 134348836, speedup: 84.0, speedup_ci: [81.7, 86.5], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 35900, throughput_ci: [35200, 36600], latency_p50_us: 27.5, latency_p99_us: 37.6, host_cores: 1.54, device_memory_bytes: 32836, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=512 in_flight=2 queues=2 transfer=zero_copy) is 5.4 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.19}
      batch:
        why: "batch=1 is 42 times slower, 64 is 16% slower and 256 is 4% slower: fewer items share each request's fixed cost. batch=512 makes no difference."
        relative: {"1": 0.024, "64": 0.84, "256": 0.96, "512": 0.99, "1024": 1.0}
      in_flight:
        why: "in_flight=1 (with queues=1) is 47% slower and 2 (with queues=2) is 3% slower: with 1 in flight, the device idles between requests; in_flight=8 is 5% slower."
        relative: {"1": 0.53, "2": 0.97, "4": 1.0, "8": 0.95}
      queues:
        why: "queues=1 is 47% slower and 2 is 4% slower: with 1 queue, copies and kernels take turns. queues=8 (with in_flight=8) makes no difference."
        relative: {"1": 0.53, "2": 0.96, "4": 1.0, "8": 1.0}
      affinity:
        why: "affinity=one_core makes no difference."
        relative: {inherit: 1.0, one_core: 1.01}
      transfer:
        why: "transfer=pageable is 9.7 times slower and zero_copy is 38% slower: the device can't copy straight from or to pageable memory. transfer=mapped and host_ptr make no difference."
        relative: {pageable: 0.1, pinned: 1.0, mapped: 0.99, host_ptr: 1.0, zero_copy: 0.62}
      transfer_out:
        why: "transfer_out=pageable is 4 times slower and zero_copy is 39% slower. transfer_out=mapped and host_ptr make no difference."
        relative: {same: 1.0, pageable: 0.25, mapped: 1.0, host_ptr: 0.99, zero_copy: 0.61}
      wait:
        why: "wait=poll and sleep make no difference."
        relative: {block: 1.0, poll: 1.0, sleep: 1.0}
      flush:
        why: "flush=late makes no difference."
        relative: {each: 1.0, late: 1.0}
      host_threads:
        why: "host_threads=2, 4 and 8 (with in_flight=8) make no difference."
        relative: {"1": 1.0, "2": 1.01, "4": 1.01, "8": 0.98}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 24.9 us, which is 90% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 5.19, to: {batch: 64}}
      - {id: "pageable-copies", severity: "medium", summary: "Copies go through pageable memory.", evidence: "A request moves 32 KiB in all: 1.2 GB/s end to end, against 1.96 GB/s in pinned memory.", cause: "The device can't reach pageable memory, so the driver has to pin it or copy it once more, each time.", action: "Copy through pinned memory. Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.", gain: 1.63, to: {transfer: "pinned"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "With everything else hidden behind it, the winner would give 1% more. The next limit (the kernels) allows 20 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "opencl"
      bottleneck: "link"
      share: 0.99
      ceilings: {host: 11700000000, launches: 86600000, link: 3050000, kernels: 59200000}
      link_bytes_per_second: {up: 54800000000, down: 55000000000, both: 50100000000}
      timelines:
        baseline:
          requests: 4
          time_us: 224
          busy: {upload: 0.026, kernels: 0.11, download: 0.03}
          upload: "........+..............+.............+...............+......"
          kernels: "..........+#+............##............+##.............##+.."
          download: "..............+.............++.............++..............+"
        winner:
          requests: 4
          time_us: 1370
          busy: {upload: 0.99, kernels: 0.086, download: 0.98}
          upload: "############################################################"
          kernels: "#.............##............+#............+#.............#+."
          download: "############################################################"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", text: "The baseline is on the right device. At the baseline's setting: 34,200 items/s on the GPU, 7,830 items/s on the CPU. Each at the best setting tried: 3,020,000 items/s on the GPU, 563,000 items/s on the CPU."}
        - {id: "zero-copy", text: "In short trials at 32 KiB a request, against pinned copies, host memory is 28% slower for inputs, 3% slower for outputs, 5% faster for both. For inputs and outputs, it doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", text: "Sleeping while waiting would be 3.5 times slower, on 0.48 cores instead of 1.55."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "throttled", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", text: "A start with an empty cache takes only 314 ms."}
