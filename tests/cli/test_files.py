"""A profile is whole or untouched, and an output that can't be written is found before tuning."""

import os
import signal
import subprocess
from typing import List

import pytest

from harness import Gputune

WORKLOAD = """
command:
  run: sh app.sh {batch}
  files: [app.sh]
  metrics: {throughput: {regex: 'rate (\\d+)'}}
sweep: {batch: [1, 2], affinity: inherit}
"""
# Without this capability root is held to a folder's permissions, like anyone else.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []


def prepare(gputune: Gputune, script: str = "touch ran") -> None:
    gputune.write("workload.yaml", WORKLOAD)
    gputune.write("app.sh", f"{script}\necho rate $1\n")


def listing(gputune: Gputune) -> List[str]:
    return sorted(str(path.relative_to(gputune.folder)) for path in gputune.folder.rglob("*"))


def require(*words: str) -> None:
    if subprocess.run(words, capture_output=True).returncode != 0:
        pytest.skip(f"this system doesn't allow {words[0]}")


@pytest.mark.parametrize("flag", ["-o", "--report", "--csv", "--html", "--trace"])
def test_an_output_that_cannot_be_written_is_found_first(gputune: Gputune, flag: str) -> None:
    require(*AS_A_USER, "true")
    prepare(gputune)
    gputune.write("kept", "").chmod(0o444)
    (gputune.folder / "locked").mkdir(0o555)
    before = listing(gputune)
    for path, cause in (("locked/out", "Permission denied"), ("kept", "Permission denied"),
                        ("absent/out", "No such file"), ("locked", "Is a directory")):
        said = gputune("run", flag, path, code=2, under=AS_A_USER).stderr
        assert f"can't write {path}: {cause}" in said
    assert listing(gputune) == before


@pytest.mark.parametrize("path", ["app.sh", "./workload.yaml", "workload.profile.yaml"])
def test_an_output_never_replaces_another_file_of_the_run(gputune: Gputune, path: str) -> None:
    prepare(gputune)
    assert "would overwrite" in gputune("run", "--csv", path, code=2).stderr
    assert listing(gputune) == ["app.sh", "workload.yaml"]


@pytest.mark.parametrize("early", [True, False])
def test_a_full_disk_leaves_the_profile_as_it_was(gputune: Gputune, early: bool) -> None:
    """The disk is full from the start, or the tuned program fills it."""
    (gputune.folder / "disk").mkdir()
    mount = "mount -t tmpfs -o size=256k none"
    require("unshare", "-rm", *mount.split(), str(gputune.folder / "disk"))
    fill = "head -c 300000 /dev/zero >disk/filler"
    prepare(gputune, f"touch ran; {fill}")
    old = gputune.write("old", "gputune_profile: 1\nworkload: {name: workload}\nmachines: []\n")
    script = (f'{mount} disk; cp old disk/p; {fill if early else ":"}; "$@"; status=$?; '
              "cp disk/p new; ls -A disk >left; exit $status")
    done = gputune("run", "-o", "disk/p", code=3, under=["unshare", "-rm", "sh", "-c", script, "-"])
    assert "can't write disk/p: No space left on device" in done.stderr
    assert (gputune.folder / "ran").exists() == ("batch=2" in done.stdout) == (not early)
    assert (gputune.folder / "new").read_text() == old.read_text()
    assert (gputune.folder / "left").read_text().split() == ["filler", "p"]


def test_a_write_that_is_cut_short_leaves_nothing_behind(gputune: Gputune) -> None:
    prepare(gputune, ":")
    gputune("run")
    profile = (gputune.folder / "workload.profile.yaml").read_bytes()
    before = listing(gputune)
    done = gputune("run", "--rewrite", "--csv", "all.csv", code=3, under=["prlimit", "--fsize=100"])
    assert "batch=2" in done.stdout and "workload.profile.yaml: File too large" in done.stderr
    assert (gputune.folder / "workload.profile.yaml").read_bytes() == profile
    assert listing(gputune) == before


@pytest.mark.parametrize("stream", ["/dev/stdout", "/dev/fd/1"])
def test_files_sent_to_stdout_follow_the_report_whole(gputune: Gputune, stream: str) -> None:
    prepare(gputune)
    gputune("run", "--csv", stream, "-o", stream, under=["sh", "-c", '"$@" >all', "-"])
    text = (gputune.folder / "all").read_text()
    assert text.startswith("workload on ")
    assert 0 < text.index("\ntrial,phase,kind,") < text.index("\ngputune_profile: 1\n")


def test_a_profile_can_go_down_a_pipe(gputune: Gputune) -> None:
    prepare(gputune)
    assert "\ngputune_profile: 1\n" in gputune("run", "-o", "/dev/stdout").stdout


@pytest.mark.parametrize("flag", ["-o", "--report"])
def test_nothing_shares_stdout_with_json(gputune: Gputune, flag: str) -> None:
    prepare(gputune)
    assert "can't go to stdout" in gputune.json("run", flag, "/dev/stdout", code=2)["error"]
    assert listing(gputune) == ["app.sh", "workload.yaml"]


