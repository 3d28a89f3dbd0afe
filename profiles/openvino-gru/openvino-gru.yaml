# OpenVINO's own benchmark_app on a GRU, over batch, requests and streams. First:
#   pip install openvino && python3 make_model.py
command:
  # -hint none lets -nstreams act.
  run: >-
    benchmark_app -m gru.xml -d CPU -b {batch} -nireq {in_flight} -nstreams {streams}
    -hint none -t 1
  files: [make_model.py]  # stands for the model, which is not committed
  metrics:
    throughput: {regex: 'Throughput:\s+([\d.]+) FPS'}
    latency_p50: {regex: 'Median:\s+([\d.]+) (ms|us)'}
parameters: {streams: [1, 2, 4]}
where: [streams <= in_flight]
sweep: {batch: [1, 4, 16, 64], in_flight: [1, 2, 4], affinity: inherit}
baseline: {batch: 1, in_flight: 1, streams: 1}
