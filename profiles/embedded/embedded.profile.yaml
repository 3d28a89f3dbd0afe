gputune_profile: 1
workload: {name: "embedded", file: "embedded.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "ced64843a49cec27"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 4096, in_flight: 8, queues: 8, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
    result: {throughput: 473000, throughput_ci: [331000, 614000], latency_p50_us: 63700, latency_p99_requests: 80, host_cores: 1.97, device_memory_bytes: 0, speedup: 18.9, speedup_ci: [12.2, 29.1], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
      result: {throughput: 25100, throughput_ci: [17200, 33000], latency_p50_us: 33.0, latency_p99_us: 97.8, host_cores: 1.39, device_memory_bytes: 8192, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 6.8 times slower: fewer items share each request's fixed cost. batch=256, 1024, 2048 and 8192 are within the noise (79%)."
        relative: {"1": 0.15, "256": 0.83, "1024": 0.86, "2048": 0.81, "4096": 1.0, "8192": 0.82}
      in_flight:
        why: "in_flight=1 (with queues=1), 2 (with queues=2) and 4 (with queues=4) are within the noise (79%)."
        relative: {"1": 0.85, "2": 0.58, "4": 0.93, "8": 1.0}
      queues:
        why: "queues=1, 2 and 4 are within the noise (79%)."
        relative: {"1": 0.85, "2": 0.88, "4": 0.9, "8": 1.0}
      affinity:
        why: "affinity=one_core is 2.3 times slower."
        relative: {inherit: 1.0, one_core: 0.43}
      transfer:
        why: "transfer=pageable, pinned, mapped and host_ptr are within the noise (79%)."
        relative: {pageable: 0.83, pinned: 0.65, mapped: 0.93, host_ptr: 0.92, zero_copy: 1.0}
      wait:
        why: "wait=poll and sleep are within the noise (79%)."
        relative: {block: 1.0, poll: 0.99, sleep: 0.83}
      flush:
        why: "flush=late is within the noise (79%)."
        relative: {each: 1.0, late: 0.88}
      group:
        why: "group=256 is within the noise (79%)."
        relative: {"0": 1.0, "256": 0.8}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 26.2 us, which is 66% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 10.8, to: {batch: 64}}
      - {id: "no-overlap", severity: "medium", summary: "The device waits for the host between requests.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 79%; after the change, 0% and 55%.", cause: "With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 2.38, to: {in_flight: 4}}
      - {id: "noisy-machine", severity: "medium", summary: "The machine was not quiet, so these figures are less sure.", evidence: "The winner's throughput varied by 31% from window to window.", action: "Measure again, with a larger --budget if it stays so."}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "The winner is at that ceiling. The next limit (the calls) allows 400 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 1.54
      ceilings: {host: 29100000000, launches: 188000000, kernels: 306000}
      timelines:
        baseline:
          requests: 4
          time_us: 146
          busy: {upload: 0.014, kernels: 0.19, download: 0.0079}
          upload: "...........+...............+.............+.............+...."
          kernels: "............+##+............+###..........###+..........####"
          download: "...............+................+............+.............+"
        winner:
          requests: 8
          time_us: 103000
          busy: {upload: 0.0, kernels: 1.0, download: 0.0}
          upload: "............................................................"
          kernels: "############################################################"
          download: "............................................................"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "zero-copy", text: "Transfers take 2% of the time."}
        - {id: "cold-start", text: "A start with an empty cache takes only 947 ms."}
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "ced64843a49cec27"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 256, in_flight: 4, queues: 4, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "late", host_threads: 1, group: 0}
    result: {throughput: 7480000, throughput_ci: [7210000, 7740000], latency_p50_us: 136, latency_p99_us: 173, host_cores: 1.0, device_memory_bytes: 8388608, speedup: 436, speedup_ci: [419, 454], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
      result: {throughput: 17100, throughput_ci: [16800, 17500], latency_p50_us: 57.6, latency_p99_us: 75.3, host_cores: 1.4, device_memory_bytes: 8192, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=8192 in_flight=2 queues=2 transfer=zero_copy flush=each) is 3.1 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.33}
      batch:
        why: "batch=1 is 120 times slower, 16 is 7.2 times slower and 64 is 46% slower: fewer items share each request's fixed cost; batch=4096 is 11% slower. batch=128, 512, 1024 and 8192 are within the noise (8%)."
        relative: {"1": 0.0085, "16": 0.14, "64": 0.54, "128": 0.98, "256": 1.0, "512": 0.98, "1024": 0.94, "4096": 0.89, "8192": 0.97}
      in_flight:
        why: "in_flight=1 (with queues=1) is 50% slower and 2 (with queues=2) is 12% slower: with 1 in flight, the device idles between requests. in_flight=8 is within the noise (8%)."
        relative: {"1": 0.5, "2": 0.88, "4": 1.0, "8": 0.99}
      queues:
        why: "queues=1 is 45% slower and 2 is 10% slower: with 1 queue, copies and kernels take turns. queues=8 (with in_flight=8) is within the noise (8%)."
        relative: {"1": 0.55, "2": 0.9, "4": 1.0, "8": 1.02}
      affinity:
        why: "affinity=one_core is within the noise (8%)."
        relative: {inherit: 1.0, one_core: 0.98}
      transfer:
        why: "transfer=pageable is 6.1 times slower: the device can't copy straight from or to pageable memory. transfer=mapped, host_ptr and zero_copy are within the noise (8%)."
        relative: {pageable: 0.16, pinned: 1.0, mapped: 1.01, host_ptr: 1.01, zero_copy: 0.95}
      wait:
        why: "wait=sleep is 10% slower. wait=poll is within the noise (8%)."
        relative: {block: 1.0, poll: 0.95, sleep: 0.9}
      flush:
        why: "flush=each is within the noise (8%)."
        relative: {each: 1.0, late: 1.0}
      group:
        why: "group=256 is within the noise (8%)."
        relative: {"0": 1.0, "256": 0.99}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 58.4 us, which is 100% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 27.9, to: {batch: 64}}
      - {id: "no-overlap", severity: "medium", summary: "The device waits for the host between requests.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 90%; after the change, 0% and 83%. Put back alone, pageable memory is 4.2 times slower; one request in flight is 16% slower.", cause: "A copy of pageable memory holds up the calling thread. With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight, in pinned memory. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 4.03, to: {in_flight: 4, transfer: "pinned"}}
      - {id: "pageable-copies", severity: "medium", summary: "Copies go through pageable memory.", evidence: "A request moves 8 KiB in all: 144 MB/s end to end, against 489 MB/s in pinned memory.", cause: "The device can't reach pageable memory, so the driver has to pin it or copy it once more, each time.", action: "Copy through pinned memory. Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.", gain: 3.39, to: {transfer: "pinned"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "With everything else hidden behind it, the winner would give 13% more. The next limit (the calls) allows 2.5 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "opencl"
      bottleneck: "link"
      share: 0.88
      ceilings: {host: 2700000000, launches: 19000000, link: 8480000, kernels: 23800000}
      link_bytes_per_second: {up: 51300000000, down: 54800000000, both: 34800000000}
      timelines:
        baseline:
          requests: 4
          time_us: 326
          busy: {upload: 0.011, kernels: 0.069, download: 0.019}
          upload: "..........+..............+..............+..............+...."
          kernels: "...........+#+.............#+.............#+............+#+."
          download: "..............+..............++.............+..............+"
        winner:
          requests: 4
          time_us: 237
          busy: {upload: 0.47, kernels: 0.074, download: 0.45}
          upload: "####.......+#######.........#######......########......+####"
          kernels: ".....+#.............#+.............#+.............#+........"
          download: "........#######.......+#####+.........+#######......+#######"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", text: "The baseline is on the right device. At the baseline's setting: 16,900 items/s on the GPU, 7,480 items/s on the CPU. Each at the best setting tried: 7,480,000 items/s on the GPU, 2,450,000 items/s on the CPU."}
        - {id: "zero-copy", text: "In short trials at 8 KiB a request, against pinned copies, host memory is 34% slower for inputs, 8% slower for outputs, 5% slower for both. For inputs and outputs, it doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", text: "Sleeping while waiting would be 44% slower, on 0.87 cores instead of 1.40."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "throttled", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", text: "A start with an empty cache takes only 328 ms."}
