"""The web page and the trace of real runs."""

import json
from html.parser import HTMLParser
from pathlib import Path
from typing import Optional

from harness import Gputune

ELEMENTS = set(
    "html head meta title style body main footer h1 h2 h3 p pre dl dt dd ul ol li div span i "
    "small figure figcaption svg g rect line circle text".split()
)


class Page(HTMLParser):
    """Refuses a page that is badly nested, or that could run or fetch anything."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.open: list[str] = []
        self.text = ""
        source = path.read_text()
        self.feed(source)
        assert not self.open and "url(" not in source and "@import" not in source

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Optional[str]]]) -> None:
        assert tag in ELEMENTS
        assert not [name for name, _ in attrs if name.startswith(("on", "src", "href"))]
        if tag != "meta":
            self.open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        assert self.open.pop() == tag

    def handle_data(self, data: str) -> None:
        self.text += " ".join(data.split()) + "\n"


def test_a_pipelines_page_and_trace(gputune: Gputune) -> None:
    gputune.copy("blend.yaml", "blend.cl")
    with open(gputune.folder / "blend.yaml", "a") as workload:
        workload.write(
            "sweep: {batch: 16, in_flight: 2, queues: 2, transfer: pageable, wait: block,\n"
            "        transfer_out: same, affinity: inherit, flush: each, host_threads: 1}\n"
        )
    outputs = ["--html", "run.html", "--trace", "run.json", "--report", "run.txt"]
    entry = gputune.json("run", "blend.yaml", "--exhaustive", *outputs)
    report = (gputune.folder / "run.txt").read_text()
    assert report == gputune("report", "blend.profile.yaml").stdout
    assert report.isascii()
    assert f"kernels  |{entry['evidence']['timelines']['winner']['kernels']}|" in report

    page = Page(gputune.folder / "run.html").text
    assert " ".join(report.split("\n\n")[1].split()) in page
    for part in ("latency_p50 (log scale)", "trial 0 (baseline)", ", queue 0"):
        assert part in page
    for finding in entry["advice"]:
        assert finding["summary"] in page

    events = json.loads((gputune.folder / "run.json").read_text())["traceEvents"]
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    slices = [e for e in events if e["ph"] == "X"]
    assert sum(e["cat"] == "trial" for e in slices) == sum(entry["trials"].values())
    assert {(tracks[e["tid"]], e["name"]) for e in slices} >= {
        (f"queue {queue} {stage}", name)
        for queue in (0, 1)
        for stage, name in (("upload", "in"), ("kernels", "blend"), ("download", "out"))
    }
    ends: dict[int, float] = {}
    for event in slices:
        assert event["ts"] >= ends.get(event["tid"], 0)
        ends[event["tid"]] = event["ts"] + event["dur"]


def test_users_text_stays_text_and_a_missed_goal_is_drawn(gputune: Gputune) -> None:
    markup = "</title><b onclick=\"x\">&amp;'"
    gputune.write("app.sh", 'test "$1" = 3 && exit 1; echo "rate ${1}00"\n')
    workload = {
        "name": markup,
        "command": {
            "run": "sh app.sh {batch} {device}",
            "metrics": {"throughput": {"regex": r"rate (\d+)"}},
        },
        "sweep": {"batch": [1, 2, 3], "device": [markup, markup * 2], "affinity": "inherit"},
    }
    for limit, code, mark in ((1, 0, "winner"), (900, 1, "nearest miss")):
        goal = {"limits": {"throughput": limit}}
        gputune.write("w.yaml", json.dumps({**workload, "goal": goal}))
        done = gputune("run", "w.yaml", "--html", "run.html", "--trace", "run.json", code=code)
        assert ("against batch" in done.stdout) == (code == 0)
        page = Page(gputune.folder / "run.html").text
        assert f"\n{markup} - gputune\n" in page and f"\n{markup * 2}\n" in page
        assert f"\n{mark}\n" in page and "batch=3 failed" in page and "timelines" not in page
        events = json.loads((gputune.folder / "run.json").read_text())["traceEvents"]
        assert any(markup in event["args"].get("setting", "") for event in events)
