"""Small workloads that several files of tests run on PoCL."""

import json
from pathlib import Path
from typing import Any, Dict

import yaml

from harness import FIXTURES, ONE_SETTING, ROOT, Gputune

BROKEN_VARIANTS = ("variant=1 gave wrong output: out[0] is",
                   "variant=2 gave wrong output: out[0] was never written",
                   "variant=3 crashed", "variant=4 timed out",
                   "variant=5 gave wrong output: out[1234] is", "variant=6 failed to build")
# A goal with no noise, where the winner doesn't matter: no time goes into racing equal settings.
NO_RACE = {"minimize": "device_memory"}


def findings(document: Any) -> Dict[str, Any]:
    return {finding["id"]: finding for finding in document.get("advice", [])}


def blend(gputune: Gputune, sweep: Dict[str, Any], **keys: Any) -> Path:
    """Writes workload.yaml, with one setting but for that sweep."""
    gputune.copy("blend.cl")
    workload = yaml.safe_load((FIXTURES / "blend.yaml").read_text())
    workload.update(sweep={**ONE_SETTING, **sweep}, **keys)
    return gputune.write("workload.yaml", yaml.safe_dump(workload))


def advise(gputune: Gputune, keys: str, sweep: Dict[str, Any], **options: Any) -> Dict[str, Any]:
    """The findings by id, for a workload with those keys whose sweep is otherwise one setting."""
    gputune.write(
        "w.yaml",
        f"""
        opencl: {{source: {FIXTURES / "first.cl"}}}
        sweep: { {**ONE_SETTING, "transfer": "pinned", **sweep} }
        {keys}
        """,
    )
    return findings(gputune.json("run", "w.yaml", "--exhaustive", **options))  # so with no budget


def polling(gputune: Gputune, **keys: Any) -> Path:
    """The example of one core, at its baseline alone and without its budget."""
    example = ROOT / "profiles" / "one-core"
    workload = yaml.safe_load((example / "one-core.yaml").read_text())
    workload["opencl"]["source"] = str(example / "one-core.cl")
    workload["sweep"].update(workload["baseline"])
    del workload["budget"]
    workload.update(keys)
    return gputune.write("polling.yaml", json.dumps(workload))


def write_variants(gputune: Gputune, *variants: int, **keys: Any) -> None:
    """workload.yaml. Variants from 7 up are all right."""
    gputune.copy("faulty.cl")
    workload = yaml.safe_load((FIXTURES / "faulty.yaml").read_text())
    workload.update(parameters={"variant": list(variants)}, **keys)
    gputune.write("workload.yaml", yaml.safe_dump(workload))
