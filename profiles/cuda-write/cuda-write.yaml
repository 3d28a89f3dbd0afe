# Is writing straight to host memory as fast as writing to the device and copying?
# The kernel only writes: 4 MiB a frame. A request is timed from its launch until the host has the
# frames, so the kernel's time counts on both sides.
cuda: {source: cuda-write.cu}
constants: {width: 512, height: 512}
buffers:
  frames:
    role: output
    type: float4
    per_item: width * height
    verify: {across_batches: false}   # a frame's phase is its place in the batch
steps:
  - {kernel: draw, args: [frames, width, height], global: [width, height, batch], local: [256, 1, 1]}
host: {touch: sample}
sweep:
  transfer: [pageable, pinned, zero_copy]
  transfer_out: same
  batch: [1, 4]
  in_flight: [1, 2, 4]
  queues: [1, 2]
  affinity: inherit
  wait: block
  flush: each
  host_threads: 1
baseline: {transfer: pinned}
budget: 10s
