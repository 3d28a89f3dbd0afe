gputune_profile: 1
workload: {name: "openvino-gru", file: "openvino-gru.yaml"}
machines:
  - id: "epyc"
    match: {cpu: "AMD EPYC"}
    workload_digest: "337b3fb1f70d808c"
    goal: {maximize: "throughput"}
    settings: {batch: 64, in_flight: 4, affinity: "inherit", streams: 4}
    command: "benchmark_app -m gru.xml -d CPU -b 64 -nireq 4 -nstreams 4 -hint none -t 1"
    result: {throughput: 2700, throughput_ci: [2520, 2880], latency_p50_us: 90900, host_cores: 1.71, speedup: 11.6, speedup_ci: [10.1, 13.4], verified: false, unverified_reason: "only a command's figures are read", confirmed: true}
    baseline:
      assumed: false
      settings: {batch: 1, in_flight: 1, affinity: "inherit", streams: 1}
      result: {throughput: 232, throughput_ci: [203, 261], latency_p50_us: 4110, host_cores: 1.74, verified: false, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 5.2 times slower, 4 is 2.4 times slower and 16 is 15% slower."
        relative: {"1": 0.19, "4": 0.42, "16": 0.85, "64": 1.0}
      in_flight:
        why: "in_flight=1 (with streams=1) is 22% slower. in_flight=2 (with streams=2) is within the noise (12%)."
        relative: {"1": 0.78, "2": 0.9, "4": 1.0}
      streams:
        why: "streams=1 is 25% slower. streams=2 is within the noise (12%)."
        relative: {"1": 0.75, "2": 0.96, "4": 1.0}
    advice:
      - {id: "launch-bound", severity: "high", summary: "Much of a request's time doesn't depend on its size.", evidence: "A request of 1 takes 4.29 ms, and one of 64 takes 32.6 ms.", cause: "Each request has a fixed cost. From outside the program, launches can't be told from the rest of it.", action: "Put at least 64 items in a request. That is {batch} in the command.", gain: 8.42, to: {batch: 64}}
    evidence:
      engine: "command"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "cold-start", text: "A run with empty kernel caches takes about as long as any other."}
