# A GRU layer over 32 frames of 32 features. An item is one sequence. Each frame needs the one
# before, so a request is 64 small launches, however many sequences it holds.
opencl:
  source: gru.cl
  defines: {FRAMES: frames, FEATURES: features, UNITS: units}
constants:
  frames: 32
  features: 32
  units: 64
  layer: (features + units + 1) * units     # one gate's weights and biases
buffers:
  sequence: {role: input, type: float, per_item: frames * features}
  weights:  {role: constant, type: float, count: 3 * layer, init: {random: [-0.125, 0.125]}}
  state:    {role: scratch, type: float, per_item: units, init: 0}
  update:   {role: scratch, type: float, per_item: units}
  recalled: {role: scratch, type: float, per_item: units}
  states:   {role: output, type: float, per_item: frames * units}
steps:
  - repeat: frames
    index: frame
    steps:
      - kernel: gates
        args: [sequence, frame, weights, state, update, recalled]
        global: [units, batch]
        local: [units, 1]
      - kernel: advance
        args: [sequence, frame, weights, update, recalled, state, states]
        global: [units, batch]
        local: [units, 1]
