# Each command takes -o and --output, and loses nothing by writing there.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import json
import os
import resource
import signal
from pathlib import Path

import numpy as np
from pumice_tool import DONE, INVALID, attempt
from wary import passes, refuses

module, out = Path("m.mlir"), Path("out")
module.write_bytes(passes("pumice", "gen", "-m 4 -n 4 -k 4"))
passes("pumice", "compile", module, "-o", "m.hsaco", "--launch-json", "m.json")

for words in [
    ("gen", "-m", "4"),
    ("compile", module, "--emit", "rock"),
    ("explain", module),
    ("tune", module, "--list"),
    ("targets",),
]:
    printed = passes("pumice", *words)
    for flag in (["-o", out], ["--output", out], [f"--output={out}"]):
        assert passes("pumice", *words, *flag) == b""
        assert printed and out.read_bytes() == printed, words
        out.unlink()
passes("pumice", "run", module, "-o", "y.npy")
assert np.load("y.npy").shape == (1, 4, 4)
for flag in ("-o", "--output", "--save-outputs"):
    passes("pumice", "sim", "m.json", flag, "saved" + flag)
    (saved,) = Path("saved" + flag).iterdir()

# No output may be an input, under any name.
launch = json.loads(Path("m.json").read_text())
launch["args"][-1]["file"] = saved.name
Path("m.json").write_text(json.dumps(launch))
Path(saved.name).write_bytes(saved.read_bytes())
os.symlink(module, "soft")
os.link(module, "hard")
before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
for words in [
    ("compile", module, "-o", module),
    ("compile", module, "-o", "soft"),
    ("compile", "hard", "-o", out, "--launch-json", module.resolve()),
    ("explain", module, "--html", module),
    ("tune", module, "-o", module),
    ("run", module, "--stats-json", module),
    ("run", module, "--input", "y.npy", "--input", "y.npy", "-o", "./y.npy"),
    ("sim", "m.json", "--stats-json", "m.json"),
    ("sim", "m.json", "--stats-json", "m.hsaco"),
    ("sim", "m.json", "-o", "."),
]:
    refuses(INVALID, "is also an input", "pumice", *words)
with module.open() as text:
    refuses(
        INVALID, "is also an input", "pumice", "compile", "-", "-o", module, stdin=text
    )
assert before == {p: p.read_bytes() for p in Path().iterdir() if p.is_file()}

for mode in (0o600, 0o755, 0o666):
    out.write_text("old")
    out.chmod(mode)
    passes("pumice", "compile", module, "-o", out)
    assert out.read_bytes().startswith(b"\x7fELF")
    assert out.stat().st_mode & 0o777 == mode


# A limit on the size of files raises a signal in the middle of a write.
def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


out.write_text("old")
names = set(os.listdir())
stopped = attempt("pumice", "compile", module, "-o", out, preexec_fn=limit_files)
assert stopped.status != DONE
assert out.read_text() == "old" and set(os.listdir()) == names

# This clang answers with the SIGINT of a user who will not wait for it.
Path("tmp").mkdir()
Path("clang-22").write_text('#!/bin/sh\nls "$TMPDIR" >seen\nkill -INT $PPID\n')
Path("clang-22").chmod(0o755)
attempt(
    *("pumice", "compile", module, "--route", "hip", "-o", out),
    env=os.environ | {"TMPDIR": "tmp", "PATH": f"{Path.cwd()}:{os.environ['PATH']}"},
    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
).check(-signal.SIGINT)
assert ".hip" in Path("seen").read_text()
assert out.read_text() == "old" and not os.listdir("tmp")
