"""Seeded inputs spoil a cache past its length where the contract lets them, and
give a page table its pages."""

import numpy as np
from builders import argument, dot, text_of, written_out
from compare import find_faults, run_reference
from graph import apply, constant, convert, gather, literal, reshape, spread, swap_last

BATCH, PAGES, TOKENS, DEPTH = 4, 8, 4, 6
KEYS, PAGE = PAGES * TOKENS, TOKENS * DEPTH
CACHE = [BATCH, KEYS, DEPTH]


def attention(k, v, axis=2):
    """Its arguments are the lengths, then Q, then those of `k` and `v`."""
    s = convert(dot(argument([BATCH, KEYS, DEPTH], "f16"), swap_last(k)), "f32")
    positions = spread(literal(str(list(range(KEYS))), [KEYS], "si32"), s.shape)
    lengths = spread(argument([BATCH, 1, 1], "si32"), s.shape)
    past = convert(apply("greater", positions, lengths), "si8")
    masked = apply("where", past, constant(-np.inf, s), s)
    return dot(convert(written_out(masked, axis), "f16"), v), s


def run(*results):
    text = text_of(*results)
    faults = list(find_faults(text))
    assert not faults, faults
    arguments, bounds = run_reference(text)
    is_past = np.arange(KEYS) > arguments[0].reshape(BATCH, 1)
    return arguments, is_past, bounds[0]


def spoiled_keys(cache):
    return np.isnan(cache).any(-1)


k, v = argument(CACHE, "f16"), argument(CACHE, "f16")
(*_, keys, values), is_past, _ = run(attention(k, v)[0])
assert is_past.any()
assert (spoiled_keys(keys) == is_past).all() and (spoiled_keys(values) == is_past).all()

# Nothing is promised of a softmax over the queries, or of scores that are returned.
(*_, keys, values), _ = run_reference(text_of(attention(k, v, axis=1)[0]))
assert not spoiled_keys(keys).any() and not spoiled_keys(values).any()
(*_, keys, values), is_past, _ = run(*attention(k, v))
assert not spoiled_keys(keys).any() and (spoiled_keys(values) == is_past).all()

# A gathered page is spoiled where no sequence reads it within its length.
table = argument([BATCH, PAGES], "si32")
k, v = (
    reshape(gather(argument([99, TOKENS, DEPTH], "f16"), table, 0), CACHE) for _ in "kv"
)
(_, _, keys, entries, values), is_past, bounds = run(attention(k, v)[0])
hits = (entries >= -99) & (entries < 99)
places = (entries[..., None] % 99 * TOKENS + np.arange(TOKENS))[hits]
is_past = is_past.reshape(BATCH, PAGES, TOKENS)[hits]
expected = set(places[is_past]) - set(places[~is_past])
for cache in (keys, values):
    assert expected and set(np.flatnonzero(spoiled_keys(cache))) == expected
assert not bounds[..., 2].any()


def paged(count=PAGES, is_usual=True):
    shape = [BATCH, count, PAGE]
    offsets = literal(str(list(range(0, 2 * PAGE, 2))), [PAGE], "ui64")
    offsets = spread(offsets if is_usual else apply("abs", offsets), shape)
    addresses = apply(
        "add", spread(argument([BATCH, count, 1], "ui64"), shape), offsets
    )
    return apply("deref", addresses, element="f16")


k, v = (reshape(paged(), CACHE) for _ in "kv")
arguments, is_past, bounds = run(attention(k, v)[0])
assert not bounds[..., 2].any()
is_dead = is_past.reshape(BATCH, PAGES, TOKENS).all(-1)
for entries, (start, pool) in zip(
    arguments[2:], sorted(arguments.pools.items()), strict=True
):
    entries = entries.astype(np.int64).reshape(BATCH, PAGES)
    is_inside = (entries >= start) & (entries < start + pool.nbytes)
    assert is_dead.any() and (is_inside == (~is_dead & (entries != 0))).all()
    live = entries[is_inside]
    assert len(set(live)) == len(live) and (np.diff(live) < 0).any()
    pages = pool[(live[:, None] - start) // 2 + np.arange(PAGE)].reshape(
        -1, TOKENS, DEPTH
    )
    assert (
        spoiled_keys(pages) == is_past.reshape(BATCH, PAGES, TOKENS)[is_inside]
    ).all()

# Only the usual spelling has pages at 0, which read as zeros.
(entries,), (bounds,) = run_reference(text_of(paged(20)))
is_null = entries[..., 0] == 0
assert is_null.any() and (is_null == (bounds == 0).all((2, 3))).all()
assert run_reference(text_of(paged(20, is_usual=False)))[0][0].all()
