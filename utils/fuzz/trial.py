# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs one case, and shrinks one that fails."""

import enum
import os
import re
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from generator import Case, Space, generate
from pumice_tool import DONE, INVALID, UNSUPPORTED, Batch, Finished, attempt

# Where the reference gives up on the inputs of a kernel that has already run.
REFERENCE_LIMITS = r"can bound no element|a 64-bit integer reaches 2\^53"
ENVIRONMENT = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}


class Verdict(enum.Enum):
    PASSED = "passed"
    # The kernel ran with no hazard, but the reference cannot judge its results.
    UNCHECKED = "unchecked"
    REFUSED = "refused"
    WRONG = "wrong"
    # A hazard on the simulator, or a valid module that is called invalid.
    FAULT = "fault"
    CRASH = "crash"
    TIMEOUT = "timeout"


@dataclass(frozen=True)
class Outcome:
    case: Case
    verdict: Verdict
    output: str = ""

    @property
    def is_failure(self) -> bool:
        return self.verdict not in (Verdict.PASSED, Verdict.UNCHECKED)

    @property
    def signature(self) -> str:
        """What failures of one cause have in common."""
        match = re.search(r"(?:error:|ERROR:|Assertion) (.*)", self.output)
        message = match[1] if match and self.verdict != Verdict.WRONG else ""
        message = re.sub(r"'[^']*' at [^:;]*:? ?", "", message)
        message = re.sub(r"<.*>|\[.*\]|\w*\d\w*", "_", message)
        return f"{self.verdict.value}: {message[:100]}".rstrip(": ")


@dataclass(frozen=True)
class Runner:
    pumice: str
    timeout: float
    is_batched: bool = False
    idle: SimpleQueue[Batch] = field(default_factory=SimpleQueue)

    def _run_alone(self, case: Case, flags: Sequence[str]) -> Finished:
        command = (self.pumice, "run", "-", "--verify", *flags)
        return attempt(
            *command, text=case.module, deadline=self.timeout, env=ENVIRONMENT
        )

    def _run_batched(self, case: Case, flags: Sequence[str]) -> Finished:
        """This spares each case the start of a GPU's driver."""
        try:
            batch = self.idle.get_nowait()
        except Empty:
            batch = Batch(self.pumice, env=ENVIRONMENT)
        with tempfile.NamedTemporaryFile("w", suffix=".mlir") as module:
            module.write(case.module)
            module.flush()
            words = ("run", module.name, "--verify", *flags)
            done = batch.attempt(*words, deadline=self.timeout)
        # After a fault, a process has no further use of its GPU.
        if done.status == DONE:
            self.idle.put(batch)
        else:
            batch.close()
        return done

    def run(self, case: Case) -> Outcome:
        """The first failure. A case has passed if any of its runs was checked."""
        outcomes = []
        for flags in case.runs:
            outcomes.append(self._run_once(case, flags))
            if outcomes[-1].is_failure:
                return outcomes[-1]
        return min(outcomes, key=lambda outcome: outcome.verdict != Verdict.PASSED)

    def _run_once(self, case: Case, flags: Sequence[str]) -> Outcome:
        done = (self._run_batched if self.is_batched else self._run_alone)(case, flags)
        status, output = done.status, done.printed
        if status is None:
            return Outcome(case, Verdict.TIMEOUT)
        verdict = Verdict.CRASH
        if status == DONE and "results match" in output:
            verdict = Verdict.PASSED
        elif status == INVALID:
            verdict = Verdict.WRONG if "results differ" in output else Verdict.FAULT
        elif status == UNSUPPORTED:
            is_unchecked = re.search(REFERENCE_LIMITS, output)
            verdict = Verdict.UNCHECKED if is_unchecked else Verdict.REFUSED
        return Outcome(case, verdict, output)


def shrink(runner: Runner, space: Space, failure: Outcome, seconds: float) -> Outcome:
    """A case with the same signature in which no decision can be lower."""
    deadline = time.monotonic() + seconds
    best, tried = failure, {failure.case.text}

    def improves(lowered: dict[str, int]) -> bool:
        nonlocal best
        case = generate(space, best.case.decisions | lowered)
        if case.text in tried or time.monotonic() > deadline:
            return False
        tried.add(case.text)
        outcome = runner.run(case)
        if outcome.signature == failure.signature:
            best = outcome
        return best is outcome

    previous = None
    while previous is not best:
        previous = best
        # Whole scopes go first, the outer ones before the inner.
        paths = [name.split("/") for name in best.case.decisions]
        for depth in range(2, max(map(len, paths), default=0) + 1):
            for scope in dict.fromkeys("/".join(path[:depth]) + "/" for path in paths):
                names = [n for n in best.case.decisions if (n + "/").startswith(scope)]
                improves(dict.fromkeys(names, 0))
        for name in list(best.case.decisions):
            value = best.case.decisions.get(name, 0)
            while value > 1:
                lower = (v for v in (value // 2, value - 1) if improves({name: v}))
                value = next(lower, 0)
    return best
