gputune_profile: 1
workload: {name: "cuda-write", file: "cuda-write.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "6a79107fb92ffba1"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 11900, throughput_ci: [11600, 12200], latency_p50_us: 167, latency_p99_us: 230, host_cores: 0.469, device_memory_bytes: 0, speedup: 1.66, speedup_ci: [1.54, 1.8], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 7160, throughput_ci: [6990, 7330], latency_p50_us: 140, latency_p99_us: 161, host_cores: 0.317, device_memory_bytes: 4194304, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=4 is 11% slower."
        relative: {"1": 1.0, "4": 0.89}
      in_flight:
        why: "in_flight=1 is 38% slower: with 1 in flight, the device idles between requests; in_flight=4 is 3% slower."
        relative: {"1": 0.62, "2": 1.0, "4": 0.97}
      queues:
        why: "queues=2 is 24% slower."
        relative: {"1": 1.0, "2": 0.76}
      transfer:
        why: "transfer=pageable is 5.8 times slower and pinned is 11% slower."
        relative: {pageable: 0.17, pinned: 0.89, zero_copy: 1.0}
    advice:
      - {id: "no-overlap", severity: "high", summary: "The device waits for the host between requests.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 43%; after the change, 3% and 4%. Put back alone, one queue is not clearly slower; one request in flight is 39% slower.", cause: "With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight on 4 streams. Make the streams with cudaStreamCreateWithFlags and cudaStreamNonBlocking, and use them in turn. Give each request its own buffers, copy with cudaMemcpyAsync, and call cudaEventSynchronize on the oldest one only.", gain: 1.64, to: {in_flight: 4, queues: 4}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the link.", evidence: "The winner is at that ceiling. The next limit (the kernels) allows 12 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "cuda"
      bottleneck: "link"
      share: 1.02
      ceilings: {host: 15000000, launches: 141000, link: 11700, kernels: 141000}
      link_bytes_per_second: {up: 42500000000, down: 49100000000, both: 28000000000}
      timelines:
        baseline:
          requests: 4
          time_us: 635
          busy: {upload: 0.0, kernels: 0.06, download: 0.51}
          upload: "............................................................"
          kernels: "......+#.............++.............#+.............#+......."
          download: ".......+########......+#######+......########+......########"
        winner:
          requests: 4
          time_us: 386
          busy: {upload: 0.0, kernels: 0.89, download: 0.0}
          upload: "............................................................"
          kernels: ".##############+#############..+##############.#############"
          download: "............................................................"
      fixed: {flush: "CUDA sends each command on by itself"}
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "launch-bound", of: "baseline", text: "The calls alone take 31 us of a request's 140 us."}
        - {id: "zero-copy", of: "baseline", text: "In short trials at 4 MiB a request, against pinned copies, host memory is not clearly faster for outputs. It doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", of: "baseline", text: "The process uses only 0.32 cores."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 242 ms."}
