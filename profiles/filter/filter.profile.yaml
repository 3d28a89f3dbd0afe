gputune_profile: 1
workload: {name: "filter", file: "filter.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "b3c3e65b616500de"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1024, in_flight: 2, queues: 1, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "late", host_threads: 1}
    result: {throughput: 67400, throughput_ci: [44400, 90400], latency_p50_us: 26900, latency_p99_requests: 44, host_cores: 1.91, device_memory_bytes: 36, speedup: 4.28, speedup_ci: [3.02, 6.07], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 15700, throughput_ci: [14500, 16900], latency_p50_us: 60.2, latency_p99_us: 120, host_cores: 1.46, device_memory_bytes: 32836, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 4.2 times slower: fewer items share each request's fixed cost. batch=64, 256 and 512 are within the noise (34%)."
        relative: {"1": 0.24, "64": 0.79, "256": 0.81, "512": 0.89, "1024": 1.0}
      in_flight:
        why: "in_flight=1, 4 and 8 are within the noise (34%)."
        relative: {"1": 0.94, "2": 1.0, "4": 0.88, "8": 1.03}
      queues:
        why: "queues=2, 4 (with in_flight=4) and 8 (with in_flight=8) are within the noise (34%)."
        relative: {"1": 1.0, "2": 1.07, "4": 0.77, "8": 1.18}
      affinity:
        why: "affinity=one_core is 2.5 times slower."
        relative: {inherit: 1.0, one_core: 0.41}
      transfer:
        why: "transfer=pageable is 31% slower and pinned is 29% slower. transfer=mapped and host_ptr are within the noise (34%)."
        relative: {pageable: 0.69, pinned: 0.71, mapped: 0.84, host_ptr: 0.88, zero_copy: 1.0}
      transfer_out:
        why: "transfer_out=pinned is 32% slower. transfer_out=pageable, mapped and host_ptr are within the noise (34%)."
        relative: {same: 1.0, pageable: 0.89, pinned: 0.68, mapped: 0.84, host_ptr: 0.8}
      wait:
        why: "wait=poll is 38% slower. wait=sleep is within the noise (34%)."
        relative: {block: 1.0, poll: 0.62, sleep: 0.86}
      flush:
        why: "flush=each is within the noise (34%)."
        relative: {each: 0.8, late: 1.0}
      host_threads:
        why: "host_threads=2 is within the noise (34%)."
        relative: {"1": 1.0, "2": 0.8}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 35.7 us, which is 56% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 3.69, to: {batch: 64}}
      - {id: "no-overlap", severity: "medium", summary: "The device waits for the host between requests.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 71%; after the change, 5% and 10%. Put back alone, one queue is 33% slower; one request in flight is 2.2 times slower.", cause: "One queue runs one command at a time. With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight on 4 queues. Make the queues with clCreateCommandQueue and use them in turn. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 2.21, to: {in_flight: 4, queues: 4}}
      - {id: "noisy-machine", severity: "medium", summary: "The machine was not quiet, so these figures are less sure.", evidence: "The winner's throughput fell by 19% while it was being confirmed.", action: "Measure again, with a larger --budget if it stays so."}
      - {id: "cold-start", severity: "low", summary: "The first start after an install or a driver update compiles for 1.7 s.", evidence: "With an empty cache a start takes 1.77 s: 69.9 ms for the context, 1.59 s to build and 108 ms in first launches (fir 108 ms). With your own cache: 126 ms. From saved binaries: 45.6 ms. Only after 27,000 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 38.8, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "No one part limits the winner.", evidence: "Timed alone, even the slowest part (the kernels) gives 51% more.", action: "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.66
      ceilings: {host: 8920000000, launches: 21200000, kernels: 102000}
      timelines:
        baseline:
          requests: 4
          time_us: 410
          busy: {upload: 0.038, kernels: 0.23, download: 0.018}
          upload: "............#+.........++..............++...........++......"
          kernels: "..............####........###+...........###+.........####+."
          download: "..................+...........+..............+.............+"
        winner:
          requests: 1
          time_us: 16800
          busy: {upload: 0.0, kernels: 0.99, download: 0.0}
          upload: "............................................................"
          kernels: "############################################################"
          download: "............................................................"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "zero-copy", text: "Doing without copies showed no clear gain."}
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
