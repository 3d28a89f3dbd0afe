#!/usr/bin/env python3
"""Writes gru.xml and gru.bin beside this script: one GRU layer with seeded random weights."""

from pathlib import Path

import numpy as np
import openvino as ov
from openvino import opset13 as ops

STEPS = 64
FEATURES = 128
HIDDEN = 256
GATES = 3


def make_model() -> ov.Model:
    random = np.random.default_rng(0)

    def weights(*shape: int) -> ov.Node:
        return ops.constant((random.uniform(-1, 1, shape) / HIDDEN**0.5).astype(np.float32))

    frames = ops.parameter([1, STEPS, FEATURES], np.float32, name="frames")
    state = ops.parameter([1, 1, HIDDEN], np.float32, name="state")
    # benchmark_app's -b resizes the dimension called N, and all that follows from it.
    for parameter in (frames, state):
        parameter.set_layout(ov.Layout("N..."))
    batch = ops.gather(ops.shape_of(frames), [0], 0)
    gru = ops.gru_sequence(
        frames,
        state,
        ops.broadcast(ops.constant(np.int32(STEPS)), batch),
        weights(1, GATES * HIDDEN, FEATURES),
        weights(1, GATES * HIDDEN, HIDDEN),
        weights(1, GATES * HIDDEN),
        HIDDEN,
        "forward",
    )
    return ov.Model([gru.output(1)], [frames, state], "gru")


if __name__ == "__main__":
    ov.save_model(make_model(), Path(__file__).with_name("gru.xml"), compress_to_fp16=False)
