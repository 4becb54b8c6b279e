# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Model the time of measured launches, and split them for fitting."""

import json
import math
import tempfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from aiter_kernels.launches import describe_launch
from aiter_kernels.rows import Row
from measuring import TOOLS, map_in_parallel, run

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
Constants = Mapping[str, float]
Stats = dict[str, Any]

TUNER_COPIES = 101
LAST_LEVEL_BYTES = 256 << 20
BYTES = {"bfloat16": 2, "float32": 4, "int32": 4}


def group(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def split(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """Return the rows to fit on, and those to hold out.

    The code objects of each family on each chip go to the two halves in turn, in the
    order of their names. No time has a say.
    """
    fitted: set[str] = set()
    for family in group(rows, lambda row: (row.chip, row.family)).values():
        fitted.update(sorted({row.code_object for row in family})[1::2])
    halves = group(rows, lambda row: row.code_object in fitted)
    return halves[True], halves[False]


def was_warm(row: Row, launch: Mapping[str, Any]) -> bool:
    """Whether the buffers can have been in the last-level cache when timed.

    The attention benchmark repeats a launch on the same buffers. The gemm tuners take
    turns on copies of theirs.
    """
    size = sum(
        math.prod(argument["shape"]) * BYTES.get(argument["dtype"], 1)
        for argument in launch["args"]
        if "shape" in argument
    )
    return row.family == "attention" or size * TUNER_COPIES <= LAST_LEVEL_BYTES


def model_row(row: Row, checkout: Path, what_ifs: Sequence[Constants]) -> Stats:
    launch = describe_launch(row, checkout)
    for argument in launch["args"]:
        # These are cleared once, and not for each launch.
        if argument["name"] == "semaphores":
            argument["zero_prefill"] = False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "launch.json")
        path.write_text(json.dumps(launch))
        command = [str(TOOLS / "pumice"), "sim", str(path), "--stats-json=-"]
        # Hazards take time and change no figure. aiter_kernels/check.py checks them.
        command += ["--sample", "--no-hazards", "--threads=1"]
        command += [f"--compute-units={row.compute_units}"]
        command += ["--warm"] if was_warm(row, launch) else []
        command += [
            "--what-if=" + ",".join(f"{name}={value}" for name, value in one.items())
            for one in what_ifs
        ]
        about = f"{row.code_object}, {row.problem}"
        stats: Stats = json.loads(run(*command, quiet=True, about=about))
    return stats


def model_rows(
    rows: Sequence[Row], checkout: Path, what_ifs: Sequence[Constants] = ()
) -> list[Stats]:
    return list(map_in_parallel(lambda row: model_row(row, checkout, what_ifs), rows))
