"""The project's own checks can fail, and its scripts say what is missing."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, Gputune, Word

SCRIPTS = ROOT / "scripts"


def run(*words: Word, **env: str) -> "subprocess.CompletedProcess[str]":
    environment = {**os.environ, "MAKEFLAGS": "", **env}
    return subprocess.run(words, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "file, include, complaint",
    [
        ("tuner/tune/a.c", '"search/search.h"', ""),
        ("tuner/engines/opencl/a.c", '"engines/pipeline/device.h"', ""),
        ("tuner/engines/opencl/a.c", "<CL/cl.h>", ""),
        ("advisors/a.c", '"model/trial.h"', ""),
        ("tuner/base/a.h", '"model/trial.h"', "base may not include model"),
        ("tuner/host/a.c", '"workload/expr.h"', "host may not include workload"),
        ("tuner/search/a.c", '"host/host.h"', "search may not include host"),
        ("advisors/a.c", '"engines/a.h"', "advisors may not include engines"),
        ("tuner/base/a.c", '"../cli/cli.h"', '"../cli/cli.h" must be written as "PART/FILE"'),
        ("tuner/tune/a.c", "<CL/cl.h>", "OpenCL headers stay in engines/opencl"),
        ("tuner/extra/a.c", "<stdio.h>", "extra has no rank"),
    ],
)
def test_include_direction(gputune: Gputune, file: str, include: str, complaint: str) -> None:
    gputune.write(file, f"#include {include}\n")
    done = run(SCRIPTS / "check-includes", gputune.folder)
    assert (done.returncode, done.stderr) == ((1, f"{file}:1: {complaint}\n") if complaint
                                              else (0, ""))


@pytest.mark.parametrize("back, code", [("0", 0), ("a()", 1)])
def test_object_files_may_not_depend_on_each_other_in_a_circle(gputune: Gputune, back: str,
                                                               code: int) -> None:
    objects = []
    for name, value in {"a": "b()", "b": "c()", "c": back}.items():
        source = gputune.write(f"{name}.c", "int a(void), b(void), c(void);\n"
                                            f"int {name}(void) {{ return {value}; }}\n")
        objects.append(source.with_suffix(".o"))
        assert run("cc", "-c", source, "-o", objects[-1]).returncode == 0
    done = run(SCRIPTS / "check-cycles", *objects)
    assert done.returncode == code and ("b.o" in done.stderr) == (code == 1)


@pytest.mark.parametrize(
    "body, report",
    [
        ("return 0;", ""),
        ("for (int i = 0; i < 9; i++) malloc(8); return 0;", "detected memory leaks"),
        ("volatile int most = 2147483647; most += 1; return 0;", "in main"),
    ],
)
def test_sanitizer_reports_cannot_hide(gputune: Gputune, body: str, report: str) -> None:
    source = gputune.write("a.c", f"#include <stdlib.h>\nint main(void) {{ {body} }}\n")
    program = source.with_suffix("")
    flags = run("make", "-s", "--eval", "flags: ; @echo $(SANITIZE)", "flags").stdout.split()
    assert run("cc", *flags, source, "-o", program).returncode == 0
    done = run(SCRIPTS / "sanitized", "sh", "-c", '"$0" 2>/dev/null; true', program)
    assert done.returncode == (1 if report else 0)
    assert report in done.stderr


def test_make_names_missing_libraries(tmp_path: Path) -> None:
    done = run("make", f"BUILD={tmp_path}", PKG_CONFIG_LIBDIR=str(tmp_path), PKG_CONFIG_PATH="")
    assert done.returncode != 0
    assert "not installed: yaml-0.1 jansson hwloc" in done.stderr
    assert "scripts/deps build" in done.stderr


def test_deps_lists_only_what_is_missing(tmp_path: Path) -> None:
    assert run(SCRIPTS / "deps", "--dry-run").stdout == ""
    done = run(SCRIPTS / "deps", "--dry-run", PKG_CONFIG_LIBDIR=str(tmp_path), PKG_CONFIG_PATH="")
    assert "libhwloc-dev" in done.stdout.split()
    assert "gcc" not in done.stdout.split()


def test_the_demo_wants_pocl_when_there_is_no_device(tmp_path: Path) -> None:
    done = run(SCRIPTS / "deps", "--dry-run", "demo", OCL_ICD_VENDORS=f"{tmp_path}/")
    assert "pocl-opencl-icd" in done.stdout.split()
