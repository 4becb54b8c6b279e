# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# REQUIRES: hip-headers
# RUN: %package %s 2>&1 | FileCheck %s --implicit-check-not=overlap
# CHECK: OK
"""Arrays on an AMD GPU, with stand-ins for HIP and for CuPy.

The stand-in's memory is the host's, and it says when two launches of one loaded
module could overlap.
"""

import ctypes
import os
import sys
import unittest
from types import SimpleNamespace

import numpy as np
import pumice
from modules import DYNAMIC, LINEAR, SPLIT, integers, linear, linear_arguments

# As PyTorch does, this loads a HIP that is not on the loader's path.
hip = ctypes.CDLL(os.environ["STAND_IN"] + "/libamdhip64.so")
os.environ["STANDIN_ARCH"] = "gfx1201"
stream = SimpleNamespace(ptr=0)


def allocate(size):
    address = ctypes.c_void_p()
    assert hip.hipMalloc(ctypes.byref(address), ctypes.c_size_t(size + 1)) == 0
    return SimpleNamespace(ptr=address.value, size=size)


class Array:
    def __init__(self, shape, dtype, data, strides):
        memory = (ctypes.c_char * data.size).from_address(data.ptr)
        self.host = np.ndarray(shape, dtype, memory, 0, strides)
        self.data, self.device = data, SimpleNamespace(id=0)

    def __getattr__(self, name):
        return getattr(self.host, name)


class Device:
    def __init__(self, ordinal):
        assert ordinal == 0

    def __enter__(self): ...
    def __exit__(self, *_): ...


sys.modules["cupy"] = SimpleNamespace(
    ndarray=Array,
    cuda=SimpleNamespace(
        runtime=SimpleNamespace(is_hip=True),
        Device=Device,
        alloc=allocate,
        get_current_stream=lambda _: stream,
    ),
)


def upload(array):
    copy = Array(array.shape, array.dtype, allocate(array.nbytes), array.strides)
    copy.host[...] = array
    return copy


class OnTheGpu(unittest.TestCase):
    def test_the_gpu_is_the_default_target(self):
        kernel, arguments = pumice.compile(LINEAR), linear_arguments()
        self.assertEqual(kernel.arch, "gfx1201")
        result = kernel(*map(upload, arguments))
        np.testing.assert_array_equal(result.host, linear(*arguments))
        np.testing.assert_array_equal(kernel(*arguments), linear(*arguments))

    def test_sizes_are_passed(self):
        x, w = integers(37, 256), integers(128, 256)
        result = pumice.compile(DYNAMIC)(upload(x), upload(w.T))
        np.testing.assert_array_equal(result.host, linear(x, w))

    def test_each_stream_and_each_graph_has_its_own_workspace(self):
        kernel, arguments = pumice.compile(LINEAR, config=SPLIT), linear_arguments()
        self.assertIn("workspace_bytes", kernel.launch_file)
        for stream.ptr, capture in [(7, ""), (8, ""), (7, ""), (7, "1"), (7, "2")]:
            os.environ["STANDIN_CAPTURE"] = capture
            result = kernel(*map(upload, arguments))
            np.testing.assert_array_equal(result.host, linear(*arguments))
        stream.ptr = 0

    def test_an_array_on_another_device_is_named(self):
        kernel, (x, w, b) = pumice.compile(LINEAR), linear_arguments()
        message = (
            "argument 1 is NumPy's, on the CPU, but argument 0 is CuPy's, on GPU 0"
        )
        with self.assertRaisesRegex(pumice.InvalidError, message):
            kernel(upload(x), w, upload(b))

    def test_a_kernel_for_another_wave_size_is_unsupported(self):
        with self.assertRaisesRegex(pumice.UnsupportedError, "waves of 64"):
            pumice.compile(LINEAR, "gfx942")(*map(upload, linear_arguments()))


unittest.main()
