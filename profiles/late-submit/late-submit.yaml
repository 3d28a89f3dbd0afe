# "The device starts only when the host waits for it." The program submits a request, does 2 ms of
# its own work and then waits, with no flush in between. A driver that submits at once shows no
# fault; docs/findings.md says how to make any driver hold its work back.
opencl: {source: ../mapped-buffers/relax.cl}
constants: {values: 16384}
buffers:
  before: {role: input, type: float, per_item: values}
  after:  {role: output, type: float, per_item: values}
steps:
  - {kernel: relax, args: [before, after, 128], global: batch * values}
host: {work: 2ms}
sweep:
  batch: 1
  in_flight: 1
  queues: 1
  affinity: inherit
  transfer: pinned
  transfer_out: same
  wait: block
  flush: [each, late]
  host_threads: 1
baseline: {flush: late}
budget: 10s
