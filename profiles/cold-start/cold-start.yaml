# A program that is slow to start after an install or a driver update: its kernels run in
# milliseconds at most, and take seconds to compile. An item is one small image.
opencl:
  source: cold-start.cl
  defines: {WIDTH: width}
constants: {width: 32}
buffers:
  noisy: {role: input, type: float, per_item: width * width, init: {random: [0, 1]}}
  half:  {role: scratch, type: float, per_item: width * width}
  clean: {role: output, type: float, per_item: width * width}
steps:
  - {kernel: bilateral, args: [noisy, clean], global: [width, width, batch], local: [8, 8, 1]}
  - {kernel: flatten, args: [clean, half], global: [width, width, batch], local: [8, 8, 1]}
  - {kernel: soften, args: [half, clean], global: [width, width, batch], local: [8, 8, 1]}
sweep:
  batch: 1
  in_flight: [1, 2]
  queues: 1
  affinity: inherit
  transfer: pinned
  transfer_out: same
  wait: block
  flush: each
  host_threads: 1
baseline: {in_flight: 2}
budget: 15s
