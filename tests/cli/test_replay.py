"""gputune replay, and how it reads recorded spaces."""

import random
from pathlib import Path

import pytest

from harness import Gputune

ROWS = [
    (mode, str(batch), "" if batch == 5 else f"{cost + abs(batch - 9) / 4:.2f}")
    for mode, cost in (("pageable", 3), ("pinned", 1.5), ("mapped", 2))
    for batch in range(1, 13)
    if (mode, batch) != ("mapped", 2)
]
CLEAN = "".join(",".join(row) + "\n" for row in [("transfer", "batch", "time_ms"), *ROWS])
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
QUOTED = "".join('"' + line.replace(";", '","') + '"\n' for line in SEMICOLONS.splitlines())


def test_tries_distinct_rows_and_reports_the_best_of_them(gputune: Gputune) -> None:
    space = gputune.write("space.csv", CLEAN)
    found = gputune.json("replay", space, "--trials", "6", "--seed", "3")
    assert len(set(found["rows"])) == 6
    assert found["time_ms"] == min(float(ROWS[row][2] or "inf") for row in found["rows"])
    assert found["settled_after"] is None
    longer = gputune.json("replay", space, "--trials", "1000", "--seed", "3")
    assert longer["rows"][:6] == found["rows"]
    assert sorted(longer["rows"]) == list(range(len(ROWS)))
    assert gputune.json("replay", space, "--trials", "6", "--seed", "4")["rows"] != found["rows"]


def test_text_names_the_best_setting(gputune: Gputune) -> None:
    text = gputune("replay", gputune.write("space.csv", CLEAN)).stdout
    assert "row 20, at 1.5 ms:\n  transfer: pinned\n  batch: 9\n" in text
    assert "the score is 1.000" in text


def test_an_untried_row_has_no_influence(gputune: Gputune) -> None:
    before = gputune.json("replay", gputune.write("a.csv", CLEAN), "--trials", "15")
    changed = [row if i in before["rows"] else (*row[:2], "0.01") for i, row in enumerate(ROWS)]
    text = "transfer,batch,time_ms\n" + "\n".join(",".join(row) for row in changed)
    assert gputune.json("replay", gputune.write("b.csv", text), "--trials", "15") == before


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), id="crlf-bom"),
        pytest.param(CLEAN.replace("\n", "\r").encode(), id="cr"),
        pytest.param(CLEAN.replace(",", "\t").encode("utf-16"), id="tabs-utf16"),
        pytest.param(("\ufeff" + CLEAN).encode("utf-16-be"), id="utf16-be"),
        pytest.param(SEMICOLONS.encode(), id="semicolons"),
        pytest.param(QUOTED.encode(), id="quoted"),
        pytest.param(("\n" + CLEAN.replace("\n", "\n \n,,\n")).encode(), id="blank-rows"),
        pytest.param(("sep=,\r\n" + CLEAN).encode(), id="separator-line"),
        pytest.param(CLEAN.encode("utf-16-be"), id="utf-16-unmarked"),
        pytest.param(CLEAN.replace(",", " , ").rstrip().encode(), id="padded"),
        pytest.param(CLEAN.replace("\n", ",\n").encode(), id="trailing-separator"),
        pytest.param(CLEAN.replace("pinned,9,", "pinned,9.0,").encode(), id="respelled"),
        pytest.param(CLEAN.replace(",\n", ",NaN\n").encode(), id="nan"),
        pytest.param(CLEAN.replace("pinned", '"pin,""\nned"').encode(), id="escapes"),
        pytest.param(
            "".join(
                f"{i or 'cost_ms'},{line}\n" for i, line in enumerate(CLEAN.splitlines())
            ).encode(),
            id="cost",
        ),
    ],
)
def test_dialects_give_the_same_result(gputune: Gputune, tmp_path: Path, content: bytes) -> None:
    (tmp_path / "other é.csv").write_bytes(content)
    clean = gputune.json("replay", gputune.write("clean.csv", CLEAN), "--trials", "15")
    assert gputune.json("replay", "other é.csv", "--trials", "15") == clean


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "s.csv is empty"),
        ("ab\0c", "s.csv is not text"),
        ("a,time\n1,2\n", "s.csv:1: the header must name each knob, and a column time_ms"),
        ("time_ms\n1\n", "s.csv:1: the header must name each knob"),
        ("a,time_ms\n", "s.csv:1: no row follows"),
        ("a,a,time_ms\n1,1,1\n", "s.csv:1: two columns are named 'a'"),
        (",a,time_ms\n1,1,1\n", "s.csv:1: column 1 has no name"),
        ("a,time_ms\n1,2,5\n", "s.csv:2: this row has 3 cells, and the header has 2. A decimal"),
        ("a,time_ms\n\n1\n", "s.csv:3: this row has 1 cells"),
        ("a,time_ms\n1,2\n\n1.0,3\n", "s.csv:4: line 2 has the same setting"),
        ("a,time_ms\r\n1,2\r\n2,fast\r\n", "s.csv:3: time_ms is 'fast'"),
        ("a,time_ms\n1,0\n", "s.csv:2: time_ms is '0'"),
        ('a,time_ms\n1,"1,250"\n', "s.csv:2: '1,250' may have its thousands marked"),
        ('a,time_ms\n512,1\n"1,024",2\n', "s.csv:3: '1,024' may have its thousands marked"),
        ("a;time_ms\n512;1,5\n1.024;2\n", "s.csv:3: '1.024' may have its thousands marked"),
        ("a\ttime_ms\n1\t1,250\n2\t2.5\n", "s.csv:2: '1,250' may have its thousands marked"),
        ("a;time_ms\n1 024;2\n", "s.csv:2: '1 024' may have its thousands marked"),
        ("a;time_ms\n1;1.250,5\n", "s.csv:2: '1.250,5' may have its thousands marked"),
        ("Times\na,time_ms\n1,2\n", "the header has 1. No title may stand above"),
        ('a,time_ms\n"1,2\n', "s.csv:2: a quoted cell must end with its quote"),
        pytest.param("a," * 300, "limit of 256 columns", id="columns"),
        pytest.param("".join(f"k{i}," for i in range(53)), "limit of 52 knobs", id="knobs"),
        pytest.param("a,time_ms\n" + "1,1\n" * 500_001, "limit of 500000 rows", id="rows"),
        pytest.param(
            "a,time_ms\n" + "".join(f"{i},1\n" for i in range(65536)),
            "'a' is over the limit of 65535 values",
            id="values",
        ),
    ],
)
def test_mistakes_name_their_line(gputune: Gputune, content: str, message: str) -> None:
    assert message in gputune("replay", gputune.write("s.csv", content), code=2).stderr


def test_exits_1_if_every_trial_fails(gputune: Gputune) -> None:
    found = gputune.json("replay", gputune.write("s.csv", "a,time_ms\n1,\n2,\n"), code=1)
    assert found["time_ms"] is None
    assert sorted(found["rows"]) == [0, 1]


def test_rows_scattered_over_a_vast_space_are_searched(gputune: Gputune) -> None:
    chance = random.Random(1)
    rows = [[chance.randrange(10) for _ in range(12)] for _ in range(1000)]
    times = [1 + sum(row[:4]) for row in rows]
    lines = [",".join(map(str, [*row, time])) for row, time in zip(rows, times)]
    header = "".join(f"k{i}," for i in range(12)) + "time_ms"
    space = gputune.write("s.csv", "\n".join([header, *lines]))
    found = gputune.json("replay", space, "--trials", "40")
    assert len(set(found["rows"])) == 40
    assert found["time_ms"] == min(times)
