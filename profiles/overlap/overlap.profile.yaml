gputune_profile: 1
workload: {name: "overlap", file: "overlap.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "89584c45696dec32"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 4, queues: 4, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 10100, throughput_ci: [9710, 10500], latency_p50_us: 379, latency_p99_us: 831, host_cores: 0.361, device_memory_bytes: 33554432, speedup: 7.83, speedup_ci: [7.49, 8.18], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 2, queues: 2, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 1290, throughput_ci: [1270, 1320], latency_p50_us: 1550, latency_p99_us: 1630, host_cores: 1.0, device_memory_bytes: 16777216, verified: true, confirmed: true}
    explanations:
      in_flight:
        why: "in_flight=1 (with queues=1) is 6.7 times slower and 2 (with queues=2) is 3.4 times slower: with 1 in flight, the device idles between requests."
        relative: {"1": 0.15, "2": 0.3, "4": 1.0}
      queues:
        why: "queues=1 is 2.6 times slower and 2 is 27% slower: with 1 queue, copies and kernels take turns."
        relative: {"1": 0.39, "2": 0.73, "4": 1.0}
      transfer:
        why: "transfer=pageable is 8.1 times slower: the device can't copy straight from or to pageable memory."
        relative: {pageable: 0.12, pinned: 1.0}
    advice:
      - {id: "no-overlap", severity: "high", summary: "Copies and kernels take turns.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 4%; after the change, 28% and 39%.", cause: "A copy of pageable memory holds up the calling thread.", action: "Copy through pinned memory. Allocate the host's buffers with cudaMallocHost, or pin them with cudaHostRegister, and copy with cudaMemcpyAsync.", gain: 4.84, to: {transfer: "pinned"}}
      - {id: "zero-copy", severity: "medium", summary: "Working on host memory beats copying.", evidence: "In short trials at 8 MiB a request, against pinned copies, host memory is about as fast for inputs, 26% faster for outputs, 4% slower for both.", cause: "The data crosses the link while the kernels run, with no copy to wait for.", action: "Keep the outputs in host memory. Allocate them with cudaHostAlloc and cudaHostAllocMapped, and give the kernel the pointer from cudaHostGetDevicePointer.", gain: 1.26, from: {transfer: "pinned"}, to: {transfer: "pinned", transfer_out: "zero_copy"}}
      - {id: "noisy-machine", severity: "medium", summary: "The machine was not quiet, so these figures are less sure.", evidence: "The winner's throughput varied by 17% from window to window.", action: "Measure again, with a larger --budget if it stays so."}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "With everything else hidden behind it, the winner would give 18% more. The next limit (the kernels) allows 21% more, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "cuda"
      bottleneck: "link"
      share: 0.85
      ceilings: {host: 13700000, launches: 100000, link: 11900, kernels: 12300}
      link_bytes_per_second: {up: 54900000000, down: 55000000000, both: 50100000000}
      timelines:
        baseline:
          requests: 4
          time_us: 3130
          busy: {upload: 0.42, kernels: 0.12, download: 0.43}
          upload: "#######.........######+.......+######+.......+######........"
          kernels: ".......##.............##+............##............+##......"
          download: "........+#######........######+.......+######+.......+######"
        winner:
          requests: 4
          time_us: 566
          busy: {upload: 0.6, kernels: 0.61, download: 0.6}
          upload: "..........+########################################+........"
          kernels: "##..................########################################"
          download: ".+########+...................##############################"
      fixed: {flush: "CUDA sends each command on by itself"}
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "launch-bound", text: "The calls alone take 15.5 us of a request's 774 us."}
        - {id: "busy-wait", text: "Sleeping while waiting would be about as fast, on 1.00 cores instead of 1.00."}
        - {id: "throttled", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", text: "A start with an empty cache takes only 186 ms."}
