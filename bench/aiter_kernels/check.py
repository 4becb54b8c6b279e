# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Run each of aiter's timed code objects on the simulator, with hazards on.

Each is sampled at its smallest timed shape, and then run in full at a small one
and compared with NumPy. One that a hazard check refuses is listed with the report,
and is compared without those checks. The exit status is 1 if any result is wrong.
"""

import argparse
import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

# Python puts only this file's folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from measuring import TOOLS, attempt
from vectors import np

from aiter_kernels.launches import describe_launch
from aiter_kernels.references import Array, Reference, make_reference
from aiter_kernels.rows import Attention, Row, read_rows

# A share of a row's largest value. Some kernels truncate to bf16, which loses up
# to 2 ** -7, and with a split the sum of two such parts is rounded again.
TOLERANCE = 2**-6


def shrink(row: Row) -> Row:
    """Several workgroups along each axis, and a last tile that is not full."""
    if isinstance(row.problem, Attention):
        length = 3 * row.tile[0] - 40
        small = replace(row.problem, batch=2, query_heads=8, key_heads=2)
        return replace(row, problem=replace(small, queries=length, keys=length))
    m, n, split = row.tile[0] + 5, 2 * row.tile[1], min(row.problem.split, 2)
    return replace(row, problem=replace(row.problem, m=m, n=n, k=1024, split=split))


def simulate(
    row: Row, checkout: Path, folder: Path, inputs: dict[str, Array], *flags: str
) -> str:
    """Returns the simulator's complaint, if it has one."""
    launch = describe_launch(row, checkout)
    for argument in launch["args"]:
        if argument["name"] in inputs:
            argument["file"] = f"{argument['name']}.npy"
            np.save(folder / argument["file"], inputs[argument["name"]])
    path = folder / "launch.json"
    path.write_text(json.dumps(launch))
    done = attempt(TOOLS / "pumice", "sim", path, *flags)
    if done.status == 0:
        return ""
    report = done.errors.partition("\n")[0].rpartition(f"{path}: ")[2]
    return report.replace(row.symbol, "") or f"exit status {done.status}"


def measure_error(got: Array, expected: Array) -> float:
    scale = np.abs(expected).max(axis=-1, keepdims=True)
    return float((np.abs(got - expected) / scale).max())


def compare(folder: Path, reference: Reference) -> tuple[bool, str]:
    # The fp4 kernels' output has rows to spare.
    got = np.load(folder / "out.npy")[: len(reference.expected)]
    error = measure_error(got, reference.expected)
    if not error <= TOLERANCE:
        return False, f"WRONG by {error:.2%}"
    if measure_error(got, reference.spoiled) <= TOLERANCE:
        return False, "UNDECIDED, as a sum with a term missing passes too"
    return True, f"matches NumPy within {error:.2%}"


def check(rows: list[Row], checkout: Path, threads: int) -> tuple[bool, bool]:
    """Returns whether the code object of `rows` has no hazard, and is right."""
    timed = min(rows, key=lambda row: row.flops)
    small = shrink(max(rows, key=lambda row: getattr(row.problem, "split", 1)))
    reference = make_reference(small)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        host = f"--threads={threads}"
        hazard = simulate(timed, checkout, folder, {}, host, "--sample")
        flags = host, f"--save-outputs={folder}"
        fault = simulate(small, checkout, folder, reference.inputs, *flags)
        hazard = hazard or fault
        if fault:
            unchecked = *flags, "--no-hazards"
            fault = simulate(small, checkout, folder, reference.inputs, *unchecked)
        is_right, verdict = (
            (False, f"FAILS: {fault}") if fault else compare(folder, reference)
        )
    print(f"{timed.code_object}: {verdict}", flush=True)
    if hazard:
        print(f"  refused with hazards on: {hazard}", flush=True)
    return not hazard, is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of ROCm/aiter")
    parser.add_argument("--filter", default="", help="a part of the objects' paths")
    parser.add_argument("--threads", type=int, default=1, help="of the simulator")
    options = parser.parse_args()
    if not (TOOLS / "pumice").is_file():
        parser.error(f"{TOOLS / 'pumice'} is missing; build Pumice first")
    try:
        rows = read_rows(options.checkout)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if options.filter in row.code_object:
            groups.setdefault(row.code_object, []).append(row)
    if not groups:
        parser.error(f"no timed code object has '{options.filter}' in its path")

    results = [
        check(groups[path], options.checkout, options.threads)
        for path in sorted(groups)
    ]
    clean, right = map(sum, zip(*results, strict=True))
    print(f"Of {len(groups)}, {clean} run with hazards on and {right} match NumPy.")
    sys.exit(right != len(groups))


if __name__ == "__main__":
    main()
