"""Has MLPerf's LoadGen judge server.c in its Server scenario, at a share of the profile's rate.

    pip install mlcommons-loadgen
    gputune run loadgen.yaml
    python3 drive.py loadgen.profile.yaml --share 0.9

It prints LoadGen's verdict as JSON. Build libserver.so first, as server.c says.
"""

import argparse
import ctypes
import json
import sys
import tempfile
import threading
from collections import deque
from pathlib import Path
from typing import Any, Deque, Dict, Sequence

import mlperf_loadgen as loadgen

HERE = Path(__file__).resolve().parent
SAMPLES = 16
WARM_UP_QUERIES = 256


class Server:
    def __init__(self, library: Path, profile: Path) -> None:
        self.calls = ctypes.CDLL(str(library.resolve()))
        self.calls.server_open.restype = ctypes.c_void_p
        self.calls.server_submit.argtypes = [ctypes.c_void_p, ctypes.c_uint32]
        self.calls.server_await.argtypes = [ctypes.c_void_p, ctypes.c_uint64]
        self.calls.server_close.argtypes = [ctypes.c_void_p]
        self.calls.server_await.restype = self.calls.server_close.restype = ctypes.c_uint64
        promise = (ctypes.c_double * 2)()
        source = (HERE / "loadgen.cl").read_bytes()
        self.handle = self.calls.server_open(bytes(profile), source, promise)
        self.rate, self.limit_us = promise
        self.open_ids: Deque[int] = deque()
        self.answered = 0
        for sample in range(WARM_UP_QUERIES):  # the first launches may compile
            self.calls.server_submit(self.handle, sample)
        while self.answered < WARM_UP_QUERIES:
            self.answered = self.calls.server_await(self.handle, self.answered)
        self.reporter = threading.Thread(target=self.report_answers)
        self.reporter.start()

    def issue(self, queries: Sequence[Any]) -> None:
        for query in queries:
            self.open_ids.append(query.id)
            self.calls.server_submit(self.handle, query.index)

    def report_answers(self) -> None:
        while (answered := self.calls.server_await(self.handle, self.answered)) > self.answered:
            ids = [self.open_ids.popleft() for _ in range(answered - self.answered)]
            self.answered = answered
            loadgen.QuerySamplesComplete([loadgen.QuerySampleResponse(one, 0, 0) for one in ids])

    def close(self) -> int:
        """Returns how many answers were wrong."""
        wrong = int(self.calls.server_close(self.handle))
        self.reporter.join()
        return wrong


def run_scenario(server: Server, rate: float, seconds: float) -> Dict[str, str]:
    """The lines of LoadGen's summary, by their labels."""
    settings = loadgen.TestSettings()
    settings.scenario = loadgen.TestScenario.Server
    settings.mode = loadgen.TestMode.PerformanceOnly
    settings.server_target_qps = rate
    settings.server_target_latency_ns = round(1000 * server.limit_us)
    settings.server_target_latency_percentile = 0.99
    settings.min_duration_ms = round(1000 * seconds)
    system = loadgen.ConstructSUT(server.issue, lambda: None)
    samples = loadgen.ConstructQSL(SAMPLES, SAMPLES, lambda _: None, lambda _: None)
    with tempfile.TemporaryDirectory() as folder:
        log = loadgen.LogSettings()
        log.log_output.outdir = folder
        log.enable_trace = False
        loadgen.StartTestWithLogSettings(system, samples, settings, log)
        summary = (Path(folder) / "mlperf_log_summary.txt").read_text()
    loadgen.DestroyQSL(samples)
    loadgen.DestroySUT(system)
    pairs = (line.split(":", 1) for line in summary.splitlines() if ":" in line)
    return {label.strip(): value.strip() for label, value in pairs}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("profile", type=Path)
    parser.add_argument("--share", type=float, default=0.9, help="of the profile's rate")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--library", type=Path, default=HERE / "libserver.so")
    options = parser.parse_args()
    if not (options.share > 0 and options.seconds > 0):
        parser.error("--share and --seconds must be above 0")
    server = Server(options.library, options.profile)
    rate = options.share * server.rate
    try:
        summary = run_scenario(server, rate, options.seconds)
    finally:
        wrong = server.close()
    print(json.dumps({
        "result": summary["Result is"],
        "rate": round(rate, 1),
        "latency_p50_us": int(summary["50.00 percentile latency (ns)"]) // 1000,
        "latency_p99_us": int(summary["99.00 percentile latency (ns)"]) // 1000,
        "limit_us": server.limit_us,
        "wrong": wrong,
    }))
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
