"""Whether what a run promises holds when it is measured again."""

import math
from typing import Any, List

from loops import ONE_ITEM
from workbench import PROGRAM, Entry, Setting, Workbench, brief, in_turns, output_of, set_flags

ADVISED = ["overlap", "late-submit", "mapped-buffers", "gru-devices", "cuda-write", "filter"]


def check_gains(bench: Workbench, name: str, entry: Entry) -> None:
    baseline = entry["baseline"]["settings"]
    claims = [(finding["id"], finding["gain"], {**baseline, **finding.get("from", {})},
               {**baseline, **finding.get("to", {})})
              for finding in entry["advice"] if "gain" in finding and "gain_in" not in finding]
    if entry["settings"] != baseline:
        claims.append(("the winner", entry["result"]["speedup"], baseline, entry["settings"]))
    settings: List[Setting] = []
    for _, _, before, after in claims:
        settings += [setting for setting in (before, after) if setting not in settings]
    again = in_turns(*(bench.timer(name, setting) for setting in settings), rounds=2)
    for subject, gain, before, after in claims:
        measured = again[settings.index(after)] / again[settings.index(before)]
        bench.judge(f"{name}, {subject}: stated {gain:.3g} over measured {measured:.3g}",
                    gain / measured, least=0.85, most=1.15)


def gains(bench: Workbench) -> None:
    """Each stated gain over what `measure` gives for the same two settings."""
    for name in ADVISED:
        check_gains(bench, name, bench.default_run(name))


def with_keys(bench: Workbench, name: str, keys: str) -> str:
    text = bench.workload("blend-link").read_text() + keys + "\n"
    (bench.folder / "fixtures" / f"{name}.yaml").write_text(text)
    return name


def p99_us(bench: Workbench, name: str, setting: Setting) -> Any:
    return output_of(PROGRAM, "measure", "--json", bench.workload(name),
                     *set_flags(setting))["result"]["latency_p99_us"]


def limit(bench: Workbench) -> None:
    """blend-link under a limit between its free winner's latency and that of a single item."""
    free = bench.default_run("blend-link")
    least_us = p99_us(bench, "blend-link", {**ONE_ITEM, "device": free["settings"]["device"]})
    limit_us = round(math.sqrt(least_us * free["result"]["latency_p50_us"]))
    name = with_keys(bench, "limited", f"goal: {{limits: {{latency_p99: {limit_us}us}}}}")
    entry = bench.run(name)
    bench.note(f"under {limit_us} us: {brief(entry['settings'])}, at "
               f"{entry['result']['throughput'] / free['result']['throughput']:.2f} of "
               f"{brief(free['settings'])}")
    bench.judge("p99 measured again, over the limit",
                p99_us(bench, name, entry["settings"]) / limit_us, most=1)


def keep(bench: Workbench) -> None:
    """blend-link again, with its winner as the baseline."""
    winner = bench.default_run("blend-link")["settings"]
    choices = ", ".join(f"{knob}: '{value}'" for knob, value in winner.items())
    entry = bench.run(with_keys(bench, "kept", f"baseline: {{{choices}}}"))
    bench.note(f"{brief(entry['settings'])}, {entry['result']['speedup']} times the baseline")
    bench.judge("the baseline is kept", entry["settings"] == winner, least=1)
    bench.judge("no finding is of high severity",
                all(finding["severity"] != "high" for finding in entry["advice"]), least=1)
