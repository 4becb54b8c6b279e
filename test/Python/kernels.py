# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %package %s
"""`pumice.compile`, and its kernels on NumPy's arrays."""

import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pumice
import pumice_tool
from modules import DYNAMIC, LINEAR, SPLIT, integers, linear, linear_arguments


def command(*words):
    return pumice_tool.attempt("pumice", *words).check().data


class Compiling(unittest.TestCase):
    def test_it_gives_what_the_command_does(self):
        kernel = pumice.compile(LINEAR, "gfx1100", SPLIT)
        flags = [LINEAR, "--arch=gfx1100", f"--perf-config={SPLIT}"]
        self.assertEqual(kernel.code_object, command("compile", *flags, "-o", "-"))
        self.assertEqual(kernel.explain(), command("explain", *flags).decode())
        self.assertIn("<html", kernel.explain(html=True))
        self.assertEqual(kernel.arch, "gfx1100")
        self.assertIn("numSplits=4", kernel.config)
        self.assertIn(f"{kernel.lds_bytes} bytes", kernel.explain())

    def test_a_module_is_text_or_a_path_as_editors_save_it(self):
        text = LINEAR.read_text()
        Path("wide.mlir").write_text(text, "utf-16", newline="\r\n")
        expected = pumice.compile(text).code_object
        for module in (str(LINEAR), "wide.mlir", "\ufeff" + text, text.encode()):
            self.assertEqual(pumice.compile(module).code_object, expected)

    def test_remarks_are_kept(self):
        self.assertEqual(pumice.compile(LINEAR).remarks, "")
        kernel = pumice.compile(LINEAR, config="gemm:splitKFactor=4")
        self.assertIn("linear_relu.mlir:", kernel.remarks)

    def test_invalid_and_unsupported_differ(self):
        text = LINEAR.read_text()
        thread = command("compile", LINEAR, "--emit", "thread")
        for arguments, error, message in [
            ([text.replace("f16", "f64")], pumice.UnsupportedError, "f64"),
            ([text.replace("%bias {", "%b {")], pumice.InvalidError, r"<module>:\d+:"),
            ([text, "gfx9999"], pumice.UnsupportedError, "gfx9999"),
            ([text, None, "gemm:tile=3"], pumice.InvalidError, "tile"),
            (["missing.mlir"], pumice.InvalidError, "missing.mlir"),
            ([""], pumice.InvalidError, "is empty"),
            ([b"func.func @\xff"], pumice.InvalidError, "<module>"),
            ([thread], pumice.InvalidError, "migraphx dialect"),
            ([7], pumice.InvalidError, "is a int"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                pumice.compile(*arguments)

    def test_a_missing_gpu_is_unavailable(self):
        with self.assertRaises(pumice.UnavailableError):
            pumice.devices.open_gpu(pumice.devices.Gpu(True, 0))

    def test_other_threads_run_meanwhile(self):
        source = pumice._core.Source(LINEAR.read_bytes(), b"", "", "")
        turns, done = [], threading.Event()

        def count():
            while not done.wait(0.001):
                turns.append(time.monotonic())

        threading.Thread(target=count).start()
        spans = []
        for _ in range(20):
            start = time.monotonic()
            source.compile()
            spans.append((start, time.monotonic()))
        done.set()
        # With the GIL held, the other thread would get a turn only at either end.
        self.assertTrue(any(sum(a < t < b for t in turns) > 4 for a, b in spans))

    def test_threads_get_the_same_code(self):
        with ThreadPoolExecutor(4) as pool:
            kernels = list(pool.map(pumice.compile, [LINEAR] * 8))
        self.assertEqual(len({kernel.code_object for kernel in kernels}), 1)


class Calling(unittest.TestCase):
    def test_numpy_arrays_run_on_the_simulator(self):
        arguments = linear_arguments()
        arguments[0].flags.writeable = False
        for arch, config in [(None, None), ("gfx1201", SPLIT)]:
            result = pumice.compile(LINEAR, arch, config)(*arguments)
            self.assertEqual(result.dtype, np.float16)
            np.testing.assert_array_equal(result, linear(*arguments))

    def test_a_wrong_argument_is_named(self):
        kernel, (x, w, b) = pumice.compile(LINEAR), linear_arguments()
        for arguments, message in [
            ([x, w], "takes 3 arguments, but got 2"),
            ([x, w[:64], b], r"argument 1 has the shape \(64, 256\), but must have"),
            ([x, w, b.astype("f4")], "argument 2 has the type float32"),
            ([x, w, b.astype(">f2")], "argument 2 has the type byte-swapped"),
            ([np.asfortranarray(x), w, b], r"argument 0 has the strides \(1, 100\)"),
            ([x, w, b[::-1]], r"argument 2 has the strides \(-1,\)"),
            ([x, w, list(b)], "argument 2 is a list"),
        ]:
            with self.subTest(message):
                self.assertRaisesRegex(pumice.InvalidError, message, kernel, *arguments)

    def test_sizes_come_from_the_arrays(self):
        kernel, w = pumice.compile(DYNAMIC), integers(128, 256)
        self.assertEqual(kernel.size_names, ("tokens", "arg0_stride0"))
        for x in (*(integers(n, 256) for n in (0, 1, 77)), integers(9, 512)[:, 256:]):
            np.testing.assert_array_equal(kernel(x, w.T), linear(x, w))
        for x, message in [
            (integers(513, 256), "'tokens' is 513"),
            (integers(5, 257)[:, 1:], "'arg0_stride0' is 257"),
            (integers(5, 256)[::-1], "argument 0 has the strides"),
            (integers(256), r"argument 0 .* must have \(tokens, 256\)"),
        ]:
            self.assertRaisesRegex(pumice.InvalidError, message, kernel, x, w.T)

    def test_a_size_that_no_array_shows_is_a_keyword(self):
        kernel = pumice.compile("""
            !t = !migraphx.shaped<?xsi32, 1>
            func.func @f() -> (!t, !t) attributes {rock.arch = "gfx942",
                rock.size_hints = {result0_length0 = {name = "n"}}} {
              %0 = migraphx.iota {axis = 0} : !t
              %1 = migraphx.neg %0 : !t -> !t
              return %0, %1 : !t, !t
            }""")
        np.testing.assert_array_equal(kernel(n=3), [[0, 1, 2], [0, -1, -2]])
        self.assertRaisesRegex(pumice.InvalidError, "pass n=N", kernel)
        self.assertRaisesRegex(pumice.InvalidError, "m=3 is no size", kernel, m=3)

    def test_results_have_the_modules_strides(self):
        text = LINEAR.read_text().replace("100x128xf16, 128x1", "100x128xf16, 1x104")
        result = pumice.compile(text)(*linear_arguments())
        self.assertEqual(result.strides, (2, 208))
        np.testing.assert_array_equal(result, linear(*linear_arguments()))


unittest.main()
