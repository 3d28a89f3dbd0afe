"""`gputune init` on kernels: the preprocessor, sizes, structs, and what trying a draft tells."""

import ctypes.util
from typing import Any

import pytest
import yaml

from harness import BUILD, Gputune


def init(gputune: Gputune, source: str, *words: str, name: str = "k.cl") -> Any:
    """What init answers, with the draft under "workload" and the notes as one text."""
    gputune.write(name, source)
    answer = gputune.json("init", name, *words)
    return {**answer, "workload": yaml.safe_load(answer["text"]),
            "notes": "\n".join(answer["notes"])}


def sizes(workload: Any) -> dict[str, str]:
    return {name: f"batch * ({buffer['per_item']})" if "per_item" in buffer
            else str(buffer["count"]) for name, buffer in workload["buffers"].items()}


def steps(answer: Any) -> list[str]:
    return [step["kernel"] for step in answer["workload"]["steps"]]


X = "int x = get_global_id(0);"
XY = "int x = get_global_id(0), y = get_global_id(1);"


@pytest.mark.parametrize("numbers, body, a, b, threads", [
    ("int M, int N, int K", XY + "for (int k = 0; k < K; k++) b[y * N + x] += a[y * K + k];",
     "batch * (M * K)", "batch * (M * N)", ["N", "batch * M"]),
    ("int n", XY + "if (x < n && y < n) b[x * n + y] = a[y * n + x];",
     "n * n", "n * n", ["n", "n"]),
    ("int w, int h", X + "if (x < w * h) b[3 * x + 2] = a[x % w];",
     "w", "batch * (3 * w * h)", ["batch * w * h"]),
    ("int n, int taps", X + "if (x < n) for (int t = 0; t < taps; t++)"
     "b[x] += a[min(x + t, n - 1)];",
     "batch * (n)", "batch * (n)", ["batch * n"]),
    ("int edge, int n", X + "if (x >= edge && x < n - edge) *(b + x) = a[x / 4];",
     "batch * (ceil_div(n, 4) + 1)", "batch * (n)", ["batch * n"]),
    ("float f", X + "vstore4(vload2(x, a).xyxy, x, b);",
     "batch * (2 * elements)", "batch * (4 * elements)", ["batch * elements"]),
    ("int n, int rows", X + "int j = 0; while (j < rows) { b[x] += a[j * n + x]; j++; }",
     "batch * (n * rows)", "batch * (n)", ["batch * n"]),
    ("float f", "local float t[64]; t[get_local_id(0)] = a[get_global_id(0)];"
     "b[get_group_id(0)] = t[0];",
     "batch * (elements)", "batch * (ceil_div(elements, 64))", ["batch * elements"]),
    ("int w", "int x = 8 * get_group_id(0) + get_local_id(0);"
     "int y = 32 * get_group_id(1) + get_local_id(1);"
     "b[y * w + x] = a[x];", "w", "batch * (w * height)", ["w", "batch * height"]),
], ids=["product", "square", "flat", "clamped", "margin", "vectors", "columns", "groups",
        "tiles"])
def test_sizes_follow_from_subscripts(
    gputune: Gputune, numbers: str, body: str, a: str, b: str, threads: list[str]
) -> None:
    source = f"kernel void k(global const float *a, global float *b, {numbers}) {{ {body} }}"
    workload = init(gputune, source, "--no-try")["workload"]
    assert (sizes(workload), workload["steps"][0]["global"]) == ({"a": a, "b": b}, threads)


def test_the_preprocessor_joins_files_headers_and_macros(gputune: Gputune) -> None:
    gputune.write("my headers/types.h", """
        #if WIDE
        typedef long real;
        #else
        typedef char real;
        #endif
        #define MAP(name, op) kernel void name(global real *v) { v[get_global_id(0)] op; }
    """)
    gputune.write("second.txt", "MAP(add, += STEP)")
    answer = init(gputune, """
        #include <types.h>
        #if 0
        kernel void dead(global int *v) { if (1) {
        #endif
        MAP(twice, *= 2)
    """, "second.txt", "-Imy headers", "-DWIDE", "-D", "STEP=(1 + 'a')", name="first.inc")
    assert (answer["status"], steps(answer)) == ("ok", ["twice", "add"])
    workload = answer["workload"]
    assert workload["opencl"]["source"] == ["first.inc", "second.txt"]
    assert workload["buffers"] == {"v": {"role": "inout", "type": "long", "per_item": "elements"}}


