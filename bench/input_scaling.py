#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures how `pumice compile` grows with a module's ops and with its literal.

Each module is a 1024x1024x256 f16 gemm with something fused to it. Size 1 is
40 ops or a literal of 2^20 elements. The columns "a size" divide the cost beyond
the bare gemm's by the size, so they stay level where growth is linear.
"""

import argparse
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import TOOLS, run

OPS, SIDE = 40, 1024
Lines = Iterator[str]


def shaped(rows: int, columns: int) -> str:
    return f"!migraphx.shaped<{rows}x{columns}xf16, {columns}x1>"


def write_module(path: Path, body: Lines, rows: int = SIDE) -> None:
    """`body` continues from `%v0`, and returns."""
    with path.open("w") as file:
        file.write(f"""
        !a = {shaped(rows, 256)}
        !b = {shaped(256, SIDE)}
        !t = {shaped(rows, SIDE)}
        func.func @f(%a: !a, %b: !b, %c: !t) -> !t
            attributes {{rock.arch = "gfx942"}} {{
          %v0 = migraphx.dot %a, %b : !a, !b -> !t
        """)
        file.writelines(body)
        file.write("}\n")


def arithmetic(count: int, pick: Callable[[int], str]) -> Lines:
    for i in range(count):
        op = ("add", "mul", "sub")[i % 3]
        yield f"%v{i + 1} = migraphx.{op} %v{i}, {pick(i)} : !t, !t -> !t\n"
    yield f"return %v{count} : !t\n"


def chain(path: Path, size: int) -> None:
    write_module(path, arithmetic(size * OPS, lambda _: "%c"))


def dag(path: Path, size: int) -> None:
    """Each op also takes one of the eight values before it."""
    rng = random.Random(0)
    ops = arithmetic(size * OPS, lambda i: f"%v{max(0, i - rng.randrange(1, 9))}")
    write_module(path, ops)


def views(path: Path, size: int) -> None:
    def lines() -> Lines:
        flat = shaped(SIDE // 4, SIDE * 4)
        for i in range(size * OPS // 4):
            yield f"""
            %t{i} = migraphx.transpose %v{i} {{permutation = [1, 0]}} : !t -> !t
            %f{i} = migraphx.reshape %t{i} {{dims = [-1, {SIDE * 4}]}} : !t -> {flat}
            %r{i} = migraphx.reshape %f{i} {{dims = [-1, {SIDE}]}} : {flat} -> !t
            %v{i + 1} = migraphx.transpose %r{i} {{permutation = [1, 0]}} : !t -> !t
            """
        yield f"return %v{size * OPS // 4} : !t\n"

    write_module(path, lines())


def add_literal(path: Path, size: int, get_row: Callable[[int], bytes]) -> None:
    def lines() -> Lines:
        yield '%l = migraphx.literal(dense<"0x'
        yield from (get_row(row).hex() for row in range(size * SIDE))
        yield f'"> : tensor<{size * SIDE}x{SIDE}xf16>) : !t\n'
        yield from arithmetic(1, lambda _: "%l")

    write_module(path, lines(), size * SIDE)


def stored_literal(path: Path, size: int) -> None:
    rng = random.Random(0)
    add_literal(path, size, lambda _: rng.randbytes(2 * SIDE))


def mask_literal(path: Path, size: int) -> None:
    minus_infinity = b"\x00\xfc"
    add_literal(
        path, size, lambda row: (bytes(2 * row + 2) + minus_infinity * SIDE)[: 2 * SIDE]
    )


def measure(command: list[str], runs: int) -> tuple[float, float]:
    """The least CPU milliseconds and peak MiB of a run."""
    times, peaks = [], []
    for _ in range(runs):
        # Only wait4 gives the peak of one child.
        child = subprocess.Popen(command)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"{command[0]} failed")
        times.append(1e3 * (usage.ru_utime + usage.ru_stime))
        peaks.append(usage.ru_maxrss / 1024)
    return min(times), min(peaks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pumice", type=Path, default=TOOLS / "pumice")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 3, 10])
    parser.add_argument("--runs", type=int, default=3, help="the best one counts")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "module.mlir")
        command = [str(args.pumice), "compile", str(module), "-o", os.devnull]
        chain(module, 0)
        # A missing tool is reported here.
        run(*command)
        bare = measure(command, args.runs)
        print(f"{'':16}size  CPU ms  a size     MiB  a size")
        print(f"{'bare gemm':20}{bare[0]:8.0f}{bare[1]:16.0f}")
        for write in (chain, dag, views, stored_literal, mask_literal):
            for size in args.sizes:
                write(module, size)
                row = f"{write.__name__:16}{size:4}"
                for cost, base in zip(measure(command, args.runs), bare, strict=True):
                    row += f"{cost:8.0f}{(cost - base) / size:8.1f}"
                print(row, flush=True)


if __name__ == "__main__":
    main()
