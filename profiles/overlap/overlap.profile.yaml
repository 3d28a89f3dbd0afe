gputune_profile: 1
workload: {name: "overlap", file: "overlap.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "89584c45696dec32"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 4, queues: 4, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 6500, throughput_ci: [6370, 6640], latency_p50_us: 610, latency_p99_us: 750, host_cores: 0.347, device_memory_bytes: 33554432, speedup: 10.0, speedup_ci: [9.65, 10.5], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 2, queues: 2, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 648, throughput_ci: [633, 664], latency_p50_us: 3060, latency_p99_us: 3360, host_cores: 1.0, device_memory_bytes: 16777216, verified: true, confirmed: true}
    explanations:
      in_flight:
        why: "in_flight=1 (with queues=1) is 2.5 times slower and 2 (with queues=2) is 24% slower: with 1 in flight, the device idles between requests."
        relative: {"1": 0.4, "2": 0.76, "4": 1.0}
      queues:
        why: "queues=1 is 48% slower and 2 is 10% slower: with 1 queue, copies and kernels take turns."
        relative: {"1": 0.52, "2": 0.9, "4": 1.0}
      transfer:
        why: "transfer=pageable is 9.4 times slower: the device can't copy straight from or to pageable memory."
        relative: {pageable: 0.11, pinned: 1.0}
    advice:
      - {id: "no-overlap", severity: "high", summary: "Copies and kernels take turns.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 2%; after the change, 32% and 24%.", cause: "A copy of pageable memory holds up the calling thread.", action: "Copy through pinned memory. Allocate the host's buffers with cudaMallocHost, or pin them with cudaHostRegister, and copy with cudaMemcpyAsync.", gain: 6.21, to: {transfer: "pinned"}}
      - {id: "zero-copy", severity: "medium", summary: "Working on host memory beats copying.", evidence: "In short trials at 8 MiB a request, against pinned copies, host memory is not clearly slower for inputs, 22% faster for outputs, not clearly faster for both.", cause: "The data crosses the link while the kernels run, with no copy to wait for.", action: "Keep the outputs in host memory. Allocate them with cudaHostAlloc and cudaHostAllocMapped, and give the kernel the pointer from cudaHostGetDevicePointer.", gain: 1.22, from: {transfer: "pinned"}, to: {transfer: "pinned", transfer_out: "zero_copy"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "With everything else hidden behind it, the winner would give 4% more. The next limit (the kernels) allows 90% more, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "cuda"
      bottleneck: "link"
      share: 0.96
      ceilings: {host: 11600000, launches: 89000, link: 6790, kernels: 12400}
      link_bytes_per_second: {up: 42600000000, down: 49800000000, both: 28500000000}
      trade_offs:
        - {changes: {}, result: {throughput: 6500, latency_p50_us: 610, device_memory_bytes: 33554432}}
        - {changes: {in_flight: 2, queues: 2, transfer_out: "zero_copy"}, result: {throughput: 6070, latency_p50_us: 326, device_memory_bytes: 8388608}}
      timelines:
        baseline:
          requests: 4
          time_us: 6100
          busy: {upload: 0.62, kernels: 0.061, download: 0.29}
          upload: "#########.....+#########+.....##########+....+#########....."
          kernels: ".........#..............#+..............#+............+#...."
          download: ".........+####+..........#####...........#####.........+####"
        winner:
          requests: 4
          time_us: 701
          busy: {upload: 0.82, kernels: 0.57, download: 0.77}
          upload: "##+......+##################################################"
          kernels: "..#########+............###################+....+########..."
          download: "#########+..#############.........##########################"
      fixed: {flush: "CUDA sends each command on by itself"}
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "launch-bound", of: "baseline", text: "The calls alone take 17.1 us of a request's 1.54 ms."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be not clearly faster, on 1.00 cores instead of 1.00."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 226 ms."}