def test_a_reader_that_leaves_early_does_not_cost_the_files(gputune: Gputune) -> None:
    prepare(gputune)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([gputune.program, "run", "--csv", "all.csv"], cwd=gputune.folder,
                          stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE and "Wrote workload.profile.yaml" in done.stderr
    assert {"all.csv", "workload.profile.yaml"} <= set(listing(gputune))
    assert "Resuming" not in gputune("run").stderr


def test_an_output_never_replaces_a_profile_or_a_log(gputune: Gputune) -> None:
    prepare(gputune)
    gputune.write("team.yaml", "gputune_profile: 2\n")
    assert "would overwrite a profile" in gputune("run", "--report", "team.yaml", code=2).stderr
    gputune("run", "--shard", "0/1", "-o", "log")
    assert "would overwrite" in gputune("run", "--from", "log", "--csv", "log", code=2).stderr


def test_an_output_never_replaces_a_header(gputune: Gputune) -> None:
    gputune.copy("blend.yaml")
    gputune.write("blend.cl", '#include "common.h"\n')
    gputune.write("common.h", "\n")
    assert "would overwrite" in gputune("run", "blend.yaml", "--csv", "common.h", code=2).stderr


def test_a_profile_keeps_its_owner_and_group(gputune: Gputune) -> None:
    prepare(gputune)
    path = gputune.write("team.yaml", "")
    owner = 1234 if os.getuid() == 0 else os.getuid()
    group = next((each for each in os.getgroups() if each != os.getgid()), 1234)
    require("chown", f"{owner}:{group}", str(path))
    gputune("run", "-o", path)
    assert path.stat().st_size > 0 and (path.stat().st_uid, path.stat().st_gid) == (owner, group)


@pytest.mark.parametrize("path", [
    "run.sh", "helper", "table.txt", "model-2.bin", "model-9.bin", "rules.cfg", "images/1.raw",
    "link", "result.json", "other.sh", "other.yaml", "old.jsonl",
])
def test_an_output_never_replaces_what_a_command_needs(gputune: Gputune, path: str) -> None:
    gputune.write("workload.yaml", """
        command:
          run: sh run.sh --model=model-{batch}.bin images result.json
          env: {RULES: rules.cfg}
        sweep: {batch: [1, 2], affinity: inherit}
    """)
    gputune.write("run.sh", "sh helper <table.txt\n")
    for name in ("helper", "table.txt", "model-2.bin", "model-9.bin", "rules.cfg", "images/1.raw"):
        gputune.write(name, ":\n")
    (gputune.folder / "link").symlink_to("helper")
    gputune.write("other.sh", "#!/bin/sh\n")
    gputune.write("other.yaml", "command: {run: app}\n")
    gputune.write("old.jsonl", '{"gputune_trials":1}\n')
    said = gputune("run", "--set=batch=2,9", "--report", path, code=2).stderr
    assert f"--report {path} would overwrite" in said


@pytest.mark.parametrize("path", ["clear.sh", "cache.txt", "field-2.csv"])
def test_nor_what_prepare_needs_or_outputs_name(gputune: Gputune, path: str) -> None:
    gputune.write("workload.yaml", """
        command: {run: "true", prepare: sh clear.sh, outputs: ["field-{batch}.csv"]}
        sweep: {batch: [1, 2], affinity: inherit}
    """)
    gputune.write("clear.sh", "cat cache.txt\n")
    gputune.write("cache.txt", "kept\n")
    assert f"--csv {path} would overwrite" in gputune("run", "--csv", path, code=2).stderr


@pytest.mark.parametrize("path", ["job", "inner.sh", "rows.csv", "w.yaml", "site/index.html"])
def test_nor_does_an_output_of_watch(gputune: Gputune, path: str) -> None:
    gputune.write("job", ". ./inner.sh\n")
    gputune.write("inner.sh", "touch ran\n")
    gputune.write("rows.csv", "1,2\n")
    gputune.write("w.yaml", "command: {run: 'true'}\n")
    gputune.write("site/index.html", "<!DOCTYPE html>\n<p>Mine</p>\n")
    done = gputune("watch", "--html", path, "--", "sh", "-c", "sh job --in=rows.csv site", code=2)
    assert f"--html {path} would overwrite" in done.stderr and "ran" not in listing(gputune)


@pytest.mark.parametrize("words", [["run"], ["watch", "--", "sh", "app.sh"]])
def test_nor_a_file_whose_name_the_program_works_out(gputune: Gputune, words: List[str]) -> None:
    prepare(gputune, "cat in$((1 + 1)); echo made >out$((1 + 1))")
    for name in ("in2", "old"):
        gputune.write(name, "kept")
    gputune(words[0], "--report=in2", "--html=out2", "--trace=old", *words[1:], code=2)
    left = [(gputune.folder / name).read_text()[:4] for name in ("in2", "out2", "old")]
    assert left == ["kept", "made", '{"di']


def test_an_earlier_output_is_replaced_in_a_folder_that_the_command_names(gputune: Gputune) -> None:
    prepare(gputune, "ls results")
    (gputune.folder / "results").mkdir()
    words = [f"--{kind}=results/{kind}" for kind in ("report", "csv", "html", "trace")]
    gputune("run", *words)
    gputune("run", *words)


def test_an_empty_input_is_not_taken_for_a_new_profile(gputune: Gputune) -> None:
    prepare(gputune, "cat options")
    gputune.write("options", "")
    assert "would overwrite" in gputune("run", "-o", "options", code=2).stderr
