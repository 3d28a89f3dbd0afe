# A program that polls for its results, pinned to one core. The polling thread then keeps that
# core from the driver's threads, which it is waiting for. To see it, run:
#
#     taskset -c 0 gputune run one-core.yaml
opencl: {source: one-core.cl}
constants: {samples: 65536}
buffers:
  in:  {role: input, type: float, per_item: samples}
  out: {role: output, type: float, per_item: samples}
steps:
  - {kernel: scale, args: [in, out, 0.5], global: batch * samples, local: 256}
sweep:
  batch: 1
  in_flight: 1
  queues: 1
  affinity: inherit
  transfer: [pageable, pinned]
  transfer_out: same
  wait: [block, poll]
  flush: each
  host_threads: 1
baseline: {transfer: pageable, wait: poll}
budget: 15s
