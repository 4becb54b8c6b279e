# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""A result is refused exactly when two of its elements share an address."""

import re

import numpy as np
from graph import apply, print_module
from harness import case, main, refused, verify
from ops import arg, matmul, strided
from pumice_tool import attempt


@case
def rows_that_run_into_the_next_batch_are_refused():
    # The buffer is longer than the elements need, and no stride is zero.
    y = strided(apply("relu", matmul(3, 4, 8, batch=[2])), [20, 10, 1])
    refused(y, "share addresses, such as [0, 2, 0] and [1, 0, 0]")


@case
def axes_may_interleave_if_they_stay_apart():
    verify(strided(matmul(3, 2, 8), [2, 3]))
    verify(strided(matmul(40, 41, 8), [41, 40]))


@case
def strides_that_would_take_too_long_to_check_are_refused():
    strides = [2**38 + 3 ** (7 + axis) for axis in range(16)]
    refused(strided(apply("neg", arg([3] * 16)), strides), "interleave too much")


@case
def random_strides_are_judged_as_listing_the_addresses_does():
    random = np.random.default_rng(0)
    modules, expected = [], set()
    for line in range(2, 1500, 5):
        shape = random.integers(1, 5, random.integers(1, 5)).tolist()
        strides = random.integers(0, 25, len(shape)).tolist()
        y = strided(apply("neg", arg(shape)), strides)
        modules.append(print_module([y], "", backwards=False))
        addresses = [np.dot(index, strides) for index in np.ndindex(*shape)]
        if len(set(addresses)) < len(addresses):
            expected.add(line)
    command = ("pumice-opt", "--split-input-file", "--migraphx-to-rock")
    errors = attempt(*command, text="// -----\n".join(modules)).errors
    found = re.findall(r"<stdin>:(\d+):\d+: error: .* share addresses", errors)
    assert 50 < len(expected) < 250 and set(map(int, found)) == expected, errors[:999]


main()
