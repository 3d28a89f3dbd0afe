"""Usage: workers.py fork|spawn. Two workers, which build their kernel for every job."""

import multiprocessing
import sys

import numpy
import pyopencl as cl

SOURCE = "kernel void root(global float *x) { x[get_global_id(0)] = sqrt(x[get_global_id(0)]); }"


def work(first):
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    total = 0.0
    for job in range(first, first + 12):
        data = numpy.arange(job, job + 65536, dtype=numpy.float32)
        buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
        cl.Program(queue.context, SOURCE).build().root(queue, data.shape, None, buffer)
        cl.enqueue_copy(queue, data, buffer)
        total += data.sum()
    return total


if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(2, maxtasksperchild=1) as pool:
        print(pool.map(work, [0, 12]))
