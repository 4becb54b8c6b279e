"""Checks the fenced blocks and the links of Markdown pages.

Usage: check_manual.py ROOT BUILD SCRATCH PAGE...

docs/testing.md describes the markers. Each page's commands run in order, in a
folder of their own that looks like the repository.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(
    r"^(?: *<!-- (?P<marker>[^\n]*) -->\n)?"
    r" *(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<text>.*?)^ *(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


class Mismatch(Exception):
    pass


def run(script, folder, stdin=""):
    process = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if process.returncode != 0:
        raise Mismatch(f"exit status {process.returncode}\n{process.stdout}")
    return process.stdout


def check_excerpt(excerpt, output):
    """The pieces between `...` come in order. White space does not count."""
    pieces = [piece.strip() for piece in excerpt.split("...") if piece.strip()]
    if not pieces:
        raise Mismatch("the excerpt is empty")
    rest = "".join(output.split())
    for piece in pieces:
        _, found, rest = rest.partition("".join(piece.split()))
        if not found:
            raise Mismatch(f"the output lacks\n{piece}\nIt is\n{output}")


class Page:
    def __init__(self, folder):
        self.folder = folder
        self.output = ""

    def check(self, marker, language, text):
        """Returns whether the block was put to a test."""
        verb, _, argument = marker.partition(": ")
        if verb == "not run" and argument:
            return False
        if marker == "output":
            check_excerpt(text, self.output)
        elif verb == "output of":
            check_excerpt(text, run(argument, self.folder))
        elif verb == "input of":
            run(argument, self.folder, text)
        elif marker:
            raise Mismatch(f"unknown marker '{marker}'")
        elif language == "sh":
            # A block that fails must not leave an older output to be matched.
            self.output = ""
            self.output = run(text, self.folder)
        elif language == "mlir":
            run("pumice-opt", self.folder, text)
        elif language == "json":
            json.loads(text)
        else:
            raise Mismatch("nothing checks this block; mark it as docs/testing.md says")
        return True


def get_anchors(path):
    prose = BLOCK.sub("", path.read_text())
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings
    }


def find_broken_links(path):
    prose = BLOCK.sub("", path.read_text())
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        if not target.exists() or (anchor and anchor not in get_anchors(target)):
            yield link


def make_folder(folder, root, build):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "build").symlink_to(build)
    for name in ("bench", "capi", "examples", "test", "utils"):
        (folder / name).symlink_to(root / name)
    return folder


def main(root, build, scratch, *paths):
    # The pages' `python3` is this one, which has NumPy.
    python = scratch / "bin" / "python3"
    shutil.rmtree(python.parent, ignore_errors=True)
    python.parent.mkdir(parents=True)
    python.symlink_to(sys.executable)
    os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    checked = skipped = failed = 0
    for path in paths:
        page, source = (
            Page(make_folder(scratch / path.stem, root, build)),
            path.read_text(),
        )
        for block in BLOCK.finditer(source):
            line = source.count("\n", 0, block.start("fence")) + 1
            place, marker = f"{path.name}:{line}", block["marker"] or ""
            try:
                if page.check(marker, block["language"], block["text"]):
                    checked += 1
                else:
                    skipped += 1
                    print(f"{place}: {marker}")
            except (Mismatch, json.JSONDecodeError) as error:
                failed += 1
                print(f"{place}: error: {error}")
        for link in find_broken_links(path):
            failed += 1
            print(f"{path.name}: error: the link to {link} leads nowhere")
    print(f"{checked} blocks checked, {skipped} not run, {failed} errors")
    return 1 if failed or not checked else 0


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
