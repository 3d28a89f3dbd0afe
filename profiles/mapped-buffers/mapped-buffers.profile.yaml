gputune_profile: 1
workload: {name: "mapped-buffers", file: "mapped-buffers.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "ac4dce7df3e116e9"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1024, in_flight: 2, queues: 2, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 7810000, throughput_ci: [7480000, 8140000], latency_p50_us: 257, latency_p99_us: 297, host_cores: 1.0, device_memory_bytes: 0, speedup: 10.2, speedup_ci: [9.64, 10.9], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 16, in_flight: 2, queues: 2, affinity: "inherit", transfer: "mapped", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 762000, throughput_ci: [729000, 796000], latency_p50_us: 41.2, latency_p99_us: 55.0, host_cores: 1.0, device_memory_bytes: 262144, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 to 256 are 21% to 150 times slower (most at 1): fewer items share each request's fixed cost."
        relative: {"1": 0.0069, "16": 0.13, "64": 0.51, "256": 0.79, "1024": 1.0}
      transfer:
        why: "transfer=mapped is 7% slower. transfer=pinned is within the noise (7%)."
        relative: {pinned: 0.95, mapped: 0.93, zero_copy: 1.0}
    advice:
      - {id: "launch-bound", severity: "high", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 20 us, which is 96% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 1024 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 10.4, to: {batch: 1024}}
      - {id: "hidden-copy", severity: "high", summary: "The driver copies the baseline's mapped buffers.", evidence: "clEnqueueMapBuffer of 1 MiB takes 20.4 us on the device: 51.3 GB/s, the pace of a copy.", cause: "The kernels work on a second buffer, which mapping keeps in step.", action: "Copy explicitly, through pinned memory. Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.", gain: 1.56, to: {transfer: "pinned"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "With everything else hidden behind it, the winner would give 7% more. The next limit (the calls) allows 9.3 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
      - {id: "zero-copy", severity: "info", summary: "Working on host memory doesn't beat copying at this size.", evidence: "In short trials at 128 KiB a request, against pinned copies, host memory is 24% slower for inputs, 17% slower for outputs, 10% slower for both. For inputs and outputs, it doesn't win at the smaller sizes tried.", action: "Keep copying."}
    evidence:
      engine: "opencl"
      bottleneck: "link"
      share: 0.94
      ceilings: {host: 10400000000, launches: 72900000, link: 8320000, kernels: 112000000}
      link_bytes_per_second: {up: 50700000000, down: 54800000000, both: 34100000000}
      timelines:
        baseline:
          requests: 4
          time_us: 266
          busy: {upload: 0.06, kernels: 0.085, download: 0.039}
          upload: ".......+#.............+#..............#+............+#......"
          kernels: "...........##.............##.............+#.............##.."
          download: "..............#+.............++.............#+.............#"
        winner:
          requests: 4
          time_us: 572
          busy: {upload: 0.0, kernels: 0.88, download: 0.0}
          upload: "............................................................"
          kernels: "#####+...##########################+...#####################"
          download: "............................................................"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "no-overlap", text: "Nothing in the setting prevents it. The stages overlap for 0% of the time, and the device idles for 81%."}
        - {id: "busy-wait", text: "Sleeping while waiting would be 17% slower, on 1.00 cores instead of 1.00."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "throttled", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", text: "A start with an empty cache takes only 289 ms."}
