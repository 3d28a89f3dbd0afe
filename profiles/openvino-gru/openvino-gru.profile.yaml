gputune_profile: 1
workload: {name: "openvino-gru", file: "openvino-gru.yaml"}
machines:
  - id: "epyc"
    match: {cpu: "AMD EPYC"}
    workload_digest: "337b3fb1f70d808c"
    goal: {maximize: "throughput"}
    settings: {batch: 64, in_flight: 2, affinity: "inherit", streams: 2}
    command: "benchmark_app -m gru.xml -d CPU -b 64 -nireq 2 -nstreams 2 -hint none -t 1"
    result: {throughput: 3250, throughput_ci: [3110, 3390], latency_p50_us: 37700, host_cores: 1.75, speedup: 9.87, speedup_ci: [7.68, 12.7], verified: false, unverified_reason: "only a command's figures are read", confirmed: true}
    baseline:
      assumed: false
      settings: {batch: 1, in_flight: 1, affinity: "inherit", streams: 1}
      result: {throughput: 330, throughput_ci: [248, 411], latency_p50_us: 2790, host_cores: 1.76, verified: false, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 6.6 times slower, 4 is 2.1 times slower and 16 is 18% slower."
        relative: {"1": 0.15, "4": 0.48, "16": 0.82, "64": 1.0}
      in_flight:
        why: "in_flight=1 (with streams=1) is 9% slower. in_flight=4 is within the noise (8%)."
        relative: {"1": 0.91, "2": 1.0, "4": 1.0}
      streams:
        why: "streams=1 is 26% slower. streams=4 (with in_flight=4) is within the noise (8%)."
        relative: {"1": 0.74, "2": 1.0, "4": 1.0}
    advice:
      - {id: "launch-bound", severity: "high", summary: "Much of a request's time doesn't depend on its size.", evidence: "A request of 1 takes 2.99 ms, and one of 64 takes 22.6 ms.", cause: "Each request has a fixed cost. From outside the program, launches can't be told from the rest of it.", action: "Put at least 64 items in a request. Give the program that for {batch}.", gain: 8.46, to: {batch: 64}}
    evidence:
      engine: "command"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "noisy-machine", text: "The host was quiet, and nothing drifted."}
        - {id: "cold-start", text: "A run with empty kernel caches takes about as long as any other."}
