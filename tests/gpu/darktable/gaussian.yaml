# darktable's recursive Gaussian blur, with its kernels as packaged. Run ./fetch first.
# It filters the columns, transposes, and does both again.
opencl: {source: package/gaussian.cl}
constants:
  width: 400
  height: 300
  # Deriche's smoothing filter, for a standard deviation of 4 pixels.
  alpha: 1.695 / 4
  decay: exp(-alpha)
  b1: -2 * decay
  b2: decay * decay
  a0: (1 - decay) * (1 - decay) / (1 + 2 * alpha * decay - b2)
  a1: a0 * (alpha - 1) * decay
  a2: a0 * (alpha + 1) * decay
  a3: -a0 * b2
  before: (a0 + a1) / (1 + b1 + b2)
  after: (a2 + a3) / (1 + b1 + b2)
parameters:
  columns: [64, 16, 32, 128, 256]   # a work-group of the filter
  tile: [8, 4, 16]                  # the side of a work-group of the transpose
buffers:
  picture:  {role: input, type: float4, count: width * height, init: {random: [0, 100]}}
  filtered: {role: scratch, type: float4, count: width * height}
  turned:   {role: scratch, type: float4, count: width * height}
  blurred:  {role: output, type: float4, count: width * height}
steps:
  # Both kernels check their bounds, so they may overhang.
  - kernel: gaussian_column_4c
    args: [picture, filtered, width, height, a0, a1, a2, a3, b1, b2, before, after,
           {float4: [100, 128, 128, 100]}, {float4: [0, -128, -128, 0]}]
    global: round_up(width, columns)
    local: columns
  - kernel: gaussian_transpose_4c
    args: [filtered, turned, width, height, tile, {local: 16 * tile * (tile + 1)}]
    global: ["round_up(width, tile)", "round_up(height, tile)"]
    local: [tile, tile]
  - kernel: gaussian_column_4c
    args: [turned, filtered, height, width, a0, a1, a2, a3, b1, b2, before, after,
           {float4: [100, 128, 128, 100]}, {float4: [0, -128, -128, 0]}]
    global: round_up(height, columns)
    local: columns
  - kernel: gaussian_transpose_4c
    args: [filtered, blurred, height, width, tile, {local: 16 * tile * (tile + 1)}]
    global: ["round_up(height, tile)", "round_up(width, tile)"]
    local: [tile, tile]
