gputune_profile: 1
workload: {name: "openvino-gru", file: "openvino-gru.yaml"}
machines:
  - id: "xeon"
    match: {cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "337b3fb1f70d808c"
    programs: {benchmark_app: "660717250a5c738a"}
    goal: {maximize: "throughput"}
    settings: {batch: 64, in_flight: 2, affinity: "inherit", streams: 2}
    command: "benchmark_app -m gru.xml -d CPU -b 64 -nireq 2 -nstreams 2 -hint none -t 1"
    exec: {run: ["benchmark_app", "-m", "gru.xml", "-d", "CPU", "-b", "64", "-nireq", "2", "-nstreams", "2", "-hint", "none", "-t", "1"]}
    result: {throughput: 5700, throughput_ci: [5580, 5820], latency_p50_us: 21600, host_cores: 1.8, speedup: 14.7, speedup_ci: [12.4, 17.3], verified: false, unverified_reason: "only a command's figures are read", confirmed: true}
    baseline:
      assumed: false
      settings: {batch: 1, in_flight: 1, affinity: "inherit", streams: 1}
      result: {throughput: 388, throughput_ci: [368, 409], latency_p50_us: 2210, host_cores: 1.8, verified: false, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 10 times slower and 4 is 2.9 times slower. batch=16 is undecided (75% of this setting's figure)."
        relative: {"1": 0.098, "4": 0.34, "16": 0.75, "64": 1.0}
      in_flight:
        why: "in_flight=1 (with streams=1) and 4 are undecided (93% to 104% of this setting's figure)."
        relative: {"1": 0.93, "2": 1.0, "4": 1.04}
      streams:
        why: "streams=1 and 4 (with in_flight=4) are undecided (80% to 107% of this setting's figure)."
        relative: {"1": 0.8, "2": 1.0, "4": 1.07}
    advice:
      - {id: "launch-bound", severity: "high", summary: "Part of a request's time doesn't depend on its size.", evidence: "A request of 1 takes 2.6 ms, and one of 64 takes 15 ms.", cause: "Each request has a fixed cost. From outside the program, launches can't be told from the rest of it.", action: "Put at least 64 items in a request. That is {batch} in the command.", gain: 11.4, to: {batch: 64}}
    evidence:
      engine: "command"
      trade_offs:
        - {changes: {}, result: {throughput: 5700, latency_p50_us: 21600}}
        - {changes: {in_flight: 1, streams: 1}, result: {throughput: 3950, latency_p50_us: 14000}}
        - {changes: {batch: 1, in_flight: 1, streams: 1}, result: {throughput: 384, latency_p50_us: 2300}}
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
      unmeasured:
        - {id: "cold-start", text: "Emptying the drivers' caches changes little, but the program may keep a cache of its own."}
