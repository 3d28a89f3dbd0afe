gputune_profile: 1
workload: {name: "gru", file: "gru.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "153b9d560cccf199"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 16, in_flight: 2, queues: 2, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
    result: {throughput: 2310, throughput_ci: [2230, 2400], latency_p50_us: 14000, latency_p99_requests: 46, host_cores: 1.92, device_memory_bytes: 99072, speedup: 2.75, speedup_ci: [2.47, 3.07], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1}
      result: {throughput: 840, throughput_ci: [755, 926], latency_p50_us: 1120, latency_p99_us: 1480, host_cores: 1.27, device_memory_bytes: 87552, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 27% slower, 4 is 13% slower and 8 is 9% slower: fewer items share each request's fixed cost. batch=32, 64 and 256 are within the noise (7%); batch=4096 was not measured in time."
        relative: {"1": 0.73, "4": 0.87, "8": 0.91, "16": 1.0, "32": 0.99, "64": 0.99, "256": 0.97}
      in_flight:
        why: "in_flight=1 (with queues=1) is 15% slower: with 1 in flight, the device idles between requests. in_flight=4 and 8 are within the noise (7%)."
        relative: {"1": 0.85, "2": 1.0, "4": 0.96, "8": 0.96}
      queues:
        why: "queues=1, 4 (with in_flight=4) and 8 (with in_flight=8) are within the noise (7%)."
        relative: {"1": 0.97, "2": 1.0, "4": 1.03, "8": 1.05}
      affinity:
        why: "affinity=one_core is 44% slower."
        relative: {inherit: 1.0, one_core: 0.56}
      transfer:
        why: "transfer=pageable, pinned, mapped and host_ptr are within the noise (7%)."
        relative: {pageable: 1.04, pinned: 1.04, mapped: 1.04, host_ptr: 0.98, zero_copy: 1.0}
      transfer_out:
        why: "transfer_out=pageable, pinned, mapped and host_ptr are within the noise (7%)."
        relative: {same: 1.0, pageable: 1.01, pinned: 1.05, mapped: 1.06, host_ptr: 1.02}
      wait:
        why: "wait=poll is 39% slower and sleep is 10% slower."
        relative: {block: 1.0, poll: 0.61, sleep: 0.9}
      flush:
        why: "flush=late is within the noise (7%)."
        relative: {each: 1.0, late: 0.95}
      host_threads:
        why: "host_threads=2 is within the noise (7%)."
        relative: {"1": 1.0, "2": 1.0}
    advice:
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 7% more. The next limit (the calls) allows 55 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.94
      ceilings: {host: 4750000, launches: 128000, kernels: 2470}
      timelines:
        baseline:
          requests: 4
          time_us: 4380
          busy: {upload: 0.00062, kernels: 0.73, download: 0.00036}
          upload: "+..............+..............+..............+.............."
          kernels: "+##############+##############+##############+##############"
          download: "...............+..............+.............++.............+"
        winner:
          requests: 3
          time_us: 13600
          busy: {upload: 2.9e-05, kernels: 1.0, download: 3.4e-05}
          upload: "+..+......................................................+."
          kernels: "############################################################"
          download: "..+......................................................+.+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", text: "The calls alone take 171 us of a request's 1.1 ms."}
        - {id: "no-overlap", text: "Overlapping (in_flight=4) would be about as fast."}
        - {id: "zero-copy", text: "Transfers take 0% of the time."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "cold-start", text: "A start with an empty cache takes only 1.01 s."}
