"""A workload as people write it means what the clean one does."""

import json
import subprocess
from typing import Dict

import pytest
import yaml

from harness import FIXTURES, Gputune

CLEAN = """\
opencl: {source: blend.cl}
buffers:
  in: {role: input, type: float, per_item: 1024}
  out: {role: output, type: float, per_item: 1024}
steps:
  - {kernel: blend, args: [in, out, 8], global: batch * 1024}
goal: {limits: {latency_p99: 2500us, device_memory: 4194304, host_cores: 1.5}}
sweep: {batch: [1, 1000], in_flight: [1, 2], transfer: [pinned, zero_copy]}
"""
RESPELT = {
    "in: {": "in: &like {",
    "{role: output, type: float, per_item: 1024}": "{<<: *like, role: Output}",
    "per_item: 1024": "per-item: 1_024",
    "[1, 1000]": "['1', 1e3]",
    "4194304": "4 MiB",
    "2500us": "2.5ms",
    "1.5": '"1.5"',
    "in_flight": "in-flight",
    "pinned, zero_copy": "Pinned, zero-copy",
}
NO_DEVICE = {"OCL_ICD_VENDORS": "/nonexistent/"}


def respelt(changes: Dict[str, str]) -> str:
    text = CLEAN
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


def decimal_comma_locale(gputune: Gputune) -> Dict[str, str]:
    """Made here, since a locale that isn't installed is taken for C."""
    gputune.write("source", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\n'
                            "END LC_NUMERIC\n")
    gputune.write("map", "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
    subprocess.run("localedef -c -f ./map -i ./source ./comma".split(), cwd=gputune.folder,
                   capture_output=True)
    env = {"LOCPATH": str(gputune.folder), "LC_NUMERIC": "comma", "LC_ALL": "", "LANG": "C"}
    assert subprocess.check_output(["printf", "%.1f", "1"], env=env) == b"1,0"
    return env


def test_spellings_folders_and_locales_make_no_difference(gputune: Gputune) -> None:
    gputune.copy("blend.cl")
    clean = gputune.json("run", "--dry-run", gputune.write("w.yaml", CLEAN), env=NO_DEVICE)
    assert clean["space"]["batch"] == [1, 1000]
    source = (FIXTURES / "blend.cl").read_text()
    folder = gputune.folder / "mes données"
    folder.mkdir()
    text = respelt({**RESPELT, "blend.cl": "mélange 1.cl"})
    env = {**NO_DEVICE, **decimal_comma_locale(gputune)}
    as_json = json.dumps(yaml.safe_load(text), indent="\t")
    for written, encoding, newline in ((f"---\n{text}...\n", "utf-8-sig", "\r\n"),
                                       (text, "utf-16", "\n"), (as_json, "ascii", "\n")):
        (folder / "w.yaml").write_bytes(written.replace("\n", newline).encode(encoding))
        (folder / "mélange 1.cl").write_bytes(source.replace("\n", newline).encode(encoding))
        assert gputune.json("run", "--dry-run", "mes données/w.yaml", env=env) == clean


def test_a_source_in_utf16_is_drafted_and_runs(gputune: Gputune) -> None:
    (gputune.folder / "k.cl").write_bytes((FIXTURES / "blend.cl").read_text().encode("utf-16"))
    gputune("init", "k.cl")
    assert gputune.json("measure", "workload.yaml", "--time", "10ms")["status"] == "ok"


@pytest.mark.parametrize("old, new, line, cause", [
    ("  in:", "\tin:", 3, "tab"),
    ("  out:", "  in:", 4, "duplicate key 'in'"),
    ("sweep:", "---\nsweep:", 8, "a second document"),
    ("2500us", "2,5ms", 7, "comma"),
    ("2500us", "2.5", 7, "has no unit"),
    ("1.5", "1,5", 7, "comma"),
    ("[1, 1000]", "[1, 1,024]", 8, "comma"),
    ("batch * 1024", "max(batch, 2) * 1024", 6, "splits this expression"),
])
def test_what_is_ambiguous_names_its_line_and_cause(
    gputune: Gputune, old: str, new: str, line: int, cause: str
) -> None:
    gputune.copy("blend.cl")
    gputune.write("w.yaml", respelt({old: new}))
    said = gputune("run", "--dry-run", "w.yaml", code=2).stderr.splitlines()[0]
    assert f"w.yaml:{line}:" in said and cause in said


def test_a_command_gets_its_parameters_as_written(gputune: Gputune) -> None:
    gputune.write("w.yaml", """
        command: {run: 'sh app.sh {v} {v * 2}', metrics: {throughput: {regex: 'rate (\\d+)'}}}
        parameters: {v: [3.1, 3.10, "0011", 0x0f, +4, 1.0, 1e3, 1_024, "16", 12345678901234567890]}
        where: [v != '16', v < 2000]
        sweep: {affinity: inherit}
    """)
    gputune.write("app.sh", 'echo "$@" >>got\ncase $1 in 3.10) echo rate 9;; *) echo rate 1;; esac')
    assert gputune.json("run", "--dry-run", "w.yaml")["space"]["v"][-1] == "12345678901234567890"
    assert gputune.json("run", "w.yaml", "--exhaustive")["settings"]["v"] == "3.10"
    assert set((gputune.folder / "got").read_text().splitlines()) == {
        "3.1 6.2", "3.10 6.2", "0011 22", "0x0f 30", "+4 8", "1.0 2.0", "1000 2000", "1024 2048"}
    assert gputune("get", "w.profile.yaml", "v").stdout == "3.10\n"
    for how in (["--profile", "w.profile.yaml"], ["--set", "v=3.10"]):
        assert gputune.json("measure", "w.yaml", "--time", "1ms", *how)["result"]["throughput"] == 9


def test_a_regex_in_double_quotes_is_told_to_take_single_ones(gputune: Gputune) -> None:
    gputune.write("w.yaml", r'command: {run: app, metrics: {throughput: {regex: "(\d+)"}}}')
    assert "in single quotes" in gputune("run", "--dry-run", "w.yaml", code=2).stderr
