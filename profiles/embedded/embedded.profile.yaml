gputune_profile: 1
workload: {name: "embedded", file: "embedded.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "ced64843a49cec27"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1024, in_flight: 8, queues: 8, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
    result: {throughput: 514000, throughput_ci: [144000, 883000], latency_p50_us: 12000, latency_p99_requests: 120, host_cores: 1.99, device_memory_bytes: 0, speedup: 19.0, speedup_ci: [9.08, 39.7], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
      result: {throughput: 27100, throughput_ci: [22700, 31400], latency_p50_us: 31.9, latency_p99_us: 78.3, host_cores: 1.31, device_memory_bytes: 8192, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 to 512 are 9% to 16 times slower (most at 1): fewer items share each request's fixed cost; batch=2048 is 19% slower, 4096 is 23% slower and 8192 is 21% slower."
        relative: {"1": 0.064, "64": 0.91, "256": 0.7, "512": 0.9, "1024": 1.0, "2048": 0.81, "4096": 0.77, "8192": 0.79}
      in_flight:
        why: "in_flight=2 (with queues=2) is 2.3 times slower. in_flight=1 (with queues=1) is 17% faster and 4 (with queues=4) is 21% faster (unconfirmed)."
        relative: {"1": 1.17, "2": 0.43, "4": 1.21, "8": 1.0}
      queues:
        why: "queues=1 is 20% slower. queues=4 is 13% faster (unconfirmed); queues=2 makes no difference."
        relative: {"1": 0.8, "2": 1.01, "4": 1.13, "8": 1.0}
      affinity:
        why: "affinity=one_core is 2.2 times slower."
        relative: {inherit: 1.0, one_core: 0.46}
      transfer:
        why: "transfer=pageable, pinned, mapped and host_ptr are 21% to 2.2 times slower (most at mapped)."
        relative: {pageable: 0.62, pinned: 0.56, mapped: 0.45, host_ptr: 0.79, zero_copy: 1.0}
      wait:
        why: "wait=poll is 27% slower. wait=sleep is 13% faster (unconfirmed)."
        relative: {block: 1.0, poll: 0.73, sleep: 1.13}
      flush:
        why: "flush=late is 19% slower."
        relative: {each: 1.0, late: 0.81}
      group:
        why: "group=256 is 20% slower."
        relative: {"0": 1.0, "256": 0.8}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 27.7 us, which is 78% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 12.4, to: {batch: 64}}
      - {id: "no-overlap", severity: "medium", summary: "The device waits for the host between requests.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 78%; after the change, 0% and 62%.", cause: "With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 1.65, to: {in_flight: 4}}
      - {id: "noisy-machine", severity: "medium", summary: "The machine was not quiet, so these figures are less sure.", evidence: "The winner's throughput varied by 27% from window to window.", action: "Measure again, with a larger --budget if it stays so."}
      - {id: "cold-start", severity: "low", summary: "The first start after an install or a driver update compiles for 1.22 s.", evidence: "With an empty cache a start takes 1.27 s: 49.1 ms for the context, 1.11 s to build and 102 ms in first launches (fade 102 ms). With your own cache: 69.7 ms. From saved binaries: 46.1 ms. Only after 33,000 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 27.5, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner seems to be the kernels.", evidence: "The winner gave 78% more than that part did alone, so one of the two timings is off, and the headroom is not known. The next limit (the calls) allows 120 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 1.78
      ceilings: {host: 12200000000, launches: 59700000, kernels: 289000}
      timelines:
        baseline:
          requests: 4
          time_us: 141
          busy: {upload: 0.019, kernels: 0.2, download: 0.0062}
          upload: ".......++................+.............++...........+......."
          kernels: "..........+##..............+##...........##+...........###+."
          download: "..............+................+............+..............+"
        winner:
          requests: 8
          time_us: 16200
          busy: {upload: 0.0, kernels: 1.0, download: 0.0}
          upload: "............................................................"
          kernels: "############################################################"
          download: "............................................................"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "zero-copy", text: "Transfers take 2% of the time."}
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
