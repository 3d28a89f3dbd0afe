"""Plants one fault at a time in a kernel's source."""

import random
import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import Dict, Iterator, List, Tuple

from cases import Case

# A subscript that is no array's declaration, and holds no other.
SUBSCRIPT = r"(?<!float )(?<!float4 )\b(\w+)\[([^][]+)\]"
ACCESS = r"\b(LOAD|STORE)\((\w+), ([^,()]+)"
WRITE = r"(?:\b(?:OUTPUTS)\[[^;]*?\] [+]?=\s|STORE\(|atomic_inc\()[^;]*;"

# Each pattern's matches are replaced one at a time.
FAULTS: Dict[str, List[Tuple[str, str]]] = {
    "index": [(SUBSCRIPT, r"\1[(\2) ^ 1]"), (SUBSCRIPT, r"\1[(\2) / 2]"),
              (SUBSCRIPT, r"\1[(\2) == 5 ? 6 : (\2)]"), (ACCESS, r"\1(\2, ((\3) ^ 1)"),
              (ACCESS, r"\1(\2, ((\3) == 5 ? 6 : (\3))")],
    "bound": [(r" < ", " + 1 < "), (r" < ", " <= "), (r" <= ", " < "), (r" >= ", " > "),
              (r" > 0", " > 1"), (r"(for \(int \w+ = )0", r"\g<1>1")],
    "term": [(r" \+ ", " - "), (r" - ", " + "), (r" \* ", " + "), (r" \+= ", " = "),
             (r" \+= ", " -= "), (r"\b(\d+\.\d+f)", r"(1.01f * \1)")],
    "type": [(r"\bfloat (\w+ = )", r"int \1"), (r"\bWIDE (\w+ = )", r"NARROW \1"),
             (r"\b(?:int|size_t) (\w+ = )", r"uchar \1")],
    "missing write": [(WRITE, r"{ if (get_global_id(0) % 7 != 3) \g<0> }"),
                      (WRITE, r"{ if (get_global_id(0) + 1 < get_global_size(0)) \g<0> }"),
                      (WRITE, "{}")],
}


@dataclass
class Mutant:
    kind: str
    source: str
    change: str


def of_kind(case: Case, kind: str) -> Iterator[Mutant]:
    text = case.source
    outputs = "|".join(re.findall(r"(?<!const )\b\w+ \*(\w+)[,)]", text))
    for pattern, replacement in FAULTS[kind]:
        for found in re.finditer(pattern.replace("OUTPUTS", outputs), text):
            planted = text[:found.start()] + found.expand(replacement)
            line = planted[planted.rfind("\n", 0, found.start()) + 1:]
            rest = text[found.end():]
            if not line.startswith("#") and not re.search(r"for \(uchar \w+ = $", line):
                yield Mutant(kind, planted + rest, " ".join((line + rest.split("\n")[0]).split()))


def mutants(case: Case, seed: int) -> List[Mutant]:
    """All of them, with the kinds in turn, and each kind's in an order that the seed gives."""
    order = random.Random(f"{seed} {case.name}")
    kinds = [list(of_kind(case, kind)) for kind in FAULTS]
    for kind in kinds:
        order.shuffle(kind)
    return [mutant for turn in zip_longest(*kinds) for mutant in turn if mutant is not None]


def rewrites(case: Case) -> List[Mutant]:
    assert all(old in case.source for old, _ in case.rewrites), case.name
    return [Mutant("rewrite", case.source.replace(old, new), new) for old, new in case.rewrites]
