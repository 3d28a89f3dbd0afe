# A PyTorch GRU over CPU and GPU, batch and affinity. It needs `pip install torch`.
command:
  run: python3 gru.py --device {device} --batch {batch}
  env: {OMP_NUM_THREADS: "{cores}"}  # one thread for each core that `affinity` leaves it
  files: [gru.py]
  metrics:
    throughput: {json: sequences_per_second}
    latency_p50: {json: median_seconds, unit: s}
sweep: {device: [cpu, cuda], batch: [1, 16, 256], affinity: [inherit, one_core]}
baseline: {device: cpu, batch: 1, affinity: inherit}
