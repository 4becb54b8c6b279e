# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# REQUIRES: pytorch, pytorch-gpu
# RUN: %package %s
"""Streams and graphs on a real GPU."""

import importlib.util
import unittest

import numpy as np
import pumice
import torch
from modules import DYNAMIC, LINEAR, SPLIT, integers, linear, linear_arguments

LONG = """
!a = !migraphx.shaped<64x65536xf16, 65536x1>
!b = !migraphx.shaped<65536x64xf16, 1x65536>
!c = !migraphx.shaped<64x64xf16, 64x1>
func.func @long(%a: !a, %b: !b) -> !c attributes {rock.allow_workspace = true} {
  %0 = migraphx.dot %a, %b : !a, !b -> !c
  return %0 : !c
}"""


def upload(arrays):
    return [torch.from_numpy(x).cuda() for x in arrays]


class Streams(unittest.TestCase):
    def test_a_call_is_queued_on_the_current_stream_and_waits_for_nothing(self):
        kernel, (x, w, b) = pumice.compile(LINEAR), upload(linear_arguments())
        kernel(x, w, b)
        late = torch.zeros_like(x)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            torch.empty(1, device="cuda")
            torch.cuda._sleep(10**9)
            result = kernel(late.copy_(x), w, b)
            self.assertFalse(stream.query())
            np.testing.assert_array_equal(result.cpu(), linear(*linear_arguments()))

    def test_numpy_arrays_still_use_the_simulator(self):
        arguments = linear_arguments()
        np.testing.assert_array_equal(
            pumice.compile(LINEAR)(*arguments), linear(*arguments)
        )

    def test_streams_and_graphs_overlap_with_a_workspace(self):
        kernel = pumice.compile(LONG, config=SPLIT)
        self.assertIn("workspace_bytes", kernel.launch_file)
        inputs = [torch.randn(64, 65536, device="cuda").half() / 16 for _ in range(2)]
        expected = [kernel(x, x.T) for x in inputs]
        graphs, results = [torch.cuda.CUDAGraph() for _ in inputs], []
        for graph, x in zip(graphs, inputs, strict=True):
            with torch.cuda.graph(graph):
                results.append([kernel(x, x.T) for _ in range(100)])
        streams = [torch.cuda.Stream() for _ in inputs]
        for turn in range(100):
            for stream, graph, x, own in zip(
                streams, graphs, inputs, results, strict=True
            ):
                with torch.cuda.stream(stream):
                    own.append(kernel(x, x.T))
                    if turn % 20 == 0:
                        graph.replay()
        torch.cuda.synchronize()
        for wanted, own in zip(expected, results, strict=True):
            self.assertTrue(all(torch.equal(result, wanted) for result in own))

    def test_a_graph_outlives_its_kernel(self):
        arguments, graph = upload(linear_arguments()), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = pumice.compile(LINEAR)(*arguments)
        graph.replay()
        np.testing.assert_array_equal(result.cpu(), linear(*linear_arguments()))

    @unittest.skipUnless(importlib.util.find_spec("cupy"), "CuPy is unavailable")
    def test_cupy(self):
        import cupy

        x, w = integers(37, 512), integers(128, 256)
        with cupy.cuda.Stream():
            result = pumice.compile(DYNAMIC)(cupy.array(x)[:, 256:], cupy.array(w).T)
            np.testing.assert_array_equal(result.get(), linear(x[:, 256:], w))


unittest.main()
