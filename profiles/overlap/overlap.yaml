# "Copies on the second stream start late, and never overlap the kernels." The program has two
# streams and two requests in flight, but copies from memory that came from malloc.
cuda: {source: overlap.cu}
constants: {values: 1024 * 1024}
buffers:
  before: {role: input, type: float, per_item: values}
  after:  {role: output, type: float, per_item: values}
steps:
  - {kernel: relax, args: [before, after, 2048], global: batch * values}
host: {touch: sample}
sweep:
  batch: 1
  in_flight: [1, 2, 4]
  queues: [1, 2, 4]
  affinity: inherit
  transfer: [pageable, pinned]
  transfer_out: same
  wait: block
  host_threads: 1
baseline: {in_flight: 2, queues: 2, transfer: pageable}
budget: 10s
