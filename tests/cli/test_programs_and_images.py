"""The parts of the workload format that captures need."""

import struct

import pytest

from harness import Gputune
from watching import STAND_IN

TWO_PROGRAMS = """
    opencl:
      programs:
        one: {source: a.cl, options: -DN=1}
        two: {source: a.cl, options: -DN=2}
    buffers:
      cube: {role: scratch, type: ushort, image: {width: 2, height: 2, depth: 2, normalized: true}}
      out: {role: output, type: float, count: 8, verify: {expect: 0.4}}
    steps:
      - {fill: cube, value: 13107}
      - {kernel: two.look, args: [cube, out], global: 8}
"""


@pytest.mark.parametrize("old, new, message", [
    ("", "", None),
    ("two.look", "look", "two programs have that kernel: write one.look or two.look"),
    ("type: ushort", "type: int", "a normalized image holds char, uchar, short or ushort"),
    ("depth: 2", "order: bgra", "bgra is for 4 channels"),
    ("      programs:", "      source: a.cl\n      programs:", "each has its own source"),
])
def test_programs_are_built_apart_and_images_normalized(gputune: Gputune, old: str, new: str,
                                                        message: str) -> None:
    gputune.write("a.cl", """
        kernel void look(read_only image3d_t cube, global float *out) {
            int i = get_global_id(0);
            out[i] = N * read_imagef(cube, (int4)(i & 1, i >> 1 & 1, i >> 2, 0)).x;
        }""")
    gputune.write("w.yaml", TWO_PROGRAMS.replace(old, new))
    done = gputune("measure", "w.yaml", "--time=1ms", code=2 if message else 0)
    assert message in done.stderr if message else "verified       yes" in done.stdout


def test_sampled_items_that_differ_only_in_their_middles_stay_right(gputune: Gputune) -> None:
    gputune.copy("cuda/blend.ptx")
    values = [float(item + 2 if at == 100 + 50 * item else 1)
              for item in range(3) for at in range(512)]
    (gputune.folder / "in.raw").write_bytes(struct.pack(f"{len(values)}f", *values))
    gputune.write("w.yaml", """
        cuda: {source: blend.ptx}
        buffers:
          in:  {role: input, type: float, per_item: 512, init: {file: in.raw}}
          out: {role: output, type: float, per_item: 512, verify: {expect: {file: in.raw}}}
        steps: [{kernel: blend, args: [in, out, 0], global: batch * 512}]
        host: {touch: sample}
    """)
    assert gputune.json("measure", "w.yaml", "--time=5ms", env=STAND_IN)["result"]["verified"]
