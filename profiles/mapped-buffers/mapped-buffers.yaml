# "I map my buffers, so nothing is copied." Is that so, and from what size is copying faster than
# working on host memory? An item is 4 KiB each way.
opencl: {source: relax.cl}
buffers:
  before: {role: input, type: float, per_item: 1024}
  after:  {role: output, type: float, per_item: 1024}
steps:
  - {kernel: relax, args: [before, after, 8], global: batch * 1024}
host: {touch: sample}
sweep:
  device: gpu
  batch: [1, 16, 64, 256, 1024]
  in_flight: 2
  queues: 2
  affinity: inherit
  transfer: [pinned, mapped, zero_copy]
  transfer_out: same
  wait: block
  flush: each
  host_threads: 1
baseline: {batch: 16, transfer: mapped}
budget: 10s
