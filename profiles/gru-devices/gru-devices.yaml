# "The GRU is slower on the GPU than on the CPU." One sequence keeps one thread busy, and a GPU's
# threads are slow one by one. It takes a machine with both devices; the baseline is on the GPU.
opencl:
  source: gru-devices.cl
  defines: {FRAMES: frames, FEATURES: features, UNITS: units}
constants: {frames: 16, features: 32, units: 64}
buffers:
  sequences: {role: input, type: float, per_item: frames * features}
  weights:
    role: constant
    type: float
    count: 3 * (features + units + 1) * units
    init: {random: [-0.125, 0.125]}
  last_states: {role: output, type: float, per_item: units}
steps:
  - kernel: gru
    args: [sequences, weights, last_states]
    global: batch
    local: ceil_div(batch, 32)   # many groups, since a CPU gives each group to one core
sweep:
  batch: [1, 8, 64, 256, 1024]
  in_flight: 1
  queues: 1
  affinity: inherit
  transfer: pinned
  transfer_out: same
  wait: block
  flush: each
  host_threads: 1
baseline: {batch: 1}
budget: 10s
