# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Copies the thread code on standard input, with one fault in its arrival."""

import re
import sys

text = sys.stdin.read()
arrival = text.index("llvm.atomicrmw")
before, after = text[:arrival], text[arrival:]

match sys.argv[1]:
    case "cached-stores":
        zero = re.search(r"(%\w+) = llvm.mlir.constant\(0 : i32\)", before)[1]
        before = re.sub(r'(buffer.store"\(.*, )%\w+\)', rf"\1{zero})", before)
    case "no-release":
        stored = before.rindex("buffer.store")
        rest = re.sub(r".*(llvm.fence .* release|s\.wait).*\n", "", before[stored:])
        before = before[:stored] + rest
    case "no-acquire":
        after = after.replace('llvm.fence syncscope("agent") acquire', "")

assert before + after != text, "the fault was not planted"
print(before + after)
