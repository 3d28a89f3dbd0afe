# The pipeline of the program in this folder, which reads the profile through libgputune.
opencl: {source: embedded.cl}
parameters: {group: [0, 256]}    # the work-group size; 0 lets the driver choose
buffers:
  samples: {role: input, type: float, per_item: 1024}
  faded:   {role: output, type: float, per_item: 1024}
steps:
  - {kernel: fade, args: [samples, faded, 8], global: batch * 1024, local: group}
host: {touch: sample}
# The program has one thread, and moves data the same way in both directions.
sweep: {host_threads: 1, transfer_out: same}
