# llama.cpp's server on a small language model, under ApacheBench. An item is a completion of 8
# tokens. The server is started once for each setting of slots and threads. First:
#   micromamba install -c conda-forge llama.cpp && apt-get install apache2-utils
#   pip install gguf huggingface_hub safetensors && python3 make_model.py
command:
  server:
    run: >-
      llama-server --model model.gguf --host 127.0.0.1 --port {port} --ctx-size 2048
      --parallel {slots} --threads {threads}
    ready: {http: /health}
  run: ab -l -n 8 -c {clients} -p request.json -T application/json http://127.0.0.1:{port}/completion
  files: [make_model.py, request.json]  # the first stands for the model, which is not committed
  metrics:
    throughput: {regex: 'Requests per second:\s+([\d.]+)'}
    latency_p50: {regex: '^\s*50%\s+(\d+)', unit: ms}
  outputs:
    - {regex: '^(?:Complete|Failed) requests:.*|^Non-2xx.*'}  # an error is quick, and mustn't win
parameters: {slots: [1, 4, 8], threads: [1, 2], clients: [8, 2]}
sweep: {affinity: inherit}
