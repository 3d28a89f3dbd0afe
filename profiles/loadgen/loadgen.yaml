# The pipeline of server.c in this folder, which MLPerf's LoadGen drives through drive.py.
opencl: {source: loadgen.cl}
parameters: {passes: [400000]}    # the model's cost, for a large GPU; 200 suits a CPU
buffers:
  queries: {role: input, type: uint, per_item: 256, init: {random: [0, 1000000]}}
  answers: {role: output, type: uint, per_item: 256}
steps:
  - {kernel: answer, args: [queries, answers, passes], global: batch * 256, local: 64}
load: {arrivals: poisson, rate: max}
goal: {limits: {latency_p99: 20ms}}
# What the server can do. Its small batches keep the rate within reach of Python.
sweep:
  batch: [1, 2, 4, 8, 16]
  in_flight: [1, 2]
  queues: [1, 2]
  affinity: inherit
  transfer: [pageable, pinned]
  transfer_out: same
  wait: [block, poll]
  flush: each
  host_threads: 1
