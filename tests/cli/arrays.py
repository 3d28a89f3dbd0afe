"""Writes the data files of workloads, without numpy."""

import struct
from pathlib import Path
from typing import Sequence

# For each code of the struct module, numpy's name.
DTYPES = {"B": "|u1", "H": "<u2", "i": "<i4", "I": "<u4", "e": "<f2", "f": "<f4"}


def save(path: Path, code: str, values: Sequence[float]) -> None:
    """As .npy if the name says so, else as raw bytes."""
    data = struct.pack(f"<{len(values)}{code}", *values)
    if path.suffix == ".npy":
        header = repr({"descr": DTYPES[code], "fortran_order": False, "shape": (len(values),)})
        data = b"\x93NUMPY\x01\x00\x76\x00" + f"{header:<117}\n".encode() + data
    path.write_bytes(data)
