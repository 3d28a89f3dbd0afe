# A short low-pass filter on a stream of samples. An item is one block, led by the end of the block
# before. There is so little to compute for each byte that the link to a GPU sets the pace.
opencl:
  source: filter.cl
  defines: {TAPS: taps}
constants:
  samples: 4096
  taps: 9
buffers:
  signal:   {role: input, type: float, per_item: samples + taps - 1}
  response: {role: constant, type: float, count: taps, init: {expr: "min(i + 1, taps - i) / 25.0"}}
  smooth:   {role: output, type: float, per_item: samples}
steps:
  - kernel: fir
    args: [signal, response, smooth]
    global: [samples, batch]
    local: [256, 1]
host: {touch: sample}     # a capture card fills the blocks, and another part of the program reads them
