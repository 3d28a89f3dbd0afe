gputune_profile: 1
workload: {name: "llama-server", file: "llama-server.yaml"}
machines:
  - id: "xeon"
    match: {cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "7396ed8ed78a6406"
    programs: {"llama-server": "fb260fd9b28eace2", ab: "b107c010c6a4316e", "libllama-common.so.0": "50ee963ae37c65a3", "libmtmd.so.0": "db135be4b47088e2", "libllama.so.0": "6fb8828aef1a0345", "libggml-base.so.0": "4bf7dec52fd7c973", "libstdc++.so.6": "6f575fad1b121e8a", "libgcc_s.so.1": "700e954fb38e3082", "libssl.so.3": "0811f089de8816b3", "libcrypto.so.3": "b959e40cd0389300", "libggml.so.0": "a2160a615a07bfc9", "libggml-cpu.so.0": "6fa48b45a2595041", "libggml-blas.so.0": "aa5ebe053ad2c1d8", "libggml-vulkan.so.0": "788f9ca69324b8fa", "libgomp.so.1": "8340b5c082aac362", "libmkl_rt.so.3": "2335cd85ff2531e1", "libvulkan.so.1": "44ec250dea074ef6", "libompd.so": "1e3b6f228ad135cb", "libmkl_core.so.3": "f9dafa996a3ab545", "libmkl_intel_thread.so.3": "bd9057f018ff2c32", "libmkl_sequential.so.3": "ab36aa9761fb8dea", "libmkl_gnu_thread.so.3": "cf48d2172c9cf496", "libmkl_tbb_thread.so.3": "76ee85fa85ec0e8a", "libmkl_intel_lp64.so.3": "219ed078c169c405", "libmkl_intel_ilp64.so.3": "1b96a2c5b55bb3ed", "libmkl_gf_lp64.so.3": "b3723fb9b84927e5", "libmkl_gf_ilp64.so.3": "ca734f0009dfa6c1", "libmkl_def.so.3": "98e69da0fde937c9", "libmkl_vml_def.so.3": "e7f48e2aa8941c5a", "libmkl_vml_cmpt.so.3": "5d782a1988869828", "libmkl_mc3.so.3": "9a6202e7f3c700ec", "libmkl_vml_mc3.so.3": "b6164d1e03ce428b", "(others)": "eb293009978a7c7d"}
    goal: {maximize: "throughput"}
    settings: {affinity: "inherit", slots: 8, threads: 2, clients: 8}
    command: "llama-server --model model.gguf --host 127.0.0.1 --port 8080 --ctx-size 2048 --parallel 8 --threads 2  # measured with: ab -l -n 8 -c 8 -p request.json -T application/json http://127.0.0.1:8080/completion"
    exec: {run: ["llama-server", "--model", "model.gguf", "--host", "127.0.0.1", "--port", "8080", "--ctx-size", "2048", "--parallel", "8", "--threads", "2"]}
    result: {throughput: 7.83, throughput_ci: [7.33, 8.35], latency_p50_us: 835000, host_cores: 1.95, speedup: 2.19, speedup_ci: [1.89, 2.54], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {affinity: "inherit", slots: 1, threads: 1, clients: 8}
      result: {throughput: 3.57, throughput_ci: [3.46, 3.68], latency_p50_us: 1120000, host_cores: 1.0, verified: true, confirmed: true}
    explanations:
      slots:
        why: "slots=1 and 4 are undecided (75% to 91% of this setting's figure)."
        relative: {"1": 0.75, "4": 0.91, "8": 1.0}
      threads:
        why: "threads=1 is undecided (72% of this setting's figure)."
        relative: {"1": 0.72, "2": 1.0}
      clients:
        why: "clients=2 is undecided (84% of this setting's figure)."
        relative: {"2": 0.84, "8": 1.0}
    advice:
      - {id: "parameter", severity: "medium", summary: "The parameter threads has a better value.", evidence: "With threads=1 the baseline gives 3.6 items/s, and with threads=2, 6.28 items/s.", action: "Set threads to 2.", gain: 1.67, to: {threads: 2}}
    evidence:
      engine: "command"
      trade_offs:
        - {changes: {}, result: {throughput: 7.83, latency_p50_us: 835000}}
        - {changes: {slots: 4}, result: {throughput: 7.48, latency_p50_us: 527000}}
        - {changes: {slots: 4, clients: 2}, result: {throughput: 7.29, latency_p50_us: 265000}}
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
      unmeasured:
        - {id: "cold-start", text: "A server's start is no part of a trial."}
