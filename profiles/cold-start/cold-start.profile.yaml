gputune_profile: 1
workload: {name: "cold-start", file: "cold-start.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "b7d98a00fa94746e"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 1080, throughput_ci: [1050, 1100], latency_p50_us: 1860, latency_p99_us: 2670, host_cores: 1.94, device_memory_bytes: 24576, speedup: 1.0, verified: true, confirmed: true}
    baseline:
      assumed: false
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 2, queues: 1, affinity: "inherit", transfer: "pinned", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 1080, throughput_ci: [1050, 1100], latency_p50_us: 1860, latency_p99_us: 2670, host_cores: 1.94, device_memory_bytes: 24576, verified: true, confirmed: true}
    explanations:
      in_flight:
        why: "in_flight=1 is 5% slower: with 1 in flight, the device idles between requests."
        relative: {"1": 0.95, "2": 1.0}
    advice:
      - {id: "cold-start", severity: "medium", summary: "The first start after an install or a driver update compiles for 3.48 s.", evidence: "With an empty cache a start takes 3.5 s: 29.3 ms for the context, 795 ms to build and 2.68 s in first launches (soften 1.2 s, bilateral 916 ms, flatten 560 ms). With your own cache: 95.8 ms. From saved binaries: 51.8 ms. Only after 3,700 requests has it worked for as long as it compiled.", cause: "The kernels are built from source until a cache holds them.", action: "Save the built binaries, and start from them. Get them after the first launches, with clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION changes.", gain: 67.6, gain_in: "start-up time"}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 5% more. The next limit (the calls) allows 53 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.95
      ceilings: {host: 6420000, launches: 57200, kernels: 1130}
      timelines:
        winner:
          requests: 4
          time_us: 3880
          busy: {upload: 0.00035, kernels: 0.98, download: 0.0003}
          upload: "+.............+...............+.............+..............."
          kernels: "############################################################"
          download: "..............+..............+..............+..............+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", text: "The calls alone take 19.6 us of a request's 930 us."}
        - {id: "no-overlap", text: "One stage (kernels) is busy 98% of the time, so overlap has little to win."}
        - {id: "zero-copy", text: "Transfers take 0% of the time."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
