#!/usr/bin/env python3
"""Times a GRU's inference from host memory to host memory, and prints the figures as JSON."""

import argparse
import json
import statistics
import time
from typing import Callable

import torch

STEPS = 64
FEATURES = 128
HIDDEN = 256
WARM_UP_REQUESTS = 3


def make_request(device: torch.device, batch: int) -> Callable[[], torch.Tensor]:
    torch.manual_seed(0)
    model = torch.nn.GRU(FEATURES, HIDDEN, batch_first=True).to(device).eval()
    frames = torch.rand(batch, STEPS, FEATURES)

    def request() -> torch.Tensor:
        _, state = model(frames.to(device))
        return state.cpu()  # waits for the device

    return request


def time_requests(request: Callable[[], torch.Tensor], seconds: float) -> list[float]:
    for _ in range(WARM_UP_REQUESTS):
        request()
    latencies: list[float] = []
    began = last = time.perf_counter()
    while last - began < seconds:
        request()
        now = time.perf_counter()
        latencies.append(now - last)
        last = now
    return latencies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--batch", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=0.5)
    options = parser.parse_args()

    request = make_request(torch.device(options.device), options.batch)
    with torch.inference_mode():
        latencies = time_requests(request, options.seconds)
    figures = {
        "sequences_per_second": options.batch * len(latencies) / sum(latencies),
        "median_seconds": statistics.median(latencies),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
