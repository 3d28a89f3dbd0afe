"""Sharpens and thresholds frames with OpenCV, on OpenCL if it finds a device that it likes."""

import cv2
import numpy

noise = numpy.random.default_rng(1).integers(0, 255, (200, 300), dtype=numpy.uint8)
total = 0
for shift in range(30):
    frame = cv2.UMat(numpy.roll(noise, shift, 0))
    sharp = cv2.addWeighted(frame, 2, cv2.blur(frame, (3, 3)), -1, 0)
    total += int(cv2.threshold(sharp, 128, 1, cv2.THRESH_BINARY)[1].get().sum())
print(total)
