gputune_profile: 1
workload: {name: "cuda-write", file: "cuda-write.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "6a79107fb92ffba1"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 4, in_flight: 2, queues: 2, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 12900, throughput_ci: [12700, 13200], latency_p50_us: 618, latency_p99_us: 709, host_cores: 0.201, device_memory_bytes: 33554432, speedup: 1.77, speedup_ci: [1.72, 1.82], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 7320, throughput_ci: [7170, 7470], latency_p50_us: 138, latency_p99_us: 153, host_cores: 0.291, device_memory_bytes: 4194304, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 3% slower: fewer items share each request's fixed cost."
        relative: {"1": 0.97, "4": 1.0}
      in_flight:
        why: "in_flight=1 (with queues=1) is 26% slower: with 1 in flight, the device idles between requests. in_flight=4 makes no difference."
        relative: {"1": 0.74, "2": 1.0, "4": 0.98}
      queues:
        why: "queues=1 is 4% slower: with 1 queue, copies and kernels take turns."
        relative: {"1": 0.96, "2": 1.0}
      transfer:
        why: "transfer=pageable is 4.9 times slower and zero_copy is 13% slower: the device can't copy straight from or to pageable memory."
        relative: {pageable: 0.2, pinned: 1.0, zero_copy: 0.87}
    advice:
      - {id: "no-overlap", severity: "high", summary: "The device waits for the host between requests.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 39%; after the change, 2% and 2%. Put back alone, one queue is 10% slower; one request in flight is 40% slower.", cause: "One queue runs one command at a time. With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight on 4 streams. Make the streams with cudaStreamCreateWithFlags and cudaStreamNonBlocking, and use them in turn. Give each request its own buffers, copy with cudaMemcpyAsync, and call cudaEventSynchronize on the oldest one only.", gain: 1.67, to: {in_flight: 4, queues: 4}}
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 52.4 us, which is 39% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 4 items in a request. Give each launch's grid all of them.", gain: 1.32, to: {batch: 4}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "The winner is at that ceiling. The next limit (the kernels) allows 20 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "cuda"
      bottleneck: "link"
      share: 0.99
      ceilings: {host: 67900000, launches: 475000, link: 13100, kernels: 256000}
      link_bytes_per_second: {up: 51500000000, down: 54800000000, both: 34300000000}
      timelines:
        baseline:
          requests: 4
          time_us: 615
          busy: {upload: 0.0, kernels: 0.052, download: 0.56}
          upload: "............................................................"
          kernels: ".....#+.............#.............+#..............++........"
          download: "......#########.....+########+.....+#########+.....+########"
        winner:
          requests: 4
          time_us: 1320
          busy: {upload: 0.0, kernels: 0.041, download: 0.95}
          upload: "............................................................"
          kernels: "+.............+#.............+#..............#.............."
          download: "+##############+##############+##############+##############"
      fixed: {flush: "CUDA sends each command on by itself"}
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "zero-copy", text: "In short trials at 4 MiB a request, against pinned copies, host memory is about as fast for outputs. It doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", text: "The process uses only 0.29 cores."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "throttled", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", text: "A start with an empty cache takes only 195 ms."}
