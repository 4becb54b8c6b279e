# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs random modules through `pumice run --verify`, and shrinks those that fail.

Exits with 1 if any case gives a wrong result, a fault, a crash, a timeout or a
refusal.
"""

import argparse
import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
import pumice_tool
from generator import CUDA_TARGETS, FEATURES, KINDS, MIX, TARGETS, Space, generate
from pumice_tool import ROOT, TOOLS, UNAVAILABLE
from trial import Outcome, Runner, Verdict, shrink

# The features that each device cannot run.
LACKING = {"sim": [], "hip": ["deref"], "cuda": ["deref", "misalign", "hip"]}


def names_among(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in known:
                message = f"'{name}' is not one of {', '.join(known)}"
                raise argparse.ArgumentTypeError(message)
        return text.split(",")

    return parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="utils/fuzz", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="of the first case; the rest count up")
    add("--cases", type=int, default=100, help="default: 100")
    add("--seconds", type=float, help="start no case after this long")
    add("--fail-fast", action="store_true", help="stop at the first failure")
    add("--kinds", type=names_among(KINDS), default=MIX, help=", ".join(KINDS))
    add("--without", type=names_among(FEATURES), default=[], help=", ".join(FEATURES))
    add("--merge", action="store_true", help="split each case over workgroups")
    add("--dynamic", action="store_true", help="give each case dynamic lengths")
    add("--device", choices=LACKING, default="sim", help="where the kernels run")
    add("--targets", help="default: every family that the device takes")
    add("--jobs", type=int, default=os.cpu_count())
    add("--timeout", type=float, default=120, help="seconds for one case")
    add("--shrink", type=float, default=30, help="seconds to spend on one failure")
    add("--keep", type=int, default=2, help="failures to save of each signature")
    add("--out", type=Path, default=ROOT / "build/fuzz", help="where failures go")
    add("--pumice", default=TOOLS / "pumice", help="the program to test")
    add("--print", action="store_true", help="print the cases, and run none")
    args = parser.parse_args()
    if args.device == "hip" and not args.targets:
        parser.error("--device hip needs the GPU's chip in --targets")
    return args


def save(folder: Path, seed: int, failure: Outcome) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{failure.verdict.value}-{failure.case.kind}-{seed}.mlir"
    notes = "".join(f"// {line[:200]}\n" for line in failure.output.splitlines()[:20])
    path.write_text(f"{failure.case.text}\n{notes}")
    return path


def main() -> int:
    args = parse_arguments()
    targets = CUDA_TARGETS if args.device == "cuda" else TARGETS
    space = Space(
        args.kinds,
        args.targets.split(",") if args.targets else targets,
        frozenset(args.without + LACKING[args.device]),
        args.merge,
        args.device,
        args.dynamic,
    )
    seeds = range(args.seed, args.seed + args.cases)
    if args.print:
        print("// -----\n".join(generate(space, seed).text for seed in seeds), end="")
        return 0
    program = shutil.which(args.pumice)
    if not program:
        print(f"cannot run {args.pumice}; build it, or give --pumice", file=sys.stderr)
        return UNAVAILABLE

    if args.device != "sim":
        probe = pumice_tool.attempt(program, "run", "-", f"--device={args.device}")
        if probe.status == UNAVAILABLE:
            sys.stderr.write(probe.errors)
            return UNAVAILABLE

    runner = Runner(program, args.timeout, is_batched=args.device != "sim")
    start = time.monotonic()

    def attempt(seed: int) -> Outcome | None:
        is_late = args.seconds and time.monotonic() - start > args.seconds
        return None if is_late else runner.run(generate(space, seed))

    verdicts: Counter[Verdict] = Counter()
    failures: dict[str, list[tuple[int, Outcome]]] = {}
    with ThreadPoolExecutor(args.jobs) as pool:
        futures = [pool.submit(attempt, seed) for seed in seeds]
        for seed, future in zip(seeds, futures, strict=True):
            outcome = future.result()
            if outcome is None:
                continue
            verdicts[outcome.verdict] += 1
            if outcome.is_failure:
                print(
                    f"seed {seed} ({outcome.case.kind}) {outcome.signature}", flush=True
                )
                failures.setdefault(outcome.signature, []).append((seed, outcome))
                if args.fail_fast:
                    break
        for future in futures:
            future.cancel()

        def shrink_and_save(failure: tuple[int, Outcome]) -> Path:
            seed, outcome = failure
            return save(args.out, seed, shrink(runner, space, outcome, args.shrink))

        saved = {
            signature: pool.map(shrink_and_save, group[: args.keep])
            for signature, group in failures.items()
        }
        for signature, paths in saved.items():
            print(f"{len(failures[signature])} x {signature}", *paths, sep="\n  ")

    counts = (f"{verdicts[v]} {v.value}" for v in Verdict if verdicts[v])
    print(f"{verdicts.total()} cases: {', '.join(counts)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
