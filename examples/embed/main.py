#!/usr/bin/python3
"""usage: main.py LIBRARY. Calls the matmul kernel of that shared library on NumPy arrays."""

import ctypes
import sys

import numpy as np

library = ctypes.CDLL(sys.argv[1])

# With these types declared, ctypes refuses an array of the wrong dtype, shape or layout.
library.matmul.argtypes = [
    np.ctypeslib.ndpointer(np.float32, shape=shape, flags="C_CONTIGUOUS")
    for shape in [(128, 256), (256, 128), (128, 128)]
]
library.matmul.restype = None

random = np.random.RandomState(0)
a = random.standard_normal((128, 256)).astype(np.float32)
b = random.standard_normal((256, 128)).astype(np.float32)
c = np.empty((128, 128), np.float32)
library.matmul(a, b, c)

print("close to a @ b:", np.allclose(c, a @ b, atol=1e-3))
in_order = sum((np.outer(a[:, k], b[k]) for k in range(256)), np.zeros_like(c))
print("equal to the products added in order:", np.array_equal(c, in_order))
