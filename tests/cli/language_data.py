"""Inputs for the workloads in tests/fixtures/language, and their outputs, worked out here."""

import itertools
import random
from collections import Counter, deque
from pathlib import Path
from typing import Callable, List, Sequence

from arrays import save

# In each file. It is prime to every batch tried, so requests start all over the file.
ITEMS = 7


def reals(count: int, seed: int = 1) -> List[float]:
    generator = random.Random(seed)
    return [generator.random() for _ in range(count)]


def integers(count: int, below: int, seed: int = 2) -> List[int]:
    return [int(x * below) for x in reals(count, seed)]


def split(values: Sequence[float], length: int) -> List[Sequence[float]]:
    return [values[start:start + length] for start in range(0, len(values), length)]


def elementwise(folder: Path, length: int, function: Callable[[int, float], float]) -> None:
    values = reals(ITEMS * length)
    save(folder / "in.npy", "f", values)
    save(folder / "out.npy", "f", [function(i, x) for i, x in enumerate(values)])


def stencil(folder: Path, passes: int = 3) -> None:
    def diffuse(plate: Sequence[float]) -> List[float]:
        def at(x: int, y: int) -> float:
            return plate[y % 8 * 12 + x % 12]

        return [
            at(x, y) / 2 + (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)) / 8
            for y in range(8)
            for x in range(12)
        ]

    values = reals(ITEMS * 96)
    save(folder / "plate.npy", "f", values)
    for _ in range(passes):
        values = [cell for plate in split(values, 96) for cell in diffuse(plate)]
    save(folder / "expected.npy", "f", values)


def search(folder: Path) -> None:
    """The graph looks alike from every root, so all searches take the same number of passes. Its
    odd nodes can't be reached from its even ones."""
    nodes = 60
    edges = [[(node + step) % nodes for step in (2, 14)] for node in range(nodes)]
    roots = integers(ITEMS, nodes)
    depths: List[int] = []
    for root in roots:
        found = {root: 0}
        queue = deque([root])
        while queue:
            node = queue.popleft()
            for target in edges[node]:
                if target not in found:
                    found[target] = found[node] + 1
                    queue.append(target)
        depths += [found.get(node, -1) for node in range(nodes)]
    save(folder / "starts.raw", "i", range(0, 2 * nodes + 1, 2))
    save(folder / "targets.raw", "i", [target for row in edges for target in row])
    save(folder / "roots.raw", "i", roots)
    save(folder / "depths.raw", "i", depths)
    save(folder / "passes.raw", "i", [max(depths) + 1] * ITEMS)


def sparse(folder: Path) -> None:
    """Some rows are empty."""
    starts = [0, *itertools.accumulate(integers(33, 6))]
    columns = integers(starts[-1], 50, seed=3)
    values = reals(starts[-1], seed=4)
    x = reals(ITEMS * 50)
    y = [
        sum(values[k] * item[columns[k]] for k in range(start, end))
        for item in split(x, 50)
        for start, end in zip(starts, starts[1:])
    ]
    save(folder / "starts.npy", "i", starts)
    save(folder / "columns.npy", "H", columns)
    for name, data in {"values": values, "x": x, "y": y}.items():
        save(folder / f"{name}.npy", "f", data)


def reduction(folder: Path) -> None:
    terms = reals(ITEMS * 384)
    save(folder / "terms.npy", "f", terms)
    save(folder / "others.npy", "f", [terms[0] + 1, *terms[1:]])
    save(folder / "partial.npy", "f", [sum(group) for group in split(terms, 64)])


def histogram(folder: Path) -> None:
    pixels = integers(ITEMS * 999, 256)
    counts = [Counter(pixel // 16 for pixel in item) for item in split(pixels, 999)]
    save(folder / "pixels.raw", "B", pixels)
    save(folder / "bins.npy", "I", [count[shade] for count in counts for shade in range(16)])


def struct(folder: Path) -> None:
    elementwise(folder, 40, lambda _, x: -(x * 1.5 + 0.25) + 5 + 2 * -3 + 3 * 7 - 11)


def vectors(folder: Path) -> None:
    elementwise(folder, 40, lambda i, x: x * (1, 2, 0.5, -4)[i % 4] + (49, 4, 25, 0)[i % 4])


def items(folder: Path, length: int = 37) -> None:
    values = integers(ITEMS * length, 1000)
    counts = integers(ITEMS * length, 1000, seed=5)
    save(folder / "in.npy", "i", values)
    save(folder / "out.npy", "i", [x for item in split(values, length) for x in reversed(item)])
    save(folder / "counts.npy", "i", counts)
    save(folder / "counted.npy", "i", [a + b for a, b in zip(values, counts)])


def image(folder: Path) -> None:
    values = reals(8 * 4 * 4)
    rows = split(values, 8 * 4)
    save(folder / "in.npy", "f", values)
    save(folder / "out.npy", "f", [(r[i] + r[(i + 4) % 32]) / 2 for r in rows for i in range(32)])


def sources(folder: Path) -> None:
    elementwise(folder, 24, lambda _, x: (3 * x * x + 0.25) * 2)
