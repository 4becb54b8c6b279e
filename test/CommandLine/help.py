# Each --help ends with an example that works.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import re

from wary import passes

commands = re.findall(r"^  (\w[\w-]*) +- ", passes("pumice", "--help").decode(), re.M)
# These two make the files that the others read.
for command in ["", *dict.fromkeys(["gen", "compile", *commands])]:
    text = passes("pumice", *command.split(), "--help").decode()
    example = text.split("\nEXAMPLE:\n")[1]
    assert f"pumice {command}" in example, example
    passes("bash", "-eo", "pipefail", "-c", example)
