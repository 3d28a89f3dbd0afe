gputune_profile: 1
workload: {name: "one-core", file: "one-core.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "295598b5c65dc2ff"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 10600, throughput_ci: [10400, 10900], latency_p50_us: 92.7, latency_p99_us: 148, host_cores: 1.0, device_memory_bytes: 524288, speedup: 2.26, speedup_ci: [2.16, 2.37], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "poll", flush: "each", host_threads: 1}
      result: {throughput: 4700, throughput_ci: [4510, 4900], latency_p50_us: 148, latency_p99_us: 3130, host_cores: 1.0, device_memory_bytes: 524288, verified: true, confirmed: true}
    explanations:
      transfer:
        why: "transfer=pinned is 37% faster (unconfirmed)."
        relative: {pageable: 1.0, pinned: 1.37}
      wait:
        why: "wait=poll is 2.2 times slower."
        relative: {block: 1.0, poll: 0.45}
    advice:
      - {id: "cpu-starved", severity: "high", summary: "3 threads take turns on 1 core.", evidence: "The process inherited core 0, of the machine's 2. 3 threads were at work, and on average 1.1 of them waited to run.", cause: "A thread that polls keeps its core from the threads that it waits for.", action: "Start it on more cores, as with `taskset -c 0-1`. Under Slurm, use `srun --cpus-per-task=2 --cpu-bind=cores`. Leave a core for the driver beside each thread that feeds it.", gain: 3.98, to: {affinity: "all"}}
      - {id: "busy-wait", severity: "high", summary: "The host spins while it waits for the device.", evidence: "With wait=poll the process uses 1.00 cores and gives 4,700 items/s; with wait=block, 1.00 and 10,600 items/s.", cause: "A polling thread never gives up its core.", action: "Wait with clWaitForEvents. Don't poll clGetEventInfo.", gain: 2.26, to: {wait: "block"}}
      - {id: "bottleneck", severity: "info", summary: "No one part limits the winner.", evidence: "Timed alone, even the slowest part (the calls) gives 2.4 times as much.", action: "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it."}
    evidence:
      engine: "opencl"
      bottleneck: "launches"
      share: 0.42
      ceilings: {host: 80700, launches: 25500, kernels: 42900}
      timelines:
        baseline:
          requests: 4
          time_us: 591
          busy: {upload: 0.055, kernels: 0.11, download: 0.064}
          upload: "....++...............#.............#+.............#+........"
          kernels: "..........##+............#+............##+............+#...."
          download: "...............++............+#.............+#.............#"
        winner:
          requests: 4
          time_us: 392
          busy: {upload: 0.086, kernels: 0.13, download: 0.079}
          upload: "........##............#+.............##.............##......"
          kernels: "...........##.............+#.............+#............+###."
          download: "............+#.............+#+............+#+.............+#"
      fine:
        - {id: "zero-copy", text: "Doing without copies showed no clear gain."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "cold-start", text: "A start with an empty cache takes only 844 ms."}