def test_the_compiler_names_missing_macros_and_sizes_structs(gputune: Gputune) -> None:
    answer = init(gputune, """
        typedef struct { double d; char c; } pair;
        typedef enum { LOW, HIGH } level;
        typedef struct __attribute__((aligned(32))) { pair p; char c, more[2]; level l; } options;
        struct body { float4 at; int next; float mass[TILE / 8]; };
        kernel void k(global const struct body *in, global const REAL *w, global REAL *out,
                      options o)
        {
            size_t i = get_global_id(0);
            out[i] = w[in[i].next] * M_PI_F + in[i].mass[1] + o.more[1];
        }
    """)
    assert answer["status"] == "ok", answer["notes"]
    workload = answer["workload"]
    assert workload["opencl"]["defines"] == {"TILE": 16, "REAL": "'float'"}
    assert "Guessed REAL=float and TILE=16" in answer["notes"]
    assert sizes(workload)["in"] == "batch * (8 * elements)"
    assert workload["steps"][0]["args"][3]["struct"] == [
        {"double": 0.5}, {"char": 4}, {"uchar": [0] * 7}, {"char": 4}, {"char": [4, 4]},
        {"int": 4}, {"uchar": [0] * 8},
    ]


def test_kernels_that_fail_are_left_out_and_named(gputune: Gputune) -> None:
    answer = init(gputune, """
        int before(int i) { return i - 1; }
        kernel void good(global float *v) { v[get_global_id(0)] *= 2; }
        kernel void stray(global float *w) { w[before(get_global_id(0))] = 2; }
        kernel void line(read_only image1d_t picture) {}
    """)
    assert (answer["status"], steps(answer)) == ("ok", ["good"])
    assert "stray alone: wrong_output: a kernel wrote w[-1]" in answer["notes"]
    assert "doesn't tell the size of w" in answer["notes"]
    assert "# line is left out: its parameter picture" in answer["text"]
    assert "# stray is left out" in answer["text"]
    assert "w[-1]" not in answer["text"]


def test_a_batch_that_fails_is_taken_out(gputune: Gputune) -> None:
    answer = init(gputune, """
        kernel void k(global const float *in, global float *out)
        { if (get_global_id(0) < 1000) out[get_global_id(0)] = 2 * in[get_global_id(0)] + in[0]; }
    """)
    assert answer["status"] == "ok"
    assert sizes(answer["workload"]) == {"in": "elements", "out": "elements"}


def test_it_says_what_a_source_lacks(gputune: Gputune) -> None:
    answer = init(gputune, """
        #include "shapes/box.h"
        #ifndef PRECISION
        #error choose one
        #endif
        kernel void k(global int *v) { v[get_global_id(0)]++; }
    """)
    assert answer["status"] == "build_failed"
    for lack in "Didn't find shapes/box.h", "asks about PRECISION", "#error choose one":
        assert lack in answer["notes"]


def test_macros_that_grow_without_end_are_refused(gputune: Gputune) -> None:
    levels = "".join(f"#define M{i + 1} M{i} M{i} M{i} M{i}\n" for i in range(9))
    gputune.write("k.cl", f"#define M0 {'x' * 1000}\n{levels}M9")
    assert "over the limit of" in gputune("init", "k.cl", code=2).stderr


BLEND = """
    #include <cuda_fp16.h>
    struct table { const float *rows; int count; };
    __global__ void look_up(table t) {}
    extern "C" __global__ void blend(const float *in, float *out, int rounds)
    {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = in[i] * rounds * GAIN;
    }
"""


def test_cuda_is_known_by_its_text_and_needs_no_device(gputune: Gputune) -> None:
    answer = init(gputune, BLEND, name="kernels.h")
    assert (answer["status"], steps(answer)) == ("not_tried", ["blend"])
    assert "look_up is left out: its parameter t (table) holds pointers" in answer["notes"]
    space = gputune.json("run", "--dry-run")["space"]
    assert space["transfer"] == ["pageable", "pinned", "zero_copy"]


@pytest.mark.skipif(ctypes.util.find_library("nvrtc") is None, reason="NVRTC is not installed")
def test_nvrtc_names_missing_macros(gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests" / "cuda"), prepend=":")
    answer = init(gputune, BLEND.replace("#include <cuda_fp16.h>", ""), name="k.cuh")
    assert answer["workload"]["cuda"]["defines"] == {"GAIN": 16}
    assert answer["status"] == "ok", answer["notes"]


def test_a_3d_image_gets_a_depth(gputune: Gputune) -> None:
    answer = init(gputune, """
        kernel void slice(read_only image3d_t cube, write_only image2d_t flat)
        {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(flat, at, read_imagef(cube, (int4)(at, 1, 0)));
        }
    """)
    depths = [buffer["image"].get("depth") for buffer in answer["workload"]["buffers"].values()]
    assert (answer["status"], depths) == ("ok", [4, None])
