# One block of MobileNetV1 at a quarter of its width: a 3x3 depthwise convolution, then a 1x1
# convolution as a matrix product. An item is one image's 14x14x128 activations.
opencl:
  source: mobilenet.cl
  defines: {SIDE: side, QUADS: quads, ROWS: rows}
constants:
  side: 14
  pixels: side * side
  channels: 128
  quads: channels / 4     # a thread works on four channels at once
parameters:
  rows: [1, 2, 4, 7]      # pixels that one thread of the matrix product computes
where: [pixels % (7 * rows) == 0]
buffers:
  image:       {role: input, type: float4, per_item: pixels * quads, init: {random: [0, 2]}}
  window:      {role: constant, type: float4, count: 9 * quads, init: {random: [-0.4, 0.5]}}
  window_bias: {role: constant, type: float4, count: quads, init: {random: [-0.1, 0.1]}}
  matrix:      {role: constant, type: float4, count: channels * quads, init: {random: [-0.15, 0.16]}}
  matrix_bias: {role: constant, type: float4, count: quads, init: {random: [-0.1, 0.1]}}
  filtered:    {role: scratch, type: float4, per_item: pixels * quads}
  features:    {role: output, type: float4, per_item: pixels * quads}
steps:
  - kernel: depthwise
    args: [image, window, window_bias, filtered]
    global: [quads, batch * pixels]
    local: [quads, 7]
  - kernel: pointwise
    args: [filtered, matrix, matrix_bias, features]
    global: [quads, batch * pixels / rows]
    local: [quads, 7]
