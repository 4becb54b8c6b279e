# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %package %s
"""Usage: cache_mutants.py [CASES [FIRST-SEED]]

Damages entries of the kernel cache, and gives most a hash that fits the damage. One
with a wrong hash must be compiled again. Any other may be taken instead, but only
if its kernel is then bound to arrays and loaded, or gives one of Pumice's errors.
"""

import collections
import contextlib
import json
import random
import sys
from unittest import mock

import pumice
from modules import DYNAMIC, LINEAR, integers, linear_arguments
from pumice import cache
from pumice.program import read_arguments

ODD = [None, True, -1, 0, 2**64, 1.5, "", "x", "\0", "\ud800", [], [[]], {}, {"a": 1}]
WORDS = [b"\n", b"\xff", b"\0", b'"', b"[" * 100_000, b"9" * 5000, b"\xef\xbb\xbf"]


def damage_bytes(rng, data):
    at = rng.randrange(len(data) + 1) if rng.randrange(4) else 0
    new = rng.choice([b"", rng.randbytes(2), rng.choice(WORDS)])
    return data[:at] + new + data[at + rng.choice([0, 1, 2, 50, len(data)]) :]


def damage_json(rng, value):
    """Replaces or drops one value, at any depth."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(ODD)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.25:
        del value[key]
    else:
        value[key] = damage_json(rng, value[key])
    return value


def damage_body(rng, body):
    line, code = body.split(b"\n", 1)
    texts = json.loads(line)
    match rng.randrange(6):
        case 0:
            return damage_bytes(rng, line) + b"\n" + code
        case 1:
            return line + b"\n" + damage_bytes(rng, code)
        case 2:
            texts = damage_json(rng, texts)
        case _:
            texts[0] = json.dumps(damage_json(rng, json.loads(texts[0])))
    return json.dumps(texts).encode() + b"\n" + code


def try_mutants(text, arrays, seeds):
    before = set(cache.get_folder().glob("*"))
    good = cache.compile_cached(text, "gfx942")[0]
    (path,) = set(cache.get_folder().iterdir()) - before
    entry, outcomes = path.read_bytes(), collections.Counter()
    # To compile for each mutant would take most of the time.
    with mock.patch.object(cache._core, "Source") as source:
        source().compile.return_value = good.code, good.launch_file, good.remarks
        for seed in seeds:
            rng = random.Random(seed)
            body = damage_body(rng, entry[32:])
            is_signed = rng.randrange(5) != 0
            signed = cache._sign(path.name, body) + body
            mutant = signed if is_signed else damage_bytes(rng, entry)
            path.write_bytes(mutant)
            try:
                program, was_cached = cache.compile_cached(text, "gfx942")
                outcomes[was_cached] += 1
                if not was_cached:
                    assert path.read_bytes() == entry and program.code == good.code
                    continue
                assert is_signed or mutant == entry
                assert isinstance(program.remarks, str)
                with contextlib.suppress(pumice.Error):
                    program.signature.bind(read_arguments(arrays).layouts, ())
                    program.load(None)
            except BaseException as error:
                error.add_note(f"with the seed {seed}")
                raise
    assert outcomes[True] and outcomes[False], outcomes
    print(f"{outcomes[True]} were taken, and {outcomes[False]} compiled again")


cases = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
SEEDS = range(first, first + cases)
try_mutants(LINEAR.read_text(), linear_arguments(), SEEDS)
try_mutants(DYNAMIC.read_text(), (integers(9, 256), integers(128, 256).T), SEEDS)
