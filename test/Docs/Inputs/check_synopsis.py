"""Checks that `--help` knows each command, flag and value of a synopsis on stdin."""

import re
import sys

import pumice_tool

usages = re.findall(r"^pumice ([\w-]+)(.*(?:\n .*)*)", sys.stdin.read(), re.MULTILINE)
assert usages, "the synopsis names no command"
overview = pumice_tool.run("pumice", "--help")
commands = set(re.findall(r"^  (\w[\w-]*) +- ", overview, re.MULTILINE))
assert commands == {command for command, _ in usages}, f"the commands are {commands}"
for command, usage in usages:
    text = pumice_tool.run("pumice", command, "--help")
    for flag, values in re.findall(r"(?<![\w-])(--?[\w-]+)(?: ([a-z|]+))?", usage):
        entry = re.search(rf"^  {flag}[= ].*(?:\n    =.*)*", text, re.MULTILINE)
        assert entry, f"pumice {command} has no {flag}"
        known = set(re.findall(r"\n    =(\w+)", entry[0]))
        shown = set(values.split("|")) - {""}
        assert shown == known, f"pumice {command} {flag} takes {known}"
