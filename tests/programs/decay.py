"""Lets values decay with PyOpenCL, and uploads their rates anew at every step."""

import numpy
import pyopencl
import pyopencl.array

queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
rates = numpy.linspace(0.9, 1, 50000, dtype="f4")
values = pyopencl.array.to_device(queue, numpy.ones_like(rates))
for step in range(100):
    values = values * pyopencl.array.to_device(queue, rates)
    left = pyopencl.array.sum(values).get()
print(left)
