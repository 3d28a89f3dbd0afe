"""`gputune init`: what it writes, and that the result runs."""

import sys
from typing import Any

import pytest
import yaml

from harness import Gputune

SAXPY = """
    // __kernel void commented_out(int x) {}
    #define REAL float
    typedef uint count_t;
    __kernel void saxpy(__global const REAL *restrict x, __global REAL *y, const REAL a,
                        __global float4 *wait, count_t limit, int rounds)
    {
        const size_t i = get_global_id(0);
        if (i >= limit)
            return;
        for (int r = 0; r < rounds; r++)
            y[i] += a * x[i];
        wait[i] = (float4)(x[i]);
    }
"""

SEVERAL = """
    typedef struct { int shift; float gain, bias; } options;
    kernel void turn(global const float *in, global float *turned, int w, int h, options o)
    {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < w && y < h)
            turned[x * h + y] = in[y * w + x] * o.gain + o.bias;
    }
    kernel __attribute__((reqd_work_group_size(8, 4, 1)))
    void flip(global float *turned, global float *out, local float *row, constant int *table)
    {
        size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
        size_t near = get_local_id(1) * 8 + get_local_id(0);
        row[near] = turned[at];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[at] = row[31 - near] + table[2];
    }
"""

IMAGE = """
    __kernel void tint(__read_only image2d_t in, __write_only image2d_t out, sampler_t s, float4 c)
    {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, c * read_imagef(in, s, at));
    }
"""


def draft(gputune: Gputune, *words: str) -> Any:
    gputune("init", *words)
    return yaml.safe_load((gputune.folder / "workload.yaml").read_text())


def roles(workload: Any) -> dict[str, str]:
    return {name: buffer["role"] for name, buffer in workload["buffers"].items()}


def assert_runs_verified(gputune: Gputune, *words: str) -> None:
    measured = gputune.json("measure", *words, "--time", "10ms")
    assert (measured["status"], measured["result"]["verified"]) == ("ok", True)


def test_an_elementwise_kernel_runs_as_written(gputune: Gputune) -> None:
    gputune.write("saxpy.cl", SAXPY)
    workload = draft(gputune, "saxpy.cl", "--no-try")
    assert roles(workload) == {"x": "input", "y": "inout", "saxpy_wait": "output"}
    assert [step["args"] for step in workload["steps"]] == [
        ["x", "y", 0.5, "saxpy_wait", {"uint": "batch * limit"}, 4]
    ]
    assert "verify" not in workload
    assert "- 4  # guessed: int rounds" in (gputune.folder / "workload.yaml").read_text()
    assert_runs_verified(gputune, "workload.yaml", "--set", "batch=3")


def test_several_kernels_pass_buffers_on(gputune: Gputune) -> None:
    gputune.write("several.cl", SEVERAL)
    workload = draft(gputune, "several.cl", "--no-try")
    assert roles(workload) == {
        "in": "input", "turned": "output", "out": "output", "table": "constant"
    }
    assert workload["steps"][0]["args"][2:4] == ["w", "batch * h"]
    assert workload["steps"][1]["local"] == [8, 4]
    assert_runs_verified(gputune, "workload.yaml", "--set", "batch=2")

    alone = draft(gputune, "several.cl", "--kernel", "flip", "--force", "--no-try")
    assert [step["kernel"] for step in alone["steps"]] == ["flip"]
    assert roles(alone)["turned"] == "input"


def test_the_source_is_found_from_the_workloads_folder(gputune: Gputune) -> None:
    gputune.write("it's #1/tint é.cl", IMAGE)
    (gputune.folder / "tuning").mkdir()
    written = gputune.json("init", "it's #1/tint é.cl", "-o", "tuning/tint.yaml")
    assert written["file"] == "tuning/tint.yaml"
    assert yaml.safe_load(written["text"])["opencl"]["source"] == "../it's #1/tint é.cl"
    assert_runs_verified(gputune, "tuning/tint.yaml")


