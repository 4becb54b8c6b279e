# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""From Dynamo's graph to one of ATen ops without effects.

AOTAutograd can do that for any graph, but it runs the graph twice and takes longer than
compiling all the kernels. So a graph that needs none of its services is traced once.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._guards import detect_fake_mode
from torch.fx import GraphModule, Interpreter, Node
from torch.fx.experimental.proxy_tensor import make_fx

Compile = Callable[[GraphModule], GraphModule]


def _is_plain(module: GraphModule, inputs: Sequence[Any]) -> bool:
    """Whether it has no symbolic size and no tensor subclass, and uses no mode."""
    return (
        not torch.is_grad_enabled()
        and not torch._C._is_any_autocast_enabled()
        and not detect_fake_mode(inputs).shape_env.var_to_range
        and all(type(x) in (torch.Tensor, torch.nn.Parameter) for x in inputs)
        # The calls that switch a mode or a stream have no value.
        and all(
            node.op == "output"
            or node.target in (operator.setitem, torch._C._log_api_usage_once)
            or node.meta.get("example_value") is not None
            for node in module.graph.nodes
        )
    )


def _is_pure(node: Node) -> bool:
    if node.op != "call_function" or node.target is operator.getitem:
        return True
    is_op = isinstance(node.target, torch._ops.OpOverload)
    return is_op and not node.target._schema.is_mutable


def _get_strides(tensor: torch.Tensor) -> list[int]:
    return [s for n, s in zip(tensor.shape, tensor.stride(), strict=True) if n > 1]


class _StrideChecker(Interpreter):  # type: ignore[misc]
    """Other strides than eager mode's would change which values are views."""

    def run_node(self, n: Node) -> Any:
        value, eager = super().run_node(n), n.meta.get("example_value")
        if isinstance(eager, torch.Tensor) and _get_strides(value) != _get_strides(
            eager
        ):
            raise RuntimeError("the trace has lost a tensor's strides")
        return value


def _trace_once(module: GraphModule, inputs: Sequence[Any]) -> GraphModule | None:
    mode = detect_fake_mode(inputs)
    fakes = [mode.from_tensor(x, static_shapes=True) for x in inputs]
    try:
        with mode, enable_python_dispatcher():
            run = torch.func.functionalize(lambda *x: _StrideChecker(module).run(*x))
            traced = make_fx(run)(*fakes)
    except RuntimeError:
        # AOTAutograd does better there, and also with the effects of a user's own op.
        return None
    # An adaptive pool sets the strides of its own result in place.
    aten, graph = torch.ops.aten, traced.graph
    for node in graph.find_nodes(op="call_function", target=aten.as_strided_.default):
        if node.args[0].op == "call_function" and len(node.args[0].users) == 1:
            node.target = aten.as_strided.default
    return traced if all(map(_is_pure, graph.nodes)) else None


def compile_aten(module: GraphModule, inputs: Sequence[Any], compile: Compile) -> Any:
    if _is_plain(module, inputs) and (traced := _trace_once(module, inputs)):
        return compile(traced).forward

    from functorch.compile import make_boxed_func
    from torch._dynamo.backends.common import aot_autograd

    # A graph that changes an input then returns the new value.
    return aot_autograd(
        fw_compiler=lambda graph, _: make_boxed_func(compile(graph).forward),
        keep_inference_input_mutations=False,
    )(module, inputs)
