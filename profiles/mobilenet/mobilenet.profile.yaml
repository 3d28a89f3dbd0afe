gputune_profile: 1
workload: {name: "mobilenet", file: "mobilenet.yaml"}
machines:
  - id: "epyc"
    match: {device: "pthread-haswell-AMD EPYC", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "AMD EPYC"}
    workload_digest: "0b92456444b5d75e"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-haswell-AMD EPYC", batch: 64, in_flight: 4, queues: 1, affinity: "inherit", transfer: "host_ptr", transfer_out: "zero_copy", wait: "sleep", flush: "late", host_threads: 1, rows: 7}
    result: {throughput: 6080, throughput_ci: [5960, 6200], latency_p50_us: 42200, latency_p99_requests: 48, host_cores: 1.99, device_memory_bytes: 51451392, speedup: 3.41, speedup_ci: [3.31, 3.51], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-haswell-AMD EPYC", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, rows: 1}
      result: {throughput: 1780, throughput_ci: [1750, 1820], latency_p50_us: 561, latency_p99_us: 602, host_cores: 1.92, device_memory_bytes: 372224, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 22% slower, 4 is 12% slower and 16 is 6% slower: fewer items share each request's fixed cost; batch=128 is 3% slower. batch=32 is 4% faster (unconfirmed); batch=256 makes no difference."
        relative: {"1": 0.78, "4": 0.88, "16": 0.94, "32": 1.04, "64": 1.0, "128": 0.97, "256": 0.99}
      in_flight:
        why: "in_flight=1 is 13% slower: with 1 in flight, the device idles between requests. in_flight=2 and 8 make no difference."
        relative: {"1": 0.87, "2": 1.0, "4": 1.0, "8": 1.01}
      queues:
        why: "queues=8 (with in_flight=8) is 10% slower. queues=2 is 3% faster and 4 is 3% faster (unconfirmed)."
        relative: {"1": 1.0, "2": 1.03, "4": 1.03, "8": 0.9}
      affinity:
        why: "affinity=one_core is 2.1 times slower."
        relative: {inherit: 1.0, one_core: 0.47}
      transfer:
        why: "transfer=pageable is 5% slower and pinned is 12% slower. transfer=mapped and zero_copy (with transfer_out=same) make no difference."
        relative: {pageable: 0.95, pinned: 0.88, mapped: 0.99, host_ptr: 1.0, zero_copy: 0.99}
      transfer_out:
        why: "transfer_out=pageable is 5% slower and pinned is 3% slower. transfer_out=same and mapped make no difference."
        relative: {same: 0.99, pageable: 0.95, pinned: 0.97, mapped: 1.0, zero_copy: 1.0}
      wait:
        why: "wait=poll is 43% slower. wait=block is 9% faster (unconfirmed)."
        relative: {block: 1.09, poll: 0.57, sleep: 1.0}
      flush:
        why: "flush=each makes no difference."
        relative: {each: 1.01, late: 1.0}
      host_threads:
        why: "host_threads=2 makes no difference."
        relative: {"1": 1.0, "2": 0.98}
      rows:
        why: "rows=1 is 3.3 times slower, 2 is 2.2 times slower and 4 is 19% slower."
        relative: {"1": 0.31, "2": 0.46, "4": 0.81, "7": 1.0}
    advice:
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 5% more. The next limit (the host's own work) allows 18 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.95
      ceilings: {host: 107000, launches: 3070000, kernels: 6390}
      timelines:
        baseline:
          requests: 4
          time_us: 2270
          busy: {upload: 0.008, kernels: 0.9, download: 0.007}
          upload: "++..............+..............+..............+............."
          kernels: ".##############.##############++#############++#############"
          download: "...............+..............+..............+.............+"
        winner:
          requests: 2
          time_us: 21000
          busy: {upload: 5.0e-05, kernels: 1.0, download: 4.3e-05}
          upload: "+............................+.............................."
          kernels: "############################################################"
          download: ".............................+.............................+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "launch-bound", text: "The calls alone take 24.1 us of a request's 556 us."}
        - {id: "no-overlap", text: "Overlapping (in_flight=4) would be about as fast."}
        - {id: "zero-copy", text: "Transfers take 2% of the time."}
        - {id: "hidden-copy", text: "Mapping 6.12 MiB takes 1.07 us, too little for a copy."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "cold-start", text: "A start with an empty cache takes only 1.02 s."}
