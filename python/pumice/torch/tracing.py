# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""From Dynamo's graph to one of ATen ops without effects.

AOTAutograd can do that for any graph, but it runs the graph twice and takes longer than
compiling all the kernels. So a graph that needs none of its services is traced once.
"""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._guards import detect_fake_mode
from torch.fx import GraphModule, Node
from torch.fx.experimental.proxy_tensor import make_fx

Compile = Callable[[GraphModule], GraphModule]


def _writes_by_function(node: Node) -> bool:
    """Such a write can lose its target's strides; `keep_strides` mends only methods."""
    name = getattr(node.target, "__name__", "").partition(".")[0]
    return "out" in node.kwargs or bool(re.fullmatch(r"(?!and_|or_|not_).*[^_]_", name))


def _is_plain(module: GraphModule, inputs: Sequence[Any]) -> bool:
    """Whether it has no symbolic size and no tensor subclass, and uses no mode."""
    return (
        not torch.is_grad_enabled()
        and not torch._C._is_any_autocast_enabled()
        and not detect_fake_mode(inputs).shape_env.var_to_range
        and all(type(x) in (torch.Tensor, torch.nn.Parameter) for x in inputs)
        and not any(map(_writes_by_function, module.graph.nodes))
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


def _trace_once(module: GraphModule, inputs: Sequence[Any]) -> GraphModule | None:
    mode = detect_fake_mode(inputs)
    fakes = [mode.from_tensor(x, static_shapes=True) for x in inputs]
    try:
        with mode, enable_python_dispatcher():
            traced = make_fx(torch.func.functionalize(module))(*fakes)
    except RuntimeError:
        # Only AOTAutograd can take the effects out of a user's own op.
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
