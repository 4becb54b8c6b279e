#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures how `pumice` grows with each of its inputs.

Each module is a 1024x1024x256 f16 gemm with something fused to it. Size 1 is
40 ops or a literal of 2^20 elements. The columns "a size" divide the cost beyond
the bare gemm's by the size, so they stay level where growth is linear.
The other inputs follow, each beside the least of its kind.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import TOOLS, run

OPS, SIDE = 40, 1024
Lines = Iterator[str]
Costs = tuple[float, float]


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


# Each of these writes an input of some size, and returns the words after `pumice`.
# `path` is also the standard input. Size 0 is the least of its kind.


def problem_line(pumice: Path, path: Path, size: int) -> list[str]:
    """20 flags."""
    return ["gen", "conv", *["-n", "8", "-c", "16"] * (10 * size), "-o", os.devnull]


def batch_lines(pumice: Path, path: Path, size: int) -> list[str]:
    """10 compiles, each of a gemm of its own."""
    module = path.with_suffix(".gemm")
    path.write_text(
        "".join(
            f"gen -m {256 + i} -o {module}\ncompile {module} -o {os.devnull}\n"
            for i in range(10 * size)
        )
    )
    return ["batch"]


def write_hinted(path: Path, count: int, body: Lines) -> list[str]:
    """Each of `count` arguments has a dynamic length and stride, with hints."""
    arguments = ", ".join(f"%a{i}: !t" for i in range(count))
    hints = ", ".join(
        f"arg{i}_length0 = {{max = 512}}, arg{i}_stride0 = {{divisor = 8}}"
        for i in range(count)
    )
    path.write_text(f"""
        !t = !migraphx.shaped<?x64xf16, ?x1>
        func.func @f({arguments}) -> !t
            attributes {{rock.arch = "gfx942", rock.size_hints = {{{hints}}}}} {{
          %v0 = migraphx.relu %a0 : !t -> !t
          {"".join(body)}
        }}""")
    return ["compile", "-", "-o", os.devnull]


def size_hints(pumice: Path, path: Path, size: int) -> list[str]:
    """4 more arguments are combined elementwise."""
    body = arithmetic(4 * size, lambda i: f"%a{i + 1}")
    return write_hinted(path, 1 + 4 * size, body)


def dynamic_concat(pumice: Path, path: Path, size: int) -> list[str]:
    """4 more arguments are joined along their dynamic axis."""
    count = 1 + 4 * size
    names = ", ".join(f"%a{i}" for i in range(count))
    types = ", ".join(["!t"] * count)
    concat = f"%y = migraphx.concat {names} {{axis = 0}} : {types} -> !t\n"
    return write_hinted(path, count, iter([concat, "return %y : !t"]))


def write_launch(pumice: Path, path: Path) -> None:
    module = run(pumice, "gen", "-t", "f16", "-dynamic", "m")
    code = path.with_suffix(".hsaco")
    run(pumice, "compile", "-", "-o", code, "--launch-json", path, text=module)


def launch_sizes(pumice: Path, path: Path, size: int) -> list[str]:
    """A simulated gemm has 1,024 rows."""
    write_launch(pumice, path)
    return ["sim", str(path), f"--size=m={max(1, 1024 * size)}"]


def formula(pumice: Path, path: Path, size: int) -> list[str]:
    """The grid has 10,000 terms."""
    write_launch(pumice, path)
    launch = json.loads(path.read_text())
    launch["dynamic"]["grid"] += " + m - m" * (5000 * size)
    path.write_text(json.dumps(launch))
    return ["sim", str(path), "--size=m=1"]


def tuned_gemm(pumice: Path, path: Path, size: int) -> list[str]:
    """The quick space of a gemm with 1,024 rows."""
    run(pumice, "gen", "-t", "f16", "-m", max(1, 1024 * size), "-o", path)
    return ["tune", "-"]


def measure(command: list[str], text: Path, runs: int) -> Costs:
    """The least CPU milliseconds and peak MiB of a run."""
    times, peaks = [], []
    for _ in range(runs):
        # Only wait4 gives the peak of one child.
        with text.open() as file:
            child = subprocess.Popen(command, stdin=file, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"{command[0]} failed")
        times.append(1e3 * (usage.ru_utime + usage.ru_stime))
        peaks.append(usage.ru_maxrss / 1024)
    return min(times), min(peaks)


def report(name: str, size: int, costs: Costs, bare: Costs) -> None:
    row = f"{name:16}{size:4}"
    for cost, base in zip(costs, bare, strict=True):
        row += f"{cost:8.0f}" + (f"{(cost - base) / size:8.1f}" if size else " " * 8)
    print(row, flush=True)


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
        bare = measure(command, module, args.runs)
        print(f"{'':16}size  CPU ms  a size     MiB  a size")
        report("bare gemm", 0, bare, bare)
        for write in (chain, dag, views, stored_literal, mask_literal):
            for size in args.sizes:
                write(module, size)
                report(write.__name__, size, measure(command, module, args.runs), bare)
        for prepare in (
            problem_line,
            batch_lines,
            size_hints,
            dynamic_concat,
            launch_sizes,
            formula,
            tuned_gemm,
        ):
            for size in (0, *args.sizes):
                words = prepare(args.pumice, module, size)
                costs = measure([str(args.pumice), *words], module, args.runs)
                bare = bare if size else costs
                report(prepare.__name__, size, costs, bare)


if __name__ == "__main__":
    main()
