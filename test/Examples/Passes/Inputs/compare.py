"""Compares standard input with the output that an example shows.

Usage: compare.py EXAMPLE

That output is the comment after `// After:` or `// Prints:`. Unlike CHECK lines it
is plain IR, and it must account for all of the real output, except that:

- Values and attribute aliases may be renamed, each in one way.
- Lines may be wrapped, and a `module` with no attributes is left out.
- `...` stands for any text within a line, and on a line of its own for any lines.
"""

import re
import sys
from pathlib import Path

NAME = r"%\w+|#\w+\b(?!\.)(?<!#\d)"
TOKEN = re.compile(rf"(?P<name>{NAME})(?P<defined>(?=(?::\d+)? =))?|\.\.\.|\s+|.")


def translate(lines):
    """Gives a regular expression for each line."""
    groups = {}

    def translate_token(token):
        name = token["name"]
        if not name:
            if token[0] == "...":
                return r"[^\n]*?"
            return r"\s+" if token[0].isspace() else re.escape(token[0])
        if name in groups:
            return rf"(?P={groups[name]})\b"
        # MLIR uses a name again in another region, but only by defining it again.
        taken = groups.values() if token["defined"] is None else ()
        is_new = "".join(rf"(?!(?P={group})\b)" for group in taken)
        groups[name] = f"name{len(groups)}"
        return rf"{is_new}(?P<{groups[name]}>{name[0]}\w+)\b"

    for line in lines:
        if line == "...":
            yield r"(?:(?:\A|\n+)[^\n]+(?=\n))+?"
        else:
            yield r"\s*" + TOKEN.sub(translate_token, line)


def main(example):
    source = example.read_text()
    shown = re.search(r"^// (?:After|Prints):\n((?://.*\n)+)\Z", source, re.MULTILINE)
    if not shown:
        return f"{example}: error: it does not end in `// After:` or `// Prints:`"
    first = source.count("\n", 0, shown.start(1)) + 1
    lines = [line.removeprefix("//").strip() for line in shown[1].splitlines()]

    output = sys.stdin.read().replace(str(example), example.name)
    output = re.sub(r"(?ms)^module \{\n(.*?)^\}\n", r"\1", output)
    pattern = ""
    for number, line in enumerate(translate(lines), first):
        pattern += line
        if not re.match(pattern, output):
            return f"{example}:{number}: error: the output differs here:\n{output}"
    if not re.fullmatch(pattern + r"\s*", output):
        return f"{example}: error: the output goes on:\n{output}"
    return None


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
