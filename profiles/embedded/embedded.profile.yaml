gputune_profile: 1
workload: {name: "embedded", file: "embedded.yaml"}
machines:
  - id: "nvidia-h100-80gb-hbm3+xeon"
    match: {device: "NVIDIA H100 80GB HBM3", platform: "NVIDIA CUDA", driver: "580.178.04", cpu: "Intel(R) Xeon(R) Processor"}
    workload_digest: "ced64843a49cec27"
    goal: {maximize: "throughput"}
    settings: {device: "NVIDIA H100 80GB HBM3", batch: 2048, in_flight: 1, queues: 1, affinity: "inherit", transfer: "zero_copy", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
    result: {throughput: 7570000, throughput_ci: [7360000, 7780000], latency_p50_us: 268, latency_p99_us: 301, host_cores: 1.0, device_memory_bytes: 0, speedup: 213, speedup_ci: [200, 227], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "NVIDIA H100 80GB HBM3", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
      result: {throughput: 35600, throughput_ci: [34800, 36400], latency_p50_us: 27.0, latency_p99_us: 42.2, host_cores: 1.0, device_memory_bytes: 8192, verified: true, confirmed: true}
    explanations:
      device:
        why: "device=\"cpu-skylake-avx512-Intel(R) Xeon(R) Processor\" (with in_flight=8 queues=8 group=256) is 3.9 times slower."
        relative: {"NVIDIA H100 80GB HBM3": 1.0, "cpu-skylake-avx512-Intel(R) Xeon(R) Processor": 0.26}
      batch:
        why: "batch=1 is 140 times slower, 128 is 2.2 times slower and 1024 is 10% slower: fewer items share each request's fixed cost. batch=512, 4096 and 8192 are undecided (75% to 96% of this setting's figure)."
        relative: {"1": 0.0071, "128": 0.46, "512": 0.75, "1024": 0.9, "2048": 1.0, "4096": 0.96, "8192": 0.95}
      in_flight:
        why: "in_flight=2, 4 and 8 are undecided (93% to 99% of this setting's figure)."
        relative: {"1": 1.0, "2": 0.99, "4": 0.95, "8": 0.93}
      queues:
        why: "queues=2 (with in_flight=2), 4 (with in_flight=4) and 8 (with in_flight=8) are undecided (99% to 106% of this setting's figure)."
        relative: {"1": 1.0, "2": 1.06, "4": 1.0, "8": 0.99}
      affinity:
        why: "affinity=one_core is undecided (105% of this setting's figure)."
        relative: {inherit: 1.0, one_core: 1.05}
      transfer:
        why: "transfer=pageable, pinned, mapped and host_ptr are 34% to 10 times slower (most at pageable)."
        relative: {pageable: 0.097, pinned: 0.66, mapped: 0.64, host_ptr: 0.64, zero_copy: 1.0}
      wait:
        why: "wait=poll and sleep are undecided (79% to 100% of this setting's figure)."
        relative: {block: 1.0, poll: 1.0, sleep: 0.79}
      flush:
        why: "flush=late is undecided (102% of this setting's figure)."
        relative: {each: 1.0, late: 1.02}
      group:
        why: "group=256 is undecided (104% of this setting's figure)."
        relative: {"0": 1.0, "256": 1.04}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 26.6 us, which is 94% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 19.4, to: {batch: 64}}
      - {id: "pageable-copies", severity: "medium", summary: "Copies go through pageable memory.", evidence: "A request moves 8 KiB in all: 291 MB/s end to end, against 457 MB/s in pinned memory.", cause: "The device can't reach pageable memory, so the driver has to pin it or copy it once more, each time.", action: "Copy through pinned memory. Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.", gain: 1.57, to: {transfer: "pinned"}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner seems to be the link.", evidence: "The winner gave 7% more than that part did alone, so one of the two timings is off, and the headroom is not known. The next limit (the calls) allows 18 times as much, which only a change to the program can win.", action: "Move fewer bytes. Use narrower types, or keep data on the device from one request to the next."}
    evidence:
      engine: "opencl"
      bottleneck: "link"
      share: 1.07
      ceilings: {host: 18800000000, launches: 133000000, link: 7050000, kernels: 193000000}
      link_bytes_per_second: {up: 42900000000, down: 49800000000, both: 28900000000}
      trade_offs:
        - {changes: {}, result: {throughput: 7570000, latency_p50_us: 268, device_memory_bytes: 0}}
        - {changes: {batch: 1024}, result: {throughput: 7180000, latency_p50_us: 140, device_memory_bytes: 0}}
        - {changes: {batch: 1, transfer: "pinned"}, result: {throughput: 55500, latency_p50_us: 17.5, device_memory_bytes: 8192}}
      timelines:
        baseline:
          requests: 4
          time_us: 208
          busy: {upload: 0.017, kernels: 0.11, download: 0.028}
          upload: "......+..............+..............+..............+........"
          kernels: "..........+#+............###............+#+............+#+.."
          download: "..............+..............++.............++.............+"
        winner:
          requests: 4
          time_us: 1140
          busy: {upload: 0.0, kernels: 0.92, download: 0.0}
          upload: "............................................................"
          kernels: ".##############+##############.##############+##############"
          download: "............................................................"
      fine:
        - {id: "cpu-starved", text: "The process may use 16 of the machine's 16 cores."}
        - {id: "devices-disagree", text: "No device's results were found to differ from the baseline's."}
        - {id: "device-choice", of: "baseline", text: "The baseline is on the right device. At the baseline's setting: 35,600 items/s on the GPU, 5,500 items/s on the CPU. Each at the best setting tried: 7,570,000 items/s on the GPU, 1,990,000 items/s on the CPU."}
        - {id: "zero-copy", of: "baseline", text: "In short trials at 8 KiB a request, against pinned copies, host memory is not clearly slower for inputs and for outputs, not clearly faster for both. For inputs and outputs, it doesn't lose at the larger sizes tried."}
        - {id: "busy-wait", of: "baseline", text: "Sleeping while waiting would be 3.7 times slower, on 0.59 cores instead of 1.00."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "throttled", of: "winner", text: "NVIDIA H100 80GB HBM3 was not throttled in a short trial."}
        - {id: "slow-link", of: "winner", text: "The link to NVIDIA H100 80GB HBM3 runs at its full PCIe 5 x16."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 386 ms."}
  - id: "xeon"
    match: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", platform: "Portable Computing Language", driver: "3.1+debian", cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"}
    workload_digest: "ced64843a49cec27"
    goal: {maximize: "throughput"}
    settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 8192, in_flight: 1, queues: 1, affinity: "inherit", transfer: "host_ptr", transfer_out: "same", wait: "block", flush: "late", host_threads: 1, group: 0}
    result: {throughput: 448000, throughput_ci: [435000, 461000], latency_p50_us: 18000, latency_p99_requests: 42, host_cores: 1.99, device_memory_bytes: 67108864, speedup: 18.1, speedup_ci: [16.1, 20.4], verified: true, confirmed: true}
    baseline:
      assumed: true
      settings: {device: "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", batch: 1, in_flight: 1, queues: 1, affinity: "inherit", transfer: "pageable", transfer_out: "same", wait: "block", flush: "each", host_threads: 1, group: 0}
      result: {throughput: 24700, throughput_ci: [23700, 25600], latency_p50_us: 42.8, latency_p99_us: 58.6, host_cores: 1.3, device_memory_bytes: 8192, verified: true, confirmed: true}
    explanations:
      batch:
        why: "batch=1 is 17 times slower: fewer items share each request's fixed cost. batch=512, 2048 and 4096 are undecided (93% to 100% of this setting's figure)."
        relative: {"1": 0.057, "512": 0.93, "2048": 1.0, "4096": 0.95, "8192": 1.0}
      in_flight:
        why: "in_flight=2 and 4 are undecided (87% to 104% of this setting's figure); in_flight=8 was not measured in time."
        relative: {"1": 1.0, "2": 1.04, "4": 0.87}
      queues:
        why: "queues=2 (with in_flight=2), 4 (with in_flight=4) and 8 (with in_flight=8) are undecided (98% to 103% of this setting's figure)."
        relative: {"1": 1.0, "2": 1.03, "4": 0.98, "8": 1.0}
      affinity:
        why: "affinity=one_core is 46% slower."
        relative: {inherit: 1.0, one_core: 0.54}
      transfer:
        why: "transfer=pageable is 37% slower. transfer=pinned, mapped and zero_copy are undecided (69% to 104% of this setting's figure)."
        relative: {pageable: 0.63, pinned: 0.69, mapped: 1.04, host_ptr: 1.0, zero_copy: 1.01}
      wait:
        why: "wait=poll is 49% slower. wait=sleep is undecided (84% of this setting's figure)."
        relative: {block: 1.0, poll: 0.51, sleep: 0.84}
      flush:
        why: "flush=each is undecided (93% of this setting's figure)."
        relative: {each: 0.93, late: 1.0}
      group:
        why: "group=256 is undecided (91% of this setting's figure)."
        relative: {"0": 1.0, "256": 0.91}
    advice:
      - {id: "launch-bound", severity: "medium", summary: "Requests are too small for the calls that they take.", evidence: "A request has 1 launch. With empty kernels and no data it still takes 28.5 us, which is 70% of its time.", cause: "A call costs the same however few items it carries.", action: "Put at least 64 items in a request. Give each clEnqueueNDRangeKernel all of them.", gain: 13.3, to: {batch: 64}}
      - {id: "no-overlap", severity: "medium", summary: "The device waits for the host between requests.", evidence: "Uploads, kernels and downloads overlap for 0% of the time, and the device idles for 81%; after the change, 0% and 51%.", cause: "With one request in flight, nothing else is there to be worked on.", action: "Keep 4 requests in flight. Give each request its own buffers, enqueue with CL_FALSE for blocking, and call clWaitForEvents on the oldest one only.", gain: 2.81, to: {in_flight: 4}}
      - {id: "bottleneck", severity: "info", summary: "What limits the winner is the kernels.", evidence: "With everything else hidden behind it, the winner would give 5% more. The next limit (the calls) allows 730 times as much, which only a change to the program can win.", action: "Work on the kernels. Sweep their tile and work-group sizes as `parameters`, or take them to the vendor's kernel profiler."}
    evidence:
      engine: "opencl"
      bottleneck: "kernels"
      share: 0.96
      ceilings: {host: 107000000000, launches: 328000000, kernels: 469000}
      trade_offs:
        - {changes: {}, result: {throughput: 448000, latency_p50_us: 18000, device_memory_bytes: 67108864}}
        - {changes: {batch: 2048}, result: {throughput: 467000, latency_p50_us: 4360, device_memory_bytes: 16777216}}
        - {changes: {batch: 1, in_flight: 2, queues: 2, transfer: "zero_copy", flush: "each"}, result: {throughput: 48900, latency_p50_us: 39.2, device_memory_bytes: 0}}
        - {changes: {batch: 1}, result: {throughput: 26700, latency_p50_us: 36.1, device_memory_bytes: 8192}}
      timelines:
        baseline:
          requests: 4
          time_us: 168
          busy: {upload: 0.012, kernels: 0.17, download: 0.0098}
          upload: "......+...........+................+...............+........"
          kernels: "...........+#+..........###+............+##.............+#+."
          download: "..............+.............+..............++..............+"
        winner:
          requests: 2
          time_us: 36000
          busy: {upload: 1.9e-05, kernels: 1.0, download: 3.8e-05}
          upload: "+.............................+............................."
          kernels: "############################################################"
          download: "..............................+............................+"
      fine:
        - {id: "cpu-starved", text: "The process may use 2 of the machine's 2 cores."}
        - {id: "zero-copy", of: "baseline", text: "Transfers take 2% of the time."}
        - {id: "hidden-copy", of: "winner", text: "Mapping 32 MiB takes 1.17 us, too little for a copy."}
        - {id: "noisy-machine", of: "winner", text: "Other programs took little of the host."}
        - {id: "cold-start", of: "baseline", text: "A start with an empty cache takes only 770 ms."}
