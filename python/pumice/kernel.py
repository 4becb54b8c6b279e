# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""`pumice.compile`, and the kernel that it returns."""

import os
import threading
from typing import Any, SupportsIndex

from pumice import _core
from pumice.devices import find_default_arch, get_arch
from pumice.errors import InvalidError
from pumice.program import Program, read_arguments

_MAX_BYTES = 512 << 20


class Kernel:
    """A compiled module. Threads may share one."""

    def __init__(
        self, module: bytes, name: bytes, arch: str | None, config: str
    ) -> None:
        self._module, self._name, self._config = module, name, config
        self._is_pinned = arch is not None
        self._arch = find_default_arch() if arch is None else arch
        self._programs: dict[str, Program] = {}
        self._lock = threading.Lock()
        self._program = self._compile(self._arch)

    def _get_source(self, arch: str) -> _core.Source:
        return _core.Source(self._module, self._name, arch, self._config)

    def _compile(self, arch: str) -> Program:
        with self._lock:
            if arch not in self._programs:
                self._programs[arch] = Program(*self._get_source(arch).compile())
            return self._programs[arch]

    @property
    def code_object(self) -> bytes:
        """An AMDGPU code object, or PTX."""
        return self._program.code

    @property
    def launch_file(self) -> str:
        """The JSON that says how to launch it from another program."""
        return self._program.launch_file

    @property
    def arch(self) -> str:
        return str(self._program.signature.file["arch"])

    @property
    def config(self) -> str:
        return str(self._program.signature.file["perf_config"])

    @property
    def lds_bytes(self) -> int:
        return int(self._program.signature.file["lds_bytes"])

    @property
    def size_names(self) -> tuple[str, ...]:
        """The dynamic lengths and strides that each call settles."""
        return tuple(self._program.signature.size_names)

    @property
    def remarks(self) -> str:
        """What the compiler had to say, such as that it shrank the config."""
        return self._program.remarks

    def explain(self, html: bool = False) -> str:
        """How fast the kernel is and why, as text or as a web page."""
        return self._get_source(self._arch).explain(bool(html))

    def __call__(self, /, *arrays: Any, **sizes: int) -> Any:
        """The result, or a tuple of them, in the kind of arrays that are given.

        Those on a GPU are used in place, on the current stream. Others run on the
        simulator. `sizes` are the dynamic sizes that no array shows.
        """
        for name, value in sizes.items():
            if not isinstance(value, SupportsIndex):
                raise InvalidError(f"the size {name} is {value!r}; give a whole number")
        arguments, program = read_arguments(arrays), self._program
        if not self._is_pinned and arguments.gpu:
            program = self._compile(get_arch(arguments.gpu))
        elif not self._is_pinned and self._arch.startswith("sm_"):
            program = self._compile("gfx942")
        results = program.run(arguments, tuple(sizes.items()))
        return results[0] if len(results) == 1 else tuple(results)

    def __repr__(self) -> str:
        symbol = self._program.signature.file["symbol"]
        return f"<pumice.Kernel {symbol} for {self.arch}, {self.config}>"


def compile(
    module: str | bytes | os.PathLike[str],
    arch: str | None = None,
    config: str | None = None,
) -> Kernel:
    """Compiles the text of a `migraphx` module, or the file at a path.

    `arch` is a chip or a product. Without it the target is this machine's GPU, or else
    the module's own, and a call on another device compiles for that. `config` replaces
    Pumice's choice of tiles. Other threads run while this compiles.
    """
    name = b""
    if isinstance(module, os.PathLike) or (
        isinstance(module, str) and "{" not in module and module.endswith(".mlir")
    ):
        name = os.fsencode(module)
        try:
            with open(module, "rb") as file:
                module = file.read(_MAX_BYTES + 1)
        except OSError as error:
            raise InvalidError(f"cannot read the module: {error}") from error
    if isinstance(module, str):
        module = module.encode()
    if not isinstance(module, bytes):
        raise InvalidError(
            f"the module is a {type(module).__name__}; give its text, or a path"
        )
    if not isinstance(arch, str | None) or not isinstance(config, str | None):
        raise InvalidError('arch and config must be strings, such as arch="gfx942"')
    return Kernel(module, name, arch, config or "")
