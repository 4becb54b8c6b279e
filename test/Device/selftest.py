# The report of a selftest survives whatever a kernel does.
#
# REQUIRES: hip-headers
# RUN: rm -rf %t && mkdir %t && cd %t && %stand-in %python %s

import json
import os
import shlex
import subprocess
import time
from pathlib import Path

from pumice_tool import INVALID, UNAVAILABLE, UNSUPPORTED, attempt, run

REPORT = Path("a report.json")


def start(*flags, tool="pumice", **settings):
    REPORT.unlink(missing_ok=True)
    command = [tool, "selftest", "-o", REPORT, *flags]
    return subprocess.Popen(command, env=os.environ | settings, start_new_session=True)


def selftest(status, *flags, **settings):
    assert start(*flags, **settings).wait() == status
    return json.loads(REPORT.read_text())


def get_outcomes(report):
    return {failure["outcome"] for failure in report["failures"]}


report = selftest(0, "--only", "layer-norm,gemm-int4,time-gemm-small")
assert report["complete"] and not report["failures"], report
assert {step["problem"] for step in report["passed"]} == {"layer-norm", "gemm-int4"}
assert len({step["command"] for step in report["passed"]}) > 6
assert sorted(row["rank"] for row in report["times"]) == [1, 2, 3, 4, 5, 6]
assert all(row["modelled_microseconds"] > 0 for row in report["times"])

# A planted fault is found, and the report is enough to see it again.
planted = {"PLANTED_FAULT": "swizzle"}
report = selftest(1, "--only", "gemm-f16-odd,maximum", tool="pumice-planted", **planted)
assert report["complete"] and get_outcomes(report) == {"failed"}
assert any(step["problem"] == "maximum" for step in report["passed"])
failure = report["failures"][0]
assert "differ from the reference" in failure["output"], failure
Path(failure["problem"] + ".mlir").write_text(failure["module"])
words = shlex.split(failure["command"])
attempt("pumice-planted", *words[1:], env=os.environ | planted).check(INVALID)
run(*words)

on_gpu = ("--device", "hip", "--only", "gemm-f16-odd")
report = selftest(0, *on_gpu, STANDIN_ARCH="gfx1201")
assert report["device"]["arch"] == "gfx1201" and report["device"]["wave_size"] == 32
kernels = len(report["passed"])

# After a kernel that takes its process along, the next still runs.
report = selftest(1, *on_gpu, STANDIN_ARCH="gfx1201", STANDIN_FAULT="crash")
assert report["complete"] and get_outcomes(report) == {"crashed"}
assert len(report["failures"]) == kernels

report = selftest(1, *on_gpu, "--timeout", "2", STANDIN_LINGER="600000")
assert not report["complete"] and "in a row hung" in report["stopped"]
assert [failure["outcome"] for failure in report["failures"]] == ["hung"] * 3

report = selftest(UNAVAILABLE, *on_gpu, STANDIN_FAULT="launch")
assert not report["complete"] and get_outcomes(report) == {"unavailable"}

# If the whole machine stops, the report says what was running.
process = start(*on_gpu, STANDIN_LINGER="600000")
while process.poll() is None and not (
    REPORT.exists() and "--verify" in REPORT.read_text()
):
    time.sleep(0.05)
os.killpg(process.pid, 9)
report = json.loads(REPORT.read_text())
assert not report["complete"] and "func.func" in report["running"][0]["module"]

for status, flags, settings in [
    (UNAVAILABLE, on_gpu, {"STANDIN_FAULT": "gone"}),
    (INVALID, ("--only", "nothing"), {}),
    (UNSUPPORTED, ("--arch", "sm_90a"), {}),
]:
    assert start(*flags, **settings).wait() == status and not REPORT.exists()
