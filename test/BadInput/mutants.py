# A damaged module gets a diagnostic, or compiles: it never crashes or hangs.
#
# RUN: %python %s --cases 150
#
# A case depends on its seed and the corpus alone. `--print` shows one.

import argparse
import random
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

# This also runs outside lit.
sys.path += [
    str(Path(__file__).resolve().parents[2] / x) for x in ("utils", "test/Inputs")
]
from pumice_tool import DONE, INVALID, UNSUPPORTED
from wary import DEADLINE, attempt, passes

CORPUS = sorted((Path(__file__).parents[1] / "corpus" / "small").glob("*.mlir"))
EDGES = [
    2**bits + step for bits in (16, 24, 31, 32, 44, 56, 63, 64) for step in (-1, 0)
]
KNOWN_ELEMENTS = """f16 bf16 f32 f64 f8E4M3FN f8E5M2FNUZ f8E8M0FNU f4E2M1FN i4 ui4 si8
    ui8 i16 si32 ui32 si64""".split()
FOREIGN_ELEMENTS = "f80 tf32 i1 i128 index none complex<f32>".split()
VALUES = ['""', '"x"', "[]", "[[1]]", "[1.5]", '["a"]', "-1", "0", "unit", "true",
          "1 : i128", "[1 : ui8]", "{}", "1.0", "array<i64: 1>", "f32"]  # fmt: skip
NUMBER = r"(?:(?<=\dx)|(?<![\w.%#+-]))\d+(?![\d.])"
ELEMENT = r"(?<=[x ])(?:b?f\d\w*|[su]?i\d+)\b"
LIST = r"(?<=[<\[(])[\dx, ]+?(?=x[a-z]|[\])])|(?<=, )\d[\dx]*(?=>)"
ATTRIBUTE = r'(?<=[{ ])[\w.]+ = (?:"[^"]*"|\[[^\]]*\]|[-\w]+(?: : \w+)?)'


def rewrite(rng, text, pattern, change):
    """Changes one match. Often its twins change too, so that the types still
    agree and the damage gets past the parser."""
    matches = list(re.finditer(pattern, text))
    if not matches:
        return text
    chosen = rng.choice(matches)
    new = change(chosen[0])
    if rng.random() < 0.25:
        return text[: chosen.start()] + new + text[chosen.end() :]
    return re.sub(pattern, lambda m: new if m[0] == chosen[0] else m[0], text)


def odd_number(rng, old):
    near = [0, 1, 2, -1, "?", int(old) + 1, int(old) * 2]
    return str(rng.choice(rng.choice([near, EDGES])))


def number(rng, text):
    return rewrite(rng, text, NUMBER, lambda old: odd_number(rng, old))


def element_type(rng, text):
    elements = rng.choice([KNOWN_ELEMENTS, KNOWN_ELEMENTS, FOREIGN_ELEMENTS])
    return rewrite(rng, text, ELEMENT, lambda _: rng.choice(elements))


def odd_list(rng, old):
    separator = ", " if "," in old else "x"
    items = old.split(separator)
    options = [items[1:], [*items, "1"], items[::-1], items + ["1"] * 17, []]
    return separator.join(rng.choice(options))


def rank(rng, text):
    return rewrite(rng, text, LIST, lambda old: odd_list(rng, old))


def one_type(rng, text):
    """Damages one shaped type, wherever it is written."""
    damage = rng.choice([number, element_type, rank])
    return rewrite(rng, text, r"<[\dx]+\w+, [\dx]+>", lambda old: damage(rng, old))


def extreme_length(rng, text):
    """Changes a length throughout, which often leaves the module valid."""
    old = rng.choice(re.findall(r"(?:(?<=<)|(?<=\dx))\d+(?=[\dx]*x[a-z])", text) or "1")
    new = rng.choice([1, 3, "?", 2 ** rng.randrange(8, 42) + rng.choice([-1, 0, 1])])
    return re.sub(NUMBER, lambda m: str(new) if m[0] == old else m[0], text)


def extreme_strides(rng, text):
    def change(old):
        options = [0, 1, 2 ** rng.randrange(44), 2 ** rng.randrange(44) + 1]
        strides = [rng.choice([s, rng.choice(options)]) for s in old.split("x")]
        return "x".join(map(str, strides))

    return rewrite(rng, text, r"(?<=, )\d[\dx]*(?=>)", change)


def attribute(rng, text):
    def change(old):
        name = old.split(" = ")[0]
        other = rng.choice(["rock.num_cu", "rock.perf_config", "perf_config"])
        value = rng.choice(VALUES)
        options = [f"{name} = {value}", f"x{old}", f"{old}, {other} = {value}"]
        return rng.choice([*options, number(rng, old), number(rng, old)])

    return rewrite(rng, text, ATTRIBUTE, change)


