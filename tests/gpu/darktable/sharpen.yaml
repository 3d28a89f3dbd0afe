# darktable's unsharp mask, with its kernels as packaged. Run ./fetch first.
opencl: {source: package/sharpen.cl}
constants:
  width: 400
  height: 300
  radius: 8
  sigma: 3.2
  line_bytes: 4 * (block + 2 * radius)   # a work-group's pixels, and a wing on each side
parameters: {block: [64, 16, 32, 128, 256]}
buffers:
  picture:
    role: input
    type: float
    image: {width: width, height: height, channels: 4}
    init: {random: [0, 100]}
  weights:
    role: constant
    type: float
    count: 2 * radius + 1
    init: {expr: "exp(-pow(i - radius, 2.0) / (2 * sigma * sigma)) / (2.4875 * sigma)"}
  across:  {role: scratch, type: float, image: {width: width, height: height, channels: 4}}
  blurred: {role: scratch, type: float, image: {width: width, height: height, channels: 4}}
  sharp:   {role: output, type: float, image: {width: width, height: height, channels: 4}}
steps:
  # The blurs read through a clamping sampler and check bounds before writing, so they may overhang.
  - kernel: sharpen_hblur
    args: [picture, across, weights, radius, width, height, block, {local: line_bytes}]
    global: ["round_up(width, block)", height]
    local: [block, 1]
  - kernel: sharpen_vblur
    args: [across, blurred, weights, radius, width, height, block, {local: line_bytes}]
    global: [width, "round_up(height, block)"]
    local: [1, block]
  - kernel: sharpen_mix
    args: [picture, blurred, sharp, width, height, 0.5, 0.5]
    global: [width, height]
