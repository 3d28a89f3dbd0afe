"""libgputune as it is installed, and the example program that sets itself up with it."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Dict, List

import pytest

from harness import BUILD, ROOT, Gputune, Word
from layer import TRANSFERS, logged, named, planted, read_log
from team import change, own_entry, write_profile

EXAMPLE = ROOT / "profiles" / "embedded"
PROGRAM = """
    #include <gputune.h>
    #include <stdio.h>
    #include <string.h>

    void gt_arena_alloc(void) {} /* one of the library's own names */

    int main(void)
    {
        const char *text = "{gputune_profile: 1, machines: [{id: a, settings: {batch: 8}}]}";
        gputune_profile *profile = NULL;
        gputune_parse(text, strlen(text), &profile, NULL);
        printf("%d", (int)gputune_integer(gputune_entry_at(profile, 0), "batch", 1));
        gputune_free(profile);
        return 0;
    }
"""


def output(*words: Word, **env: str) -> str:
    done = subprocess.run(words, env={**os.environ, **env}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def symbols(*words: Word) -> List[str]:
    return re.findall(r" [A-Za-z] ([\w.]+)", output("nm", *words))


def test_only_the_headers_names_are_exported_and_no_driver_is_needed() -> None:
    declared = set(re.findall(r"(gputune_\w+)\(", (ROOT / "include/gputune.h").read_text()))
    assert set(symbols("-g", "--defined-only", BUILD / "libgputune.a")) == declared
    assert set(symbols("-D", "--defined-only", BUILD / "libgputune.so")) == declared
    used = " ".join(symbols("-D", "-u", BUILD / "libgputune.so"))
    assert "yaml_parser_parse" in used
    assert not re.findall(r"\b(?:_?exit|v?f?printf|f?puts|stdout|stderr|dlopen|fork)\b", used)
    dynamic = output("readelf", "-d", BUILD / "libgputune.so")
    assert "soname: [libgputune.so.1]" in dynamic
    needed = set(re.findall(r"Shared library: \[lib([a-z]+)", dynamic))
    assert needed - {"c", "m", "asan", "ubsan"} == {"yaml", "hwloc"}


def test_c_and_cxx_programs_build_against_the_installed_library(gputune: Gputune) -> None:
    stage = gputune.folder / "stage"
    lib = stage / "opt/g/lib64"
    make = ["make", "-C", str(ROOT), "-o", "lib", f"BUILD={BUILD}", f"DESTDIR={stage}"]
    make += ["PREFIX=/opt/g", "LIBDIR=/opt/g/lib64"]
    output(*make, "install-lib", MAKEFLAGS="")
    found = {"PKG_CONFIG_PATH": str(lib / "pkgconfig"), "PKG_CONFIG_SYSROOT_DIR": str(stage)}
    shared = output("pkg-config", "--cflags", "--libs", "gputune", **found).split()
    static = output("pkg-config", "--cflags", "--libs", "--static", "gputune", **found)
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-o", str(gputune.folder / "user")]
    if "__asan_init" in symbols(lib / "libgputune.a"):
        flags.append("-fsanitize=address")
    output("c++", "-std=c++11", *flags, gputune.write("user.cpp", PROGRAM), *shared)
    assert output(gputune.folder / "user", LD_LIBRARY_PATH=str(lib)) == "8"
    archive = static.replace("-lgputune", "-l:libgputune.a").split()
    output("cc", "-std=c99", *flags, gputune.write("user.c", PROGRAM), *archive)
    output(*make, "uninstall-lib", MAKEFLAGS="")
    assert [path for path in stage.rglob("*") if not path.is_dir()] == []
    assert output(gputune.folder / "user") == "8"


def embedded(profile: Path, env: Dict[str, str]) -> "subprocess.CompletedProcess[str]":
    source = EXAMPLE / "embedded.cl"
    words: List[Word] = [BUILD / "tests/bench/embedded", profile, "--source", source]
    return subprocess.run(
        [*words, "--seconds", "0.02"], env={**os.environ, **env}, capture_output=True, text=True
    )


@pytest.mark.parametrize("faults", ["hold", "nvidia"])
def test_the_example_is_right_in_every_transfer_mode(gputune: Gputune, faults: str) -> None:
    own = own_entry(gputune, planted(faults), in_flight=3, queues=2, flush="late", wait="sleep")
    for transfer in TRANSFERS:
        own["settings"]["transfer"] = transfer
        profile = write_profile(gputune, "p.yaml", own)
        log = gputune.folder / transfer
        done = embedded(profile, logged(log, faults))
        assert done.returncode == 0, done.stdout + done.stderr
        result = json.loads(done.stdout)
        assert result["throughput"] > 0 and result["wrong"] == 0 and result["exact_match"]
        calls = read_log(log)
        assert len(named(calls, "CreateCommandQueue")) == 2
        assert bool(named(calls, "EnqueueReadBuffer")) == (transfer in ("pageable", "pinned"))
        in_host_memory = (faults, transfer) == ("nvidia", "zero_copy")
        assert bool(named(calls, "CreateBufferNV")) == in_host_memory
        assert {call["bytes"] for call in named(calls, "CreateBuffer")} <= {8 * 4096}


def test_the_example_tells_stale_results_and_other_machines(gputune: Gputune) -> None:
    profile = write_profile(gputune, "p.yaml", own_entry(gputune, {}, wait="poll"))
    stale = embedded(profile, planted("stale_from=2"))
    assert stale.returncode == 1 and json.loads(stale.stdout)["wrong"] > 0
    change(profile, '"driver": "', '"driver": "older ')
    done = embedded(profile, {})
    assert "another driver" in done.stderr and not json.loads(done.stdout)["exact_match"]
    change(profile, '"device": "', '"device": "other ')
    done = embedded(profile, {})
    assert done.returncode == 1 and "no entry for this machine" in done.stderr


def test_the_example_binds_the_drivers_threads_too(gputune: Gputune) -> None:
    cpu = max(os.sched_getaffinity(0))
    own = own_entry(gputune, {}, affinity=f"cpus:{cpu}")
    log = gputune.folder / "log"
    assert embedded(write_profile(gputune, "p.yaml", own), logged(log)).returncode == 0
    threads = named(read_log(log), "affinity")
    assert len({each["thread"] for each in threads}) > 1
    assert all(each["cores"] == [cpu] for each in threads)