@cache
def op_names():
    reference = Path(__file__).parents[2] / "docs/reference/migraphx-dialect.md"
    return re.findall(r"^### `(migraphx\.\w+)`", reference.read_text(), re.M)


def op_name(rng, text):
    pattern = r"(?<== )[a-z]+\.[\w.]+(?= %)"
    names = op_names() if "migraphx." in text else re.findall(pattern, text)
    return rewrite(rng, text, pattern, lambda old: rng.choice(names or [old]))


def operand(rng, text):
    names = re.findall(r"%\w+", text) or ["%0"]
    uses = list(re.finditer(r"%\w+(?!\w| =|:)", text))
    if not uses:
        return text
    use = rng.choice(uses)
    return text[: use.start()] + rng.choice(names) + text[use.end() :]


def line(rng, text):
    lines = text.splitlines(keepends=True) or [""]
    index = rng.randrange(len(lines))
    lines[index] = rng.choice(["", lines[index] * 2, rng.choice(lines)])
    return "".join(lines)


def structure(rng, text):
    start, end = text.find("  func.func"), text.rfind("}")
    function = text[start:end]
    twin = function.replace("func.func @", "func.func @other_")
    extras = [
        twin,
        "func.func private @f()\n",
        "llvm.func @f()\n",
        "module {}\n",
        '"migraphx.other"() : () -> ()\n',
        "%c = arith.constant 1 : i32\n",
    ]
    extra = rng.choice(extras)
    head = function.split("\n")[0].removesuffix("{")
    options = [
        function + extra,
        extra + function,
        "",
        f"module {{\n{function}}}",
        head.replace("func.func", "func.func private"),
        function.replace(
            "    return", '    "migraphx.end"() : () -> ()\n^next:\n return'
        ),
        function[: rng.randrange(len(function) + 1)],
    ]
    return text[:start] + rng.choice(options) + text[end:]


MUTATIONS = [number, element_type, rank, one_type, extreme_length, extreme_length,
             extreme_strides, attribute, op_name, operand, line, structure]  # fmt: skip


@cache
def read(path, form):
    if form != "migraphx":
        return passes("pumice", "compile", path, "--emit", form).decode()
    return re.sub(r"//.*\n", "", path.read_text())


def make_case(seed, form):
    rng = random.Random(seed)
    original = text = read(rng.choice(CORPUS), form)
    while text == original or rng.random() < 0.2:
        text = rng.choice(MUTATIONS)(rng, text)
    return text


def verify(text):
    """A mutant that compiles must be a valid module, with the right results."""
    done = attempt("pumice", "run", "-", "--verify", text=text, deadline=10)
    status, errors = done.status, done.errors
    if status in (None, UNSUPPORTED):
        return "compiled, too big to verify", ""
    return "verified", "" if status == DONE else f"status {status}: {errors[:400]}"


def judge(text, options):
    """The outcome, and what is wrong with it."""
    command = ("pumice", "compile", "-", "-o", "-")
    done = attempt(*command, text=text, deadline=options.deadline)
    status, output, errors = done.status, done.data, done.errors
    if status == DONE and options.verify:
        return verify(text)
    if status == DONE:
        return "compiled", "" if output.startswith(b"\x7fELF") else "no code object"
    if status not in (INVALID, UNSUPPORTED):
        return "crashed or hung", f"status {status}: {errors[:400]}"
    is_clean = (
        re.search(r"^<stdin>:\d+:\d+: error: \S|^pumice: error: \S", errors, re.M)
        and ("error: unsupported: " in errors) == (status == UNSUPPORTED)
        and not output
    )
    outcome = "invalid" if status == INVALID else "unsupported"
    return outcome, "" if is_clean else f"status {status}, but it says: {errors[:400]}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--cases", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--form", choices=["migraphx", "rock", "tile"], default="migraphx"
    )
    parser.add_argument("--deadline", type=int, default=DEADLINE)
    parser.add_argument("--verify", action="store_true", help="run what compiles")
    parser.add_argument("--print", action="store_true")
    options = parser.parse_args()
    if options.print:
        return print(make_case(options.seed, options.form))

    outcomes, faults = Counter(), 0
    for seed in range(options.seed, options.seed + options.cases):
        outcome, fault = judge(make_case(seed, options.form), options)
        outcomes[outcome] += 1
        if fault:
            faults += 1
            print(f"--seed {seed}: {fault}", flush=True)
    print(dict(outcomes), f"{faults} faults")
    # Mutants that the parser stops would test nothing behind it.
    assert options.cases < 100 or len(outcomes) >= 3, "the mutants are all alike"
    return 1 if faults else 0


sys.exit(main())
