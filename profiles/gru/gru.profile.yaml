gputune_profile: 1
workload: {name: "gru", file: "gru.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "153b9d560cccf199"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 16, in_flight: 2, queues: 2, affinity: "inherit", transfer: "host_ptr", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 1940, throughput_ci: [1630, 2250], latency_p50_us: 15000, latency_p99_requests: 36, host_cores: 1.96, device_memory_bytes: 492288, speedup: 2.85, speedup_ci: [2.42, 3.35], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 680, throughput_ci: [653, 707], latency_p50_us: 1480, latency_p99_requests: 172, host_cores: 1.29, device_memory_bytes: 87552, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 47% slower and 4 is 21% slower: fewer items share each request's fixed cost. batch=8, 32 and 64 are within the noise (26%); batch=256 and 4096 were not measured in time."
        relative: {"1": 0.53, "4": 0.79, "8": 0.92, "16": 1.0, "32": 1.02, "64": 1.01}
      in_flight:
        why: "in_flight=1 (with queues=1), 4 and 8 are within the noise (26%)."
        relative: {"1": 0.81, "2": 1.0, "4": 0.94, "8": 0.98}
      queues:
        why: "queues=1, 4 (with in_flight=4) and 8 (with in_flight=8) are within the noise (26%)."
        relative: {"1": 0.82, "2": 1.0, "4": 0.94, "8": 0.99}
      affinity:
        why: "affinity=one_core is 2.2 times slower."
        relative: {inherit: 1.0, one_core: 0.46}
      transfer:
        why: "transfer=pageable, pinned, mapped and zero_copy are within the noise (26%)."
        relative: {pageable: 1.04, pinned: 0.92, mapped: 0.96, host_ptr: 1.0, zero_copy: 1.02}
      transfer_out:
        why: "transfer_out=pageable, pinned, mapped and zero_copy are within the noise (26%)."
        relative: {same: 1.0, pageable: 1.02, pinned: 0.94, mapped: 0.96, zero_copy: 0.97}
      wait:
        why: "wait=poll is 33% slower. wait=sleep is within the noise (26%)."
        relative: {block: 1.0, poll: 0.67, sleep: 0.83}
      flush:
        why: "flush=late is within the noise (26%)."
        relative: {each: 1.0, late: 1.01}
      host_threads:
        why: "host_threads=2 is within the noise (26%)."
        relative: {"1": 1.0, "2": 1.02}
    advice:
      - {id: "cold-start", severity: "low", summary: "The first start after an install or a driver update compiles for 1.93 s.", evidence: "With an empty cache a start takes 1.97 s: 43.4 ms for the context, 1.51 s to build and 422 ms in first launches (advance 263 ms, gates 159 ms). With your own cache: 111 ms. From saved binaries: 54.3 ms. Only after 1,300 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 36.4, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "The winner is at that ceiling. The next limit (the calls) allows 16 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 1.02
      ceilings: {host: 3710000, launches: 31400, kernels: 1900}
      timelines:
        baseline:
          requests: 4
          time_us: 5770
          busy: {upload: 0.0013, kernels: 0.7, download: 0.0006}
          upload: "+..............+.............+..............+..............."
          kernels: "+#############+############+..+#############+###############"
          download: "..............+............+................+..............+"
        winner:
          requests: 2
          time_us: 17500
          busy: {upload: 0.00017, kernels: 1.0, download: 4.6e-05}
          upload: ".+.+........................................................"
          kernels: "############################################################"
          download: "..+........................................................+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", text: "The calls alone take 313 us of a request's 1.47 ms."}
        - {id: "zero-copy", text: "Transfers take 0% of the time."}
        - {id: "hidden-copy", text: "Mapping 1 MiB takes 1.04 us, too little for a copy."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
      unmeasured:
        - {id: "no-overlap", text: "The timings scatter too much to tell."}
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "153b9d560cccf199"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 4096, in_flight: 8, queues: 8, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 8}
    result: {throughput: 4330000, throughput_ci: [4120000, 4550000], latency_p50_us: 7570, latency_p99_us: 9900, host_cores: 8.23, device_memory_bytes: 427893504, speedup: 2110, speedup_ci: [1880, 2380], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 2050, throughput_ci: [1830, 2270], latency_p50_us: 453, latency_p99_us: 766, host_cores: 1.09, device_memory_bytes: 87552, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with batch=8 in_flight=2 queues=2 transfer=zero_copy host_threads=1) is 1,600 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.00061}
      batch:
        why: "batch=1 to 2048 are 27% to 2,800 times slower (most at 1): fewer items share each request's fixed cost."
        relative: {"1": 0.00036, "256": 0.091, "1024": 0.4, "2048": 0.73, "4096": 1.0}
      in_flight:
        why: "in_flight=1 (with queues=1 host_threads=1) is 4.7 times slower, 2 (with queues=2 host_threads=2) is 2.5 times slower and 4 (with queues=4 host_threads=4) is 34% slower."
        relative: {"1": 0.21, "2": 0.4, "4": 0.66, "8": 1.0}
      queues:
        why: "queues=1 is 48% slower: with 1 queue, copies and kernels take turns. queues=2 and 4 are within the noise (8%)."
        relative: {"1": 0.52, "2": 0.92, "4": 1.02, "8": 1.0}
      affinity:
        why: "affinity=one_core is 5.3 times slower."
        relative: {inherit: 1.0, one_core: 0.19}
      transfer:
        why: "transfer=pageable is 4.5 times slower and zero_copy is 2.9 times slower: the device can't copy straight from or to pageable memory. transfer=mapped and host_ptr are within the noise (8%)."
        relative: {pageable: 0.22, pinned: 1.0, mapped: 0.98, host_ptr: 0.94, zero_copy: 0.35}
      transfer_out:
        why: "transfer_out=pageable is 2.6 times slower and zero_copy is 13% slower. transfer_out=mapped and host_ptr are within the noise (8%)."
        relative: {same: 1.0, pageable: 0.38, mapped: 0.97, host_ptr: 1.0, zero_copy: 0.87}
      wait:
        why: "wait=poll and sleep are within the noise (8%)."
        relative: {block: 1.0, poll: 0.98, sleep: 1.05}
      flush:
        why: "flush=late is within the noise (8%)."
        relative: {each: 1.0, late: 1.0}
      host_threads:
        why: "host_threads=1 is 4.9 times slower, 2 is 2.7 times slower and 4 is 35% slower."
        relative: {"1": 0.2, "2": 0.38, "4": 0.65, "8": 1.0}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 64 launches. With empty kernels and no data it still takes 302 us (4.72 us a launch), which is 63% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them. Items that can't wait need fewer launches, which wasn't tried. Fuse kernels, or record them once with clCreateCommandBufferKHR where the driver has it.", gain: 41.6, to: {batch: 64}}
      - {id: "pageable-copies", severity: "low", summary: "Copies go through pageable memory.", evidence: "A request moves 12 KiB in all: 26.2 MB/s end to end, against 30 MB/s in pinned memory.", cause: "The device can't reach pageable memory, so the driver has to pin it or copy it once more, each time.", action: "Copy through pinned memory. Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.", gain: 1.14, to: {transfer: "pinned"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 37% more. The next limit (the link) allows 48% more, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.73
      ceilings: {host: 6530000, launches: 9490000, link: 6390000, kernels: 5940000}
      link_bytes_per_second: {up: 54800000000, down: 55000000000, both: 50000000000}
      timelines:
        baseline:
          requests: 4
          time_us: 3990
          busy: {upload: 0.00095, kernels: 0.61, download: 0.0017}
          upload: ".+..............+..............+..............+............."
          kernels: "..#############.+############+.+############+.+#############"
          download: "...............+.............+..............+..............+"
        winner:
          requests: 8
          time_us: 12300
          busy: {upload: 0.23, kernels: 0.74, download: 0.41}
          upload: "..........##......+#####+.........+###++#+......#####......."
          kernels: "##########++#######.+.+.####################################"
          download: "..........######+.+###+.......+###........###...#######+.###"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", text: "The baseline is on the right device. At the baseline's setting: 2,020 items/s on the GPU, 307 items/s on the CPU. Each at the best setting tried: 4,330,000 items/s on the GPU, 2,600 items/s on the CPU."}
        - {id: "zero-copy", text: "In short trials at 12 KiB a request, against pinned copies, host memory is 40% slower for inputs, about as fast for outputs, 40% slower for both. For outputs, it doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", text: "Sleeping while waiting would be 13% slower, on 0.83 cores instead of 1.11."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "throttled", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", text: "A start with an empty cache takes only 650 ms."}
