gputune_profile: 1
workload: {name: "one-core", file: "one-core.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "295598b5c65dc2ff"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 8900, throughput_ci: [8730, 9080], latency_p50_us: 115, latency_p99_us: 177, host_cores: 1.0, device_memory_bytes: 524288, speedup: 2.31, speedup_ci: [2.2, 2.42], verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "poll", flush: "each", host_threads: 1}
      result: {throughput: 3860, throughput_ci: [3690, 4030], latency_p50_us: 187, latency_p99_us: 2930, host_cores: 1.0, device_memory_bytes: 524288, verified: true, confirmed: true}
    explanations:
      transfer:
        why: "transfer=pinned makes no difference."
        relative: {pageable: 1.0, pinned: 1.01}
      wait:
        why: "wait=poll is 2.2 times slower."
        relative: {block: 1.0, poll: 0.45}
    advice:
      - {id: "cpu-starved", severity: "high", summary: "3 threads take turns on 1 core.", evidence: "The process inherited core 0, of the machine's 2. 3 threads were at work, and on average 1.1 of them waited to run.", cause: "A thread that polls keeps its core from the threads that it waits for.", action: "Start it on more cores, as with `taskset -c 0-1`. Under Slurm, use `srun --cpus-per-task=2 --cpu-bind=cores`. Leave a core for the driver beside each thread that feeds it.", gain: 4.64, to: {affinity: "all"}}
      - {id: "busy-wait", severity: "high", summary: "The host spins while it waits for the device.", evidence: "With wait=poll the process uses 1.00 cores and gives 3,860 items/s; with wait=block, 1.00 and 8,900 items/s.", cause: "A polling thread never gives up its core.", action: "Wait with clWaitForEvents. Don't poll clGetEventInfo.", gain: 2.31, to: {wait: "block"}}
      - {id: "cold-start", severity: "low", summary: "The first start after an install or a driver update compiles for 1.23 s.", evidence: "With an empty cache a start takes 1.27 s: 37.6 ms for the context, 1.16 s to build and 65 ms in first launches (scale 65 ms). With your own cache: 101 ms. From saved binaries: 44.2 ms. Only after 4,700 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 28.6, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "No one part limits the winner.", evidence: "Timed alone, even the slowest part (the calls) gives 83% more.", action: "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it."}
    evidence:
      engine: "opencl"
      bottleneck: "launches"
      share: 0.55
      ceilings: {host: 79300, launches: 16300, kernels: 37000}
      timelines:
        baseline:
          requests: 4
          time_us: 774
          busy: {upload: 0.049, kernels: 0.11, download: 0.05}
          upload: "....++.............++..............#..............#........."
          kernels: "........+##.............+#+............##+............#+...."
          download: "..............#+.............+#.............+#.............#"
        winner:
          requests: 4
          time_us: 476
          busy: {upload: 0.073, kernels: 0.13, download: 0.069}
          upload: "........#+....................+#+...........+#..........#+.."
          kernels: ".................+###.............#+............##.......+#."
          download: "....................+#.............##............+#.......+#"
      fine:
        - {id: "no-overlap", text: "Overlapping (in_flight=4 queues=4) would be about as fast."}
        - {id: "zero-copy", text: "Doing without copies showed no clear gain."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
