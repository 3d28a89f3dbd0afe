gputune_profile: 1
workload: {name: "embedded", file: "embedded.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "ced64843a49cec27"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 4096, in_flight: 8, queues: 8, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
    result: {throughput: 680000, throughput_ci: [648000, 712000], latency_p50_us: 47400, latency_p99_requests: 104, host_cores: 1.99, device_memory_bytes: 0, speedup: 24.2, speedup_ci: [22.6, 25.8], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
      result: {throughput: 28200, throughput_ci: [26800, 29500], latency_p50_us: 28.8, latency_p99_us: 71.2, host_cores: 1.33, device_memory_bytes: 8192, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 to 2048 are 29% to 7.8 times slower (most at 1): fewer items share each request's fixed cost. batch=8192 is within the noise (11%)."
        relative: {"1": 0.13, "256": 0.71, "1024": 0.71, "2048": 0.68, "4096": 1.0, "8192": 0.97}
      in_flight:
        why: "in_flight=1 (with queues=1) is 31% slower and 4 (with queues=4) is 22% slower: with 1 in flight, the device idles between requests. in_flight=2 (with queues=2) is within the noise (11%)."
        relative: {"1": 0.69, "2": 1.03, "4": 0.78, "8": 1.0}
      queues:
        why: "queues=1 is 16% slower, 2 is 30% slower and 4 is 36% slower."
        relative: {"1": 0.84, "2": 0.7, "4": 0.64, "8": 1.0}
      affinity:
        why: "affinity=one_core is 2.3 times slower."
        relative: {inherit: 1.0, one_core: 0.44}
      transfer:
        why: "transfer=pageable is 26% slower, pinned is 31% slower and host_ptr is 2.1 times slower. transfer=mapped is within the noise (11%)."
        relative: {pageable: 0.74, pinned: 0.69, mapped: 0.9, host_ptr: 0.48, zero_copy: 1.0}
      wait:
        why: "wait=poll is 34% slower and sleep is 16% slower."
        relative: {block: 1.0, poll: 0.66, sleep: 0.84}
      flush:
        why: "flush=late is 28% slower."
        relative: {each: 1.0, late: 0.72}
      group:
        why: "group=256 is within the noise (11%)."
        relative: {"0": 1.0, "256": 1.02}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 25.3 us, which is 72% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 13.8, to: {batch: 64}}
      - {id: "no-overlap", severity: "medium", summary: "The device waits for the host between requests.", evidence: "Copies and kernels overlap for 0% of the time, and the device idles for 78%; after the change, 0% and 58%.", cause: "With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 2.83, to: {in_flight: 4}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 4% more. The next limit (the calls) allows 660 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.97
      ceilings: {host: 53000000000, launches: 448000000, kernels: 705000}
      timelines:
        baseline:
          requests: 4
          time_us: 124
          busy: {upload: 0.0092, kernels: 0.2, download: 0.0065}
          upload: "........+..............+...................+...........+...."
          kernels: ".........####+..........####+...............##+.........+#+."
          download: "..............+..............+.................+...........+"
        winner:
          requests: 8
          time_us: 53600
          busy: {upload: 6.1e-05, kernels: 0.89, download: 7.6e-05}
          upload: "+.....+.............+......................................."
          kernels: "......+#####################################################"
          download: "....................+.........................+......+.....+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "zero-copy", text: "Transfers take 2% of the time."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "cold-start", text: "A start with an empty cache takes only 963 ms."}
