# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""`torch.compile(model, backend="pumice")`, for inference."""

import functools
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx import GraphModule

from pumice import _core
from pumice.errors import InvalidError
from pumice.torch.compiler import Compiler
from pumice.torch.fast_paths import expand_fast_paths
from pumice.torch.mutations import keep_strides
from pumice.torch.summary import Summary
from pumice.torch.tracing import compile_aten

__all__ = ["Summary", "backend"]

_DEFAULTS = {"arch": "gfx942", "summary": False}


@functools.cache
def _warn_of_gradients() -> None:
    warnings.warn(
        "Pumice compiles only inference, so it leaves graphs that need gradients to "
        "PyTorch. Call the model under torch.no_grad() or torch.inference_mode().",
        stacklevel=2,
    )


def backend(
    module: GraphModule,
    inputs: Sequence[Any],
    options: dict[str, Any] | None = None,
    mode: str | None = None,
) -> Any:
    """The options are "summary" and "arch".

    With a "summary" of True, each graph's is printed; a function is called with it.
    "arch" is the chip that is simulated for tensors on the CPU.
    """
    settings = _DEFAULTS | (options or {})
    if unknown := (settings.keys() - _DEFAULTS.keys()) | ({mode} - {None, "default"}):
        raise InvalidError(
            f"the pumice back end has no option or mode '{unknown.pop()}'; "
            f"its options are {' and '.join(_DEFAULTS)}"
        )
    arch, report = str(settings["arch"]), settings["summary"]
    _core.Device.open_simulator(arch)

    def compile_graph(graph: GraphModule) -> GraphModule:
        compiler = Compiler(graph, arch)
        result = compiler.run()
        if callable(report):
            report(compiler.summary)
        elif report:
            print(compiler.summary, file=sys.stderr)
        return result

    if torch.is_grad_enabled() and any(
        isinstance(x, torch.Tensor) and x.requires_grad for x in inputs
    ):
        _warn_of_gradients()
        return module.forward
    expand_fast_paths(module)
    keep_strides(module)
    return compile_aten(module, inputs, compile_graph)
