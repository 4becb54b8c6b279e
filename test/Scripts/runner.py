# Every script's checks rest on utils/pumice_tool.py, so its own must be able to fail.
#
# RUN: %python %s

from contextlib import closing

from pumice_tool import INVALID, UNAVAILABLE, UNSUPPORTED, Batch, ToolError, attempt


def complaint(done, *expected):
    try:
        done.check(*expected)
    except ToolError as error:
        return str(error)
    raise AssertionError(f"{done} passes for {expected}")


refused = attempt("pumice", "gen", "-m 0").check(INVALID, "at least 1")
assert complaint(refused, UNSUPPORTED).startswith(
    "pumice gen '-m 0'\ngave status 1 (invalid), not status 2 (unsupported):\n"
    "pumice: error: -m takes"
)
assert "not status 0" in complaint(refused)
assert "lack 'at most'" in complaint(refused, INVALID, "at most")
assert "lack 'gfx942'" in complaint(attempt("pumice", "targets"), 0, "gfx942")
assert "signal 9" in complaint(attempt("sh", "-c", "kill -9 $$"))
assert "deadline" in complaint(attempt("sleep", 600, deadline=0.1))
attempt("pumice-absent").check(UNAVAILABLE, "cannot run pumice-absent")

with closing(Batch("pumice")) as batch:
    assert "at least 1" in batch.attempt("gen", "-m 0").check(INVALID).output
    assert batch.attempt("targets").check().data == attempt("pumice", "targets").data
