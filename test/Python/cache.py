# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %package %s
"""Kernels on disk."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

import pumice
from modules import LINEAR
from pumice import cache

TEXT, FOLDER = LINEAR.read_text(), cache.get_folder()


def is_cached(text=TEXT, arch="gfx942"):
    return cache.compile_cached(text, arch)[1]


class Cache(unittest.TestCase):
    def setUp(self):
        shutil.rmtree(FOLDER, ignore_errors=True)
        self.code = cache.compile_cached(TEXT, "gfx942")[0].code
        (self.entry,) = FOLDER.iterdir()

    def test_the_key_is_the_module_the_target_and_the_build(self):
        self.assertTrue(is_cached())
        self.assertFalse(is_cached(TEXT.replace("migraphx.relu", "migraphx.abs")))
        self.assertFalse(is_cached(arch="gfx1100"))
        with mock.patch.object(cache, "identify_build", lambda: "another"):
            self.assertFalse(is_cached())
        with mock.patch.dict(os.environ, PUMICE_NO_WORKSPACE="1"):
            self.assertFalse(is_cached())

    def test_a_damaged_entry_is_replaced(self):
        good = self.entry.read_bytes()
        is_cached(arch="gfx1100")
        (other,) = set(FOLDER.iterdir()) - {self.entry}
        flipped = good[:-99] + bytes([good[-99] ^ 1]) + good[-98:]
        for bad in (b"", good[:20], good[:-1], flipped, other.read_bytes()):
            self.entry.write_bytes(bad)
            program, was_cached = cache.compile_cached(TEXT, "gfx942")
            self.assertEqual((program.code, was_cached), (self.code, False))
            self.assertEqual(self.entry.read_bytes(), good)

    def test_a_bad_body_under_its_own_hash_is_replaced(self):
        good = self.entry.read_bytes()
        launch = json.loads(cache.compile_cached(TEXT, "gfx942")[0].launch_file)
        unsized = [{"name": "a", "role": "input", "offset": 0, "size": 8}]
        lines = [b"", b"\xff", b"[" * 10**5, b"[1, 2]", b'["{}", ""]']
        unstrided = [unsized[0] | {"dtype": "int8", "shape": [2], "bytes": 2}]
        for change in ({"arch": "\ud800"}, {"args": unsized}, {"args": unstrided}):
            lines.append(json.dumps([json.dumps(launch | change), ""]).encode())
        for body in (b"", *(line + b"\n" + self.code for line in lines)):
            self.entry.write_bytes(cache._sign(self.entry.name, body) + body)
            self.assertFalse(is_cached())
            self.assertEqual(self.entry.read_bytes(), good)

    def test_an_entry_past_the_limit_is_neither_read_nor_written(self):
        size = self.entry.stat().st_size - 32
        with mock.patch.object(cache, "_MAX_BYTES", size):
            self.assertTrue(is_cached())
        with mock.patch.object(cache, "_MAX_BYTES", size - 1):
            self.assertFalse(is_cached())
            self.entry.unlink()
            self.assertFalse(is_cached())
        self.assertEqual(list(FOLDER.iterdir()), [])

    def test_a_module_past_the_limit_is_refused(self):
        with open("large.mlir", "wb") as file:
            file.truncate(1 << 36)
        for module in (Path("large.mlir"), bytes((512 << 20) + 1)):
            with self.assertRaisesRegex(pumice.UnsupportedError, "at most 512 MiB"):
                pumice.compile(module)
        os.unlink("large.mlir")

    def test_processes_may_write_one_entry_at_once(self):
        script = f"""if True:
            import pathlib, pumice.cache
            for _ in range(10):
                pathlib.Path({str(self.entry)!r}).unlink(missing_ok=True)
                program, _ = pumice.cache.compile_cached({TEXT!r}, "gfx942")
                assert program.code == {self.code!r}"""
        command = [sys.executable, "-Werror", "-c", script]
        processes = [subprocess.Popen(command) for _ in range(3)]
        self.assertEqual([process.wait() for process in processes], [0, 0, 0])
        self.assertEqual(list(FOLDER.iterdir()), [self.entry])

    def test_a_folder_that_cannot_be_written_only_warns(self):
        Path("file").touch()
        with mock.patch.dict(os.environ, PUMICE_CACHE_DIR="file/cache"):
            with self.assertWarnsRegex(UserWarning, "PUMICE_CACHE_DIR"):
                self.assertEqual(
                    cache.compile_cached(TEXT, "gfx942")[0].code, self.code
                )


unittest.main()
