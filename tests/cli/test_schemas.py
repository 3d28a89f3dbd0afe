"""The JSON Schemas in docs/schemas say what the parsers do."""

import json
import re
from typing import Any, Iterator, Union

import pytest
import yaml
from jsonschema import Draft7Validator

from harness import FIXTURES, ROOT, Gputune

Route = tuple[Union[str, int], ...]

WORKLOAD, PROFILE = (
    json.loads((ROOT / "docs" / "schemas" / f"{name}.schema.json").read_text())
    for name in ("workload", "profile")
)
PIPELINE = yaml.safe_load((FIXTURES / "every-key.yaml").read_text())
CAPTURED = {
    "opencl": {"programs": {"one": {"source": "blend.cl"}}},
    "buffers": {"out": {"role": "output", "type": "uchar",
                        "image": {"width": 2, "height": 2, "channels": 4, "order": "bgra"}}},
    "steps": [{"kernel": "one.blend", "args": ["out"], "global": 4}],
    "lines": {"launch": "main.c:7"},
    "host": {"blocking": "none"},
}
COMMAND = {
    "command": {"run": "echo {batch}00", "metrics": {"throughput": {"regex": r"(\d+)"}},
                "outputs": [{"regex": "00", "verify": {"rtol": 0}}],
                "server": {"run": "serve {port}", "ready": {"http": "/"}}},
    "goal": {"limits": {"throughput": {"min": 1, "max": 999}}},
    "sweep": {"batch": [1, 2], "affinity": "inherit"},
}


def places(root: Any, schema: Any, value: Any, route: Route = ()) -> Iterator[tuple[Route, Any]]:
    """Each place in the value, with each part of the schema that describes it."""
    if "$ref" in schema:
        schema = root["definitions"][schema["$ref"].rpartition("/")[2]]
    yield route, schema
    for part in schema.get("allOf", []) + schema.get("anyOf", []):
        yield from places(root, part, value, route)
    if isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            yield from places(root, schema["items"], item, (*route, index))
    for key in value if isinstance(value, dict) else ():
        parts = [schema.get("properties", {}).get(key) or schema.get("additionalProperties")]
        parts += [part for name, part in schema.get("patternProperties", {}).items()
                  if re.search(name, key)]
        for part in filter(None, parts):
            yield from places(root, part, value[key], (*route, key))


def parts_of(schema: Any) -> Iterator[Any]:
    if isinstance(schema, dict):
        yield schema
    if isinstance(schema, (dict, list)):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from parts_of(part)


def changed(document: Any, route: Route, value: Any) -> Any:
    if not route:
        return value
    copy = document.copy()
    copy[route[0]] = changed(document[route[0]], route[1:], value) if route[1:] else value
    return copy


def found_at(document: Any, route: Route) -> Any:
    return found_at(document[route[0]], route[1:]) if route else document


def words_taken(gputune: Gputune, workload: Any) -> set[str]:
    """The choices that the parser names when it refuses the workload."""
    gputune.write("w.yaml", json.dumps(workload))
    error = gputune("run", "w.yaml", "--dry-run", code=2).stderr
    return set(re.split(r", | and | or ", re.findall(r"It takes (.*?)\.\s", error)[0]))


def test_the_projects_own_files_are_valid() -> None:
    checked = set()
    for path in [*FIXTURES.rglob("*.yaml"), *(ROOT / "profiles").rglob("*.yaml")]:
        document = yaml.safe_load(path.read_text())
        schema = PROFILE if "gputune_profile" in document else WORKLOAD
        errors = [error.message for error in Draft7Validator(schema).iter_errors(document)]
        assert not errors, path
        checked.add(path.name)
    assert {"every-key.yaml", "gru.yaml"} <= checked
    Draft7Validator.check_schema(WORKLOAD)
    Draft7Validator.check_schema(PROFILE)


