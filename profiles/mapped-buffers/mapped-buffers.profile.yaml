gputune_profile: 1
workload: {name: "mapped-buffers", file: "mapped-buffers.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "ac4dce7df3e116e9"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1024, in_flight: 2, queues: 2, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 7760000, throughput_ci: [7610000, 7920000], latency_p50_us: 264, latency_p99_us: 317, host_cores: 1.0, device_memory_bytes: 0, speedup: 11.1, speedup_ci: [10.6, 11.5], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 16, in_flight: 2, queues: 2, affinity: "inherit", transfer: "mapped", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 702000, throughput_ci: [688000, 716000], latency_p50_us: 44.8, latency_p99_us: 60.2, host_cores: 1.0, device_memory_bytes: 262144, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 to 256 are 17% to 130 times slower (most at 1): fewer items share each request's fixed cost."
        relative: {"1": 0.008, "16": 0.13, "64": 0.51, "256": 0.83, "1024": 1.0}
      transfer:
        why: "transfer=pinned is 8% slower and mapped is 10% slower."
        relative: {pinned: 0.92, mapped: 0.9, zero_copy: 1.0}
    advice:
      - {id: "launch-bound", severity: "high", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 22.3 us, which is 98% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 1024 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 9.79, to: {batch: 1024}}
      - {id: "hidden-copy", severity: "high", summary: "The driver copies the baseline's mapped buffers.", evidence: "clEnqueueMapBuffer of 1 MiB takes 20.8 us on the device: 50.5 GB/s, the pace of a copy.", cause: "The kernels work on a second buffer, which mapping keeps in step.", action: "Copy explicitly, through pinned memory. Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.", gain: 1.55, to: {transfer: "pinned"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner seems to be the link.", evidence: "The winner gave 12% more than that part did alone, so one of the two timings is off, and the headroom is not known. The next limit (the calls) allows 8.6 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
      - {id: "zero-copy", severity: "info", summary: "Working on host memory doesn't beat copying at this size.", evidence: "In short trials at 128 KiB a request, against pinned copies, host memory is 23% slower for inputs, 18% slower for outputs, 10% slower for both. For inputs and outputs, it doesn't win at the smaller sizes tried.", action: "Don't change the transfer alone. The winner works on host memory, but together with its other changes."}
    evidence:
      engine: "opencl"
      bottleneck: "link"
      share: 1.12
      ceilings: {host: 9660000000, launches: 67100000, link: 6910000, kernels: 99600000}
      link_bytes_per_second: {up: 43700000000, down: 50600000000, both: 28300000000}
      trade_offs:
        - {changes: {}, result: {throughput: 7760000, latency_p50_us: 264, device_memory_bytes: 0}}
        - {changes: {batch: 256}, result: {throughput: 6280000, latency_p50_us: 81.4, device_memory_bytes: 0}}
        - {changes: {batch: 64}, result: {throughput: 3860000, latency_p50_us: 32.4, device_memory_bytes: 0}}
      timelines:
        baseline:
          requests: 4
          time_us: 287
          busy: {upload: 0.062, kernels: 0.099, download: 0.037}
          upload: "....+#.................#+.............++............+#......"
          kernels: "........##.................#+............+#.............##.."
          download: "...........#..................#.............++.............#"
        winner:
          requests: 4
          time_us: 608
          busy: {upload: 0.0, kernels: 0.86, download: 0.0}
          upload: "............................................................"
          kernels: "...+############################..+#########################"
          download: "............................................................"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "no-overlap", of: "baseline", text: "Nothing in the setting prevents it. The stages overlap for 0% of the time, and the device idles for 80%."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be 16% slower, on 1.00 cores instead of 1.00."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 391 ms."}