def test_cuda_needs_no_device(gputune: Gputune) -> None:
    gputune.write("scale.cu", """
        namespace ops {
        __device__ float twice(float x) { return 2 * x; }
        template <typename T>
        __global__ void __launch_bounds__(256)
        scale(const T *__restrict__ in, unsigned long long *out, size_t n, T by)
        {
            size_t i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) out[i] = in[i] * by;
        }
        }
        extern "C" __global__ void clear(uint8_t *bytes) { bytes[threadIdx.x] = 0; }
    """)
    workload = draft(gputune, "scale.cu")
    assert [step["kernel"] for step in workload["steps"]] == ["ops::scale<float>", "clear"]
    assert [buffer["type"] for buffer in workload["buffers"].values()] == [
        "float", "ulong", "uchar"
    ]
    assert workload["steps"][0]["args"] == ["in", "out", "batch * n", {"float": 0.5}]
    gputune("run", "--dry-run")


def test_a_command_gets_the_words_that_were_typed(gputune: Gputune) -> None:
    gputune.write("echo.py", """
        import os, sys
        open("seen", "w").write(repr([os.environ["MODE"], *sys.argv[1:]]))
    """)
    odd = ["", "a 'b' \"c\" \\ #d", "${HOME}", '{"k": {1}}', "two\nlines", "é;", "{{batch"]
    workload = draft(gputune, "--", "MODE=a: b", sys.executable, "echo.py", "--batch-size=8",
                     "--threads", "2", "{tile}", *odd)
    assert workload["sweep"] == {"batch": [4, 8, 16, 32]}
    assert workload["baseline"] == {"batch": 8, "threads": 2}
    assert workload["command"]["files"] == ["echo.py"]
    gputune("measure", "workload.yaml", "--time", "1ms")
    assert (gputune.folder / "seen").read_text() == repr(
        ["a: b", "--batch-size=8", "--threads", "2", "1", *odd]
    )


def test_it_knows_benchmark_app(gputune: Gputune) -> None:
    gputune.write("benchmark_app", """
        #!/bin/sh
        echo "$@" > seen
        echo '[ INFO ]    Median:        57.66 ms'
        echo '[ INFO ] Throughput:   1029.22 FPS'
    """).chmod(0o755)
    gputune.write("m.xml", "")
    gputune.write("m.bin", "")
    workload = draft(gputune, "--", "./benchmark_app", "-m", "m.xml", "--perf_hint", "none",
                     "-b", "2")
    assert workload["command"]["files"] == ["./benchmark_app", "m.xml", "m.bin"]
    measured = gputune.json("measure", "workload.yaml", "--time", "1ms")
    result = measured["result"]
    assert result["throughput"] == pytest.approx(1029.22, rel=0.01)
    assert result["latency_p50_us"] == pytest.approx(57660, rel=0.01)
    assert (gputune.folder / "seen").read_text() == "-m m.xml --perf_hint none -b 2\n"
    streams = ["measure", "workload.yaml", "--time=1ms", "--set=nstreams_flag=-nstreams=2"]
    gputune(*streams, "--set=hint_flag=-hint=none")
    assert (gputune.folder / "seen").read_text().endswith("-b 2 -hint=none -nstreams=2\n")
    assert "hint_flag" in gputune(*streams, code=2).stderr


@pytest.mark.parametrize("words, complaint", [
    (["saxpy.cl"], "--force"),
    (["saxpy.cl", "--force", "-o", "saxpy.cl"], "the source itself"),
    (["saxpy.cl", "--force", "--kernel", "sax"], "It has saxpy"),
    (["cut.cl", "--force"], "found no kernel"),
    (["gone.cl", "--force"], "can't read gone.cl"),
    (["program.py", "--force"], "init -- COMMAND"),
    (["uses.cl", "--force", "--no-try", "-o", "saxpy.cl"], "the source itself"),
    (["saxpy.cl", "--", "true"], "either"),
    (["--"], "either"),
])
def test_a_refusal_loses_nothing(gputune: Gputune, words: list[str], complaint: str) -> None:
    gputune.write("saxpy.cl", SAXPY)
    gputune.write("cut.cl", "__kernel void cut(__global float *x /* ")
    gputune.write("uses.cl", '#include "saxpy.cl"')
    gputune.write("program.py", "# include nothing\nprint('it')")
    gputune.write("workload.yaml", "mine")
    before = {path: path.read_bytes() for path in gputune.folder.iterdir()}
    assert complaint in gputune("init", *words, code=2).stderr
    assert {path: path.read_bytes() for path in gputune.folder.iterdir()} == before


def test_a_dash_prints_it(gputune: Gputune) -> None:
    assert yaml.safe_load(gputune("init", "-o", "-", "--", "ls").stdout)["command"]["run"] == "ls"
    assert not list(gputune.folder.iterdir())
