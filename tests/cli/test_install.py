"""`make install`, the man page and the completion. scripts/test-install goes further."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, PROGRAM, ROOT, Gputune, Word

PACKAGE = ROOT / "scripts" / "package"


def output_of(*words: Word) -> str:
    environment = {**os.environ, "MAKEFLAGS": ""}
    return subprocess.check_output(words, cwd=ROOT, env=environment, text=True, umask=0o077)


def options_by_command() -> dict[str, set[str]]:
    """From the program's tables, not from the help that the page and the completion read."""
    folder = ROOT / "tuner" / "cli"
    names = re.findall(r"^COMMAND\((\w+)\)", (folder / "commands.def").read_text(), re.M)
    row = r"""\{"([a-z-]+)", '(?:\\0|\w)',"""
    return {
        name: {f"--{option}" for option in re.findall(row, (folder / f"{name}.c").read_text())}
        for name in names
        if name != "worker"
    }


def completions(*words: str) -> set[str]:
    script = """
        source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _gputune "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"
    """
    return set(output_of("bash", "-c", script, PACKAGE / "gputune.bash", PROGRAM, *words).split())


def test_completion_offers_every_command_and_option() -> None:
    commands = options_by_command()
    assert completions("") == set(commands) == completions("--json", "")
    for command, options in commands.items():
        assert completions(command, "file", "-") >= options | {"--json", "--help"}
    assert completions("me") >= {"measure"} and completions("run", "--ht") == {"--html"}
    assert completions("run", "--budget", "-") == completions("run", "") == set()
    assert "bash" in completions("init", "--", "bas")


def test_help_fits_a_terminal() -> None:
    for words in [[], *([name] for name in options_by_command())]:
        assert max(map(len, output_of(PROGRAM, *words, "--help").splitlines())) <= 80, words


def test_the_man_page_has_every_command_and_option() -> None:
    page = output_of(PACKAGE / "manual", PROGRAM).replace("\\-", "-")
    sections = dict(re.findall(r'^\.SS "gputune (\w+)(.*?)(?=^\.S[SH])', page, re.M | re.S))
    commands = options_by_command()
    assert list(sections) == list(commands) and "--html" in commands["run"]
    for command, options in commands.items():
        listed = re.findall(r"^\.TP\n\\fB(?:-., )?(--[a-z-]+)", sections[command], re.M)
        assert set(listed) >= options
    assert ".TP\n\\fB-o, --output\\fI PROFILE\\fR\nthe profile to write" in sections["run"]


def test_uninstall_removes_what_install_put_and_no_more(tmp_path: Path) -> None:
    make = ("make", "-s", f"BUILD={os.path.relpath(BUILD, ROOT)}", f"DESTDIR={tmp_path}/a b")
    output_of(*make, "PREFIX=/opt/g", "install")
    prefix = tmp_path / "a b" / "opt" / "g"
    assert output_of(prefix / "bin" / "gputune", "--version").startswith("gputune ")
    for name in (
        "include/gputune.h",
        "share/man/man1/gputune.1",
        "share/bash-completion/completions/gputune",
        "share/doc/gputune/docs/install.md",
        "share/gputune/schemas/workload.schema.json",
        "share/gputune/examples/gru/gru.cl",
    ):
        assert (prefix / name).stat().st_mode & 0o777 == 0o644
    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*"))
    assert (prefix / "lib/pkgconfig/gputune.pc").read_text().startswith("prefix=/opt/g\n")
    examples = [path for path in prefix.rglob("*.yaml") if "\nsteps:" in path.read_text()]
    assert len(examples) >= 3
    for example in examples:
        # 3: it has all its files, but wants a GPU.
        assert Gputune(tmp_path)("run", example, "--dry-run", code=None).returncode in (0, 3)
    own = prefix / "share/gputune/examples/gru/own.profile.yaml"
    own.touch()
    output_of(*make, "PREFIX=/opt/g", "uninstall")
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == [own]


@pytest.mark.parametrize("output", [(), ("-o", "examples/p.yaml")])
def test_a_read_only_folder_points_to_the_output_flag(
    gputune: Gputune, output: tuple[str, ...]
) -> None:
    workload = gputune.write("examples/w.yaml", "command: {run: 'true', items: 1}\n")
    workload.parent.chmod(0o555)
    # Root may write anywhere until it gives that up.
    ordinary = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    error = gputune("run", workload, *output, under=ordinary, code=2).stderr
    assert "Permission denied" in error and ("with -o FILE" in error) == (not output)