def test_a_workloads_keys_and_words_are_the_parsers(gputune: Gputune) -> None:
    gputune.copy("blend.cl")
    unchecked = [
        part
        for part in parts_of(WORKLOAD)
        if "enum" in part or part.get("additionalProperties") is False
    ]
    # An argument's keys include every type, so the parser lists none.
    unchecked.remove(WORKLOAD["definitions"]["argument"])
    gputune.write("times.txt", "0\n1\n")
    recorded = {**PIPELINE, "load": {"arrivals": {"file": "times.txt"}}}
    for workload in (PIPELINE, recorded, COMMAND, CAPTURED):
        gputune.write("w.yaml", json.dumps(workload))
        gputune("run", "w.yaml", "--dry-run")
        for route, schema in places(WORKLOAD, WORKLOAD, workload):
            is_word = "enum" in schema
            if schema not in unchecked or not (
                is_word or isinstance(found_at(workload, route), dict)
            ):
                continue
            wrong = changed(workload, route if is_word else (*route, "qqq"), "qqq")
            assert not Draft7Validator(WORKLOAD).is_valid(wrong), route
            listed = schema["enum"] if is_word else schema["properties"]
            assert words_taken(gputune, wrong) == set(map(str, listed)), route
            unchecked.remove(schema)
    assert not unchecked


def test_the_knobs_and_metrics_offered_are_the_parsers(gputune: Gputune) -> None:
    gputune.copy("blend.cl")
    definitions = WORKLOAD["definitions"]
    header = (ROOT / "tuner" / "model" / "knob.h").read_text()
    knobs = [name.lower() for name in re.findall(r"^ +GT_KNOB_(\w+),", header, re.M)[:-1]]
    assert list(definitions["sweep"]["properties"]) == knobs
    assert list(definitions["baseline"]["properties"]) == knobs
    for knob in ("affinity", "transfer", "transfer_out", "wait", "flush", "launch"):
        taken = words_taken(gputune, changed(PIPELINE, ("sweep", knob), "qqq"))
        assert taken == set(definitions[knob]["examples"])
    metrics = words_taken(gputune, changed(PIPELINE, ("goal", "minimize"), "qqq"))
    assert metrics == set(definitions["goal"]["properties"]["limits"]["properties"])


@pytest.mark.parametrize(
    "route, value",
    [
        (("version",), 2),
        (("cuda",), {"source": "blend.cl"}),
        (("budget",), 30),
        (("steps",), []),
        (("steps", 0), {"kernel": "blend"}),
        (("steps", 0, "swap"), ["last", "out"]),
        (("steps", 1, "steps", 1, "global"), [1, 2, 3, 4]),
        (("steps", 1, "steps", 1, "args", 1), {"float5": 1}),
        (("buffers", "in", "type"), "real"),
        (("buffers", "in", "init", "random"), [1]),
        (("goal", "maximize"), "throughput"),
        (("sweep", "batch"), {"from": 1}),
        (("baseline", "batch"), [1, 2]),
    ],
)
def test_both_refuse_a_mistake(gputune: Gputune, route: Route, value: Any) -> None:
    gputune.copy("blend.cl")
    workload = changed(PIPELINE, route, value)
    assert not Draft7Validator(WORKLOAD).is_valid(workload)
    gputune.write("w.yaml", json.dumps(workload))
    gputune("run", "w.yaml", "--dry-run", code=2)


def test_a_profiles_keys_are_the_parsers() -> None:
    source = "".join(path.read_text() for path in (ROOT / "tuner" / "profile").glob("*.c"))
    rows = set(re.findall(r'\{"(\w+)", (?:\.kind = )?FIELD_(\w+)', source))
    kinds = {"string": "STRING", "number": "NUMBER", "boolean": "BOOLEAN", "object": "MAP"}
    described = set()
    for part in parts_of(PROFILE):
        for key, inner in part.get("properties", {}).items():
            *_, (_, inner) = places(PROFILE, inner, None)
            kind = "INTERVAL" if inner.get("maxItems") == 2 else "LIST"
            described.add((key, kinds.get(inner.get("type", "number"), kind)))
    assert len(rows) > 40 and rows <= described


def test_a_written_profile_is_described_in_full(gputune: Gputune) -> None:
    command = {key: value for key, value in COMMAND["command"].items() if key != "server"}
    gputune.write("w.yaml", json.dumps({**COMMAND, "command": command}))
    gputune("run", "w.yaml")
    profile = yaml.safe_load((gputune.folder / "w.profile.yaml").read_text())
    Draft7Validator(PROFILE).validate(profile)
    for route, schema in places(PROFILE, PROFILE, profile):
        if "properties" in schema:
            assert set(found_at(profile, route)) <= set(schema["properties"]), route
        for key in schema.get("required", []):
            lacking = {k: v for k, v in found_at(profile, route).items() if k != key}
            gputune.write("p.yaml", json.dumps(changed(profile, route, lacking)))
            gputune("report", "p.yaml", code=2)
