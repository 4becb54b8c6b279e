"""Takes each module through the three pipelines in pumice-opt.

The IR is verified after each pass, and each stage starts from the text that the
one before it printed. The targets take turns.
"""

import pathlib
import re
import sys

from pumice_tool import run

TARGETS = ["gfx942", "gfx950", "gfx1100", "gfx1201"]


def opt(text, *flags):
    return run("pumice-opt", *flags, text=text)


modules = sorted(pathlib.Path(sys.argv[1]).glob("*.mlir"))
assert modules
for number, path in enumerate(modules):
    target = TARGETS[number % len(TARGETS)]
    print(path.name, target, flush=True)
    text = re.sub(r'arch = "[^"]*"', f'arch = "{target}"', path.read_text())
    text = opt(text, "--rock-highlevel-pipeline")
    assert "migraphx." not in text
    text = opt(text, "--rock-kernel-pipeline")
    assert "tile.lds_bytes" in text
    assert "tile.binary" in opt(text, "--rock-backend-pipeline")
    # The thread stage lies inside the last pipeline. Its text must parse too.
    text = opt(text, "--tile-lower-buffer-rsrc")
    whole = opt(text, "--tile-to-thread")
    text = opt(text, "--tile-expand")
    assert "#thread.work" in text
    text = opt(text, "--thread-remove-dead-code")
    text = opt(text, "--thread-schedule-instructions")
    assert "llvm.func" in opt(text) and "thread.work" not in text
    assert text == whole
