# Long work shows its progress on a terminal, and nowhere else.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import contextlib
import os
import pty
import re
import subprocess

from wary import attempt, passes

TILES = ("--perf-config", "gemm:mPerBlock=32,nPerBlock=32")
passes("pumice", "gen", "-m 64 -n 96 -k 8", "-o", "m.mlir")
passes("pumice", "compile", "m.mlir", *TILES, "-o", "m.o", "--launch-json", "m.json")

for words, pattern in [
    (("run", "m.mlir", "--verify", *TILES), r"#\] 6/6 workgroups.*the reference"),
    (("sim", "m.json"), r"#\] 6/6 workgroups"),
    (("tune", "m.mlir"), r"\.\] 0/(\d) configs.*#\] \1/\1 configs"),
]:
    piped = attempt("pumice", *words).check()
    assert not piped.errors, piped.errors

    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        ["pumice", *words], stdout=subprocess.PIPE, stderr=terminal
    )
    os.close(terminal)
    shown = ""
    # Linux ends a terminal's output with an error.
    with contextlib.suppress(OSError):
        while piece := os.read(screen, 4096):
            shown += piece.decode()
    assert process.communicate()[0] == piped.data
    assert re.search(pattern, shown) and shown.endswith("\r\033[K"), shown
