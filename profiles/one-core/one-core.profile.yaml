gputune_profile: 1
workload: {name: "one-core", file: "one-core.yaml"}
machines:
  - id: "xeon"
    match: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "295598b5c65dc2ff"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 13600, throughput_ci: [13300, 14000], latency_p50_us: 75.3, latency_p99_us: 103, host_cores: 1.0, device_memory_bytes: 524288, speedup: 1.75, speedup_ci: [1.67, 1.83], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "poll", flush: "each", host_threads: 1}
      result: {throughput: 7780, throughput_ci: [7630, 7940], latency_p50_us: 91.6, latency_p99_us: 1830, host_cores: 1.0, device_memory_bytes: 524288, verified: true, confirmed: true}
    explanations:
      transfer:
        why: "transfer=pageable is 4% slower."
        relative: {pageable: 0.96, pinned: 1.0}
      wait:
        why: "wait=poll is 45% slower."
        relative: {block: 1.0, poll: 0.55}
    advice:
      - {id: "busy-wait", severity: "high", summary: "The host spins while it waits for the device.", evidence: "With wait=poll the process uses 1.00 cores and gives 7,720 items/s; with wait=block, 1.00 and 12,900 items/s.", cause: "A polling thread never gives up its core.", action: "Wait with clWaitForEvents. Don't poll clGetEventInfo.", gain: 1.7, to: {wait: "block"}}
      - {id: "cpu-starved", severity: "low", summary: "3 threads take turns on 1 core.", evidence: "The process inherited core 0, of the machine's 2. 3 threads were at work, and on average 1.1 of them waited to run. A trial on all cores showed no clear gain.", cause: "A thread that polls keeps its core from the threads that it waits for.", action: "Start it on more cores, as with `taskset -c 0-1`. Under Slurm, use `srun --cpus-per-task=2 --cpu-bind=cores`. Leave a core for the driver beside each thread that feeds it."}
      - {id: "bottleneck", severity: "info", summary: "No one part limits the winner.", evidence: "Timed alone, even the slowest part (the calls) gives 5.1 times as much.", action: "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it."}
    evidence:
      engine: "opencl"
      bottleneck: "launches"
      share: 0.2
      ceilings: {host: 83700, launches: 69600, kernels: 66400}
      trade_offs:
        - {changes: {}, result: {throughput: 13600, latency_p50_us: 75.3, device_memory_bytes: 524288}}
        - {changes: {transfer: "pageable", transfer_out: "zero_copy", wait: "poll"}, result: {throughput: 8150, latency_p50_us: 89.6, device_memory_bytes: 262144}}
      timelines:
        baseline:
          requests: 4
          time_us: 357
          busy: {upload: 0.094, kernels: 0.14, download: 0.1}
          upload: ".....##.............+#+............##.............##........"
          kernels: ".........###............+#+............###............##+..."
          download: "..............##............+#+............+#+............+#"
        winner:
          requests: 4
          time_us: 312
          busy: {upload: 0.13, kernels: 0.15, download: 0.11}
          upload: "......+##..............+##...........##...........+#+......."
          kernels: "...........##+...........+##............+##...........+##..."
          download: "..............##...........+##+...........+#+.............##"
      fine:
        - {id: "no-overlap", of: "baseline", text: "Overlapping (in_flight=4 queues=4) would be not clearly slower."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 727 ms."}
      unmeasured:
        - {id: "zero-copy", text: "The timings scatter too much to tell."}
