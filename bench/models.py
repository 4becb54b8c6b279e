# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Whole models on a GPU: eager PyTorch, and torch.compile with Inductor and Pumice.

Each side runs in a process of its own, with empty caches. Its cold time is that of the
first call. Its latency is the median replay of a CUDA graph of one call.
"""

import argparse
import copy
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any

from measuring import exit_unavailable, geometric_mean

try:
    import torch
    from model_zoo import NETWORKS
    from torch.utils._pytree import tree_leaves, tree_map
except ImportError as error:
    exit_unavailable(f"{error}; use a Python that has PyTorch")

SIDES: dict[str, dict[str, Any] | None] = {
    "pumice": {"backend": "pumice"},
    "eager": None,
    "inductor": {},
    "max-autotune": {"mode": "max-autotune-no-cudagraphs"},
}
CACHES = "PUMICE_CACHE_DIR TORCHINDUCTOR_CACHE_DIR TRITON_CACHE_DIR CUDA_CACHE_PATH"
# Each side is compared with the model in f32, and may be this much further from it than
# eager mode in f16 is.
MOST_ERROR = 1.5
Job = tuple[str, int, str]


def capture(call: Callable[[], Any]) -> tuple[Any, Any]:
    graph = torch.cuda.CUDAGraph()
    call()
    with torch.cuda.graph(graph):
        results = call()
    return graph, results


def time_replays(graph: Any) -> float:
    """In microseconds, after a fifth of a second to let the clocks settle."""
    times: list[float] = []
    stop = time.perf_counter() + 0.4
    while time.perf_counter() < stop or len(times) < 10:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        graph.replay()
        start.record()
        for _ in range(4):
            graph.replay()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)) * 1000 / 4)
    return statistics.median(times[len(times) // 2 :])


def list_kernels(graph: Any) -> list[tuple[str, float]]:
    with torch.profiler.profile() as profile:
        graph.replay()
        torch.cuda.synchronize()
    events = [x for x in profile.events() if x.device_type.name == "CUDA"]
    return [
        (x.name, x.device_time)
        for x in sorted(events, key=lambda x: float(x.time_range.start))
    ]


def find_error(results: Any, exact: Any) -> float:
    """The norm of the difference over that of the exact value, in the worst result."""
    pairs = zip(tree_leaves(results), tree_leaves(exact), strict=True)
    return float(torch.stack([(x - y).norm() / y.norm() for x, y in pairs]).max())


def run_side(name: str, batch: int, side: str, profile: bool) -> None:
    """Waits for a line on standard input before it measures the latency."""
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = side == "eager"
    with torch.device("cuda"):
        model, inputs, call = NETWORKS[name].make(batch)
    settings, summaries = SIDES[side], list[Any]()
    if side == "pumice":
        settings = {"backend": "pumice", "options": {"summary": summaries.append}}
    torch.cuda.synchronize()
    start = time.perf_counter()
    compiled = model if settings is None else torch.compile(model, **settings)
    call(compiled, *inputs)
    torch.cuda.synchronize()
    row: dict[str, Any] = {"cold": time.perf_counter() - start}
    graph, results = capture(lambda: call(compiled, *inputs))
    graph.replay()
    torch.backends.cudnn.benchmark = torch.backends.cudnn.allow_tf32 = False
    wide = tree_map(lambda x: x.float() if x.is_floating_point() else x, inputs)
    exact = call(copy.deepcopy(model).float(), *wide)
    row["error"] = find_error(results, exact)
    row["eager error"] = find_error(call(model, *inputs), exact)
    del wide, exact
    torch.cuda.empty_cache()
    print("ready", flush=True)
    sys.stdin.readline()
    row["latency"] = time_replays(graph)
    if profile:
        row["kernels"] = list_kernels(graph)
        row["summaries"] = list(map(str, summaries))
        row["modules"] = [text for summary in summaries for text in summary.modules]
    print(json.dumps(row), flush=True)


def run_together(jobs: Sequence[Job], profile: bool) -> list[dict[str, Any]]:
    """They compile at once, and are then timed one by one."""
    with tempfile.TemporaryDirectory() as folder:
        children = [
            subprocess.Popen(
                [
                    sys.executable,
                    "-Xfaulthandler",
                    __file__,
                    "--child",
                    json.dumps([*job, profile]),
                ],
                env=os.environ | {key: f"{folder}/{i}/{key}" for key in CACHES.split()},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            for i, job in enumerate(jobs)
        ]
        ready = ["ready\n" in (child.stdout or ()) for child in children]
        rows = []
        for job, child, is_ready in zip(jobs, children, ready, strict=True):
            row = dict(zip(("model", "batch", "side"), job, strict=True))
            if is_ready and child.stdin and child.stdout:
                print(file=child.stdin, flush=True)
                row |= json.loads(child.stdout.readline() or "{}")
            rows.append(row)
        for child in children:
            child.wait()
        return rows


def report(rows: list[dict[str, Any]], sides: Sequence[str]) -> None:
    print(
        "| Model | Batch |",
        " | ".join(f"{side}, µs / cold s" for side in sides),
        "| Error, Pumice / eager |",
    )
    print("|---" * (len(sides) + 3) + "|")
    table: dict[tuple[str, int], dict[str, Any]] = {}
    for row in (row for row in rows if "latency" in row):
        table.setdefault((row["model"], row["batch"]), {})[row["side"]] = row
    for (name, batch), own in table.items():
        cells = [
            "{latency:.0f} / {cold:.1f}".format(**own[x]) if x in own else ""
            for x in sides
        ]
        error = (
            "{error:.1e} / {eager error:.1e}".format(**own["pumice"])
            if "pumice" in own
            else ""
        )
        print(f"| {name} | {batch} |", " | ".join(cells), f"| {error} |")
    for side in sides[1:]:
        pairs = [
            (x[side], x[sides[0]])
            for x in table.values()
            if {side, sides[0]} <= x.keys()
        ]
        if pairs:
            latency, cold = (
                geometric_mean([a[key] / b[key] for a, b in pairs])
                for key in ("latency", "cold")
            )
            print(
                f"{side} over {sides[0]}, in {len(pairs)} rows: "
                f"{latency:.2f}x the latency, {cold:.2f}x the cold time"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--models", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    add("--batches", nargs="+", choices=["one", "large"], default=["one", "large"])
    add("--sides", nargs="+", choices=SIDES, default=list(SIDES))
    add("--jobs", type=int, default=1, help="above 1, cold times are too long")
    add("--json", help="a file for every figure, and the time of each kernel")
    add("--child", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.child:
        run_side(*json.loads(args.child))
        return
    if not torch.cuda.is_available():
        exit_unavailable("PyTorch finds no GPU")
    jobs = [
        (name, 1 if batch == "one" else NETWORKS[name].large_batch, side)
        for name, batch, side in itertools.product(
            args.models, args.batches, args.sides
        )
    ]
    rows: list[dict[str, Any]] = []
    for first in range(0, len(jobs), args.jobs):
        rows += run_together(jobs[first : first + args.jobs], bool(args.json))
        if args.json:
            with open(args.json, "w") as file:
                json.dump(rows, file)
    report(rows, args.sides)
    for row in rows:
        if not row.get("error", 1) <= MOST_ERROR * row.get("eager error", 0):
            sys.exit(
                "{side} failed on {model} at batch {batch}, or is wrong".format(**row)
            )


if __name__ == "__main__":
    main()
