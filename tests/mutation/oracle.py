"""Finds what a fault does to the outputs, without gputune: the kernels run as C++ on the host."""

import random
import struct
import subprocess
from enum import Enum
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Sequence

from cases import BATCH, HERE, Buffer, Case

CODES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I",
         "long": "q", "ulong": "Q", "half": "e", "float": "f", "double": "d"}
# A value that is off by more than this share of itself is off by more than rounding.
ROUNDING = {"half": 5e-2, "float": 5e-4, "double": 5e-9}

Data = Dict[str, bytes]


class Effect(Enum):
    NONE = "change nothing"
    SLIGHT = "stay within rounding"
    WRONG = "change an output"
    UNSAFE = "leave their buffers or never end"


def scalars(buffer: Buffer) -> int:
    return buffer.count * (1 if buffer.role == "constant" else BATCH)


def size(buffer: Buffer) -> int:
    return scalars(buffer) * struct.calcsize(CODES[buffer.type])


def draw_data(case: Case, seed: int) -> Data:
    draws = random.Random(f"{seed} {case.name}")
    data = {}
    for name, buffer in case.buffers.items():
        if buffer.values is not None:
            low, high = buffer.values
            values = [draws.uniform(low, high) if buffer.type in ROUNDING
                      else draws.randint(int(low), int(high)) for _ in range(scalars(buffer))]
            data[name] = struct.pack(f"{len(values)}{CODES[buffer.type]}", *values)
    return data


def requests(case: Case, data: Data) -> Iterator[bytes]:
    """The items in each rotation, twice: what has no data is first of one filler, then another."""
    for turn in range(BATCH):
        for filler in (b"\x47", b"\xc9"):
            for name, buffer in case.buffers.items():
                content = data.get(name, filler * size(buffer))
                cut = 0 if buffer.role == "constant" else turn * len(content) // BATCH
                yield content[cut:] + content[:cut]


def macros(case: Case) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in case.defines.items())


def launches(case: Case) -> Iterator[str]:
    names = list(case.buffers)
    for launch in case.launches:
        shapes = [", ".join(map(str, [*sides, 1, 1, 1][:3]))
                  for sides in (launch.threads, launch.local)]
        args = ", ".join(f"b[{names.index(a)}]" if a in names else str(a) for a in launch.args)
        yield f"launch({{{shapes[0]}}}, {{{shapes[1]}}}, [=] {{ {launch.kernel}({args}); }});"


def build(case: Case, sources: Sequence[str], folder: Path) -> Path:
    parts = ['#include "on_host.hpp"', macros(case)]
    for number, source in enumerate(sources):
        parts += [f"namespace v{number} {{", source.replace('extern "C"', ""),
                  "static void run(const any_pointer *b) {", *launches(case), "}}"]
    sizes = ", ".join(str(size(buffer)) for buffer in case.buffers.values())
    runs = ", ".join(f"v{number}::run" for number in range(len(sources)))
    parts += [f"static const size_t buffer_bytes[] = {{{sizes}}};",
              f"static void (*const variants[])(const any_pointer *) = {{{runs}}};",
              '#include "run_on_host.hpp"']
    (folder / "oracle.cpp").write_text("\n".join(parts))
    subprocess.run(["c++", "-w", "-fsigned-char", "-fwrapv", "-fsanitize=bounds",
                    "-fsanitize-undefined-trap-on-error", f"-I{HERE}", "oracle.cpp", "-o",
                    "oracle"], cwd=folder, check=True)
    return folder / "oracle"


def differs(buffer: Buffer, got: bytes, wanted: bytes, one_scale: bool) -> bool:
    code = f"{scalars(buffer)}{CODES[buffer.type]}"
    share = ROUNDING.get(buffer.type, 0)
    right = struct.unpack(code, wanted)
    least = sum(map(abs, right)) / len(right) if one_scale else 0
    return any(not abs(a - b) <= share * max(abs(b), least)
               for a, b in zip(struct.unpack(code, got), right))


def judge(case: Case, got: Optional[bytes], wanted: bytes) -> Effect:
    if got is None:
        return Effect.UNSAFE
    effect, at = Effect.NONE, 0
    while at < len(wanted):
        for buffer in case.buffers.values():
            part = slice(at, at + size(buffer))
            at = part.stop
            if buffer.role in ("output", "inout") and got[part] != wanted[part]:
                if differs(buffer, got[part], wanted[part], case.one_scale):
                    return Effect.WRONG
                effect = Effect.SLIGHT
    return effect


def effects(case: Case, data: Data, sources: Sequence[str], folder: Path) -> List[Effect]:
    program = build(case, [case.source, *sources], folder)
    given = b"".join(requests(case, data))

    def run(number: int) -> Optional[bytes]:
        done = subprocess.run([program, str(number)], input=given, stdout=subprocess.PIPE)
        assert done.returncode <= 0, "the oracle has no memory"
        return done.stdout if done.returncode == 0 else None

    wanted = run(0)
    assert wanted, f"{case.name} fails without any fault"
    return [judge(case, run(number + 1), wanted) for number in range(len(sources))]
