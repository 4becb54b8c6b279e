# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""What became of one graph."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Summary:
    # The launches of each run, by the ops that they fuse.
    fused: Counter[tuple[str, ...]] = field(default_factory=Counter)
    # The calls that PyTorch still makes, other than views, by op and reason.
    left: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The different modules, as `pumice.compile` and the command take them.
    modules: list[str] = field(default_factory=list)
    num_cached: int = 0
    seconds: float = 0

    def add_kernel(self, ops: list[str], module: str) -> None:
        self.fused[tuple(ops)] += 1
        if module not in self.modules:
            self.modules.append(module)

    def add_leftover(self, op: str, reason: str) -> None:
        self.left[op, reason] += 1

    def __str__(self) -> str:
        lines = [
            f"Pumice runs {self.fused.total()} launches of {len(self.modules)} "
            f"kernels. Compiling took {self.seconds:.1f} s, with {self.num_cached} "
            "from the cache."
        ]
        lines += [f"{n:5} x {', '.join(ops)}" for ops, n in self.fused.most_common()]
        lines.append(f"PyTorch runs {self.left.total()} ops.")
        lines += [f"{n:5} x {op}: {why}" for (op, why), n in sorted(self.left.items())]
        return "\n".join(lines)
