# The time model finds what workgroups share, and what the memory system sustains.
#
# RUN: %python %s

from math import isclose

from harness import Output
from loops import UNITS, WAIT, WIDE_LOAD, cycles, microseconds, model, read_part, stream

MIB = 1 << 20
OWN, SAME = "s_mov_b32 s22, s16", "s_mov_b32 s22, 0"
CHIPLETS = {"gfx942": 8, "gfx950": 8, "gfx1100": 1, "gfx1201": 1}
ADVERTISED = {"gfx942": 5300, "gfx950": 8000, "gfx1100": 960, "gfx1201": 640}


def expect_mib(stats, **wanted):
    for level, mib in wanted.items():
        got = stats["model"][f"{level}_bytes"] / MIB
        assert isclose(got, mib, rel_tol=0.02), (level, got, mib)


for arch, units in UNITS.items():
    apart, shared = read_part(arch, OWN), read_part(arch, SAME)
    expect_mib(apart, l2=units, fabric=units, memory=units)
    expect_mib(shared, l2=units, fabric=CHIPLETS[arch], memory=1)
    assert apart["modelled_microseconds"] > 1.5 * shared["modelled_microseconds"]
    assert apart["model"]["bound"] in ("main memory", "fabric"), arch
    assert 0.55 < apart["modelled_gigabytes_per_second"] / ADVERTISED[arch] < 0.91

    # One CU has at most its cache in flight, for at least the latency of the L2.
    alone = read_part(arch, OWN, grid=1, block=1024)
    assert alone["model"]["bound"] == "too few workgroups", arch
    what_if = read_part(arch, OWN, grid=1, options=["--what-if=cacheKib=8"])
    (smaller,) = what_if["what_if_microseconds"]
    assert smaller > 1.5 * what_if["modelled_microseconds"], arch

# The order of workgroups: eight parts, each read by a chiplet or by all of them.
arch = "gfx950"
by_chiplet = read_part(arch, "s_and_b32 s22, s16, 7")
across = read_part(arch, "s_lshr_b32 s22, s16, 5")
expect_mib(by_chiplet, fabric=8, memory=8)
expect_mib(across, fabric=64, memory=8)
assert across["modelled_cycles"] > 1.03 * by_chiplet["modelled_cycles"]

# A second round comes back to the first one's parts. Whether they are still in the
# L2, or in the last-level cache, depends on their size.
AGAIN = "s_and_b32 s22, s16, 255"
rounds = {"grid": 512, "lds": 160 << 10}
expect_mib(read_part(arch, AGAIN, 64, **rounds), fabric=16, memory=16)
expect_mib(read_part(arch, AGAIN, 512, **rounds), fabric=256, memory=128)
expect_mib(read_part(arch, AGAIN, 2048, **rounds), fabric=1024, memory=1024)
# A grid that is too long to follow in full.
expect_mib(read_part(arch, OWN, 32, grid=100_000), fabric=3125, memory=3125)

# Warm buffers save main memory's latency, but only if they fit.
cold, warm = (read_part(arch, OWN, grid=8, options=o) for o in ([], ["--warm"]))
expect_mib(warm, fabric=8, memory=0)
assert warm["modelled_cycles"] < 0.8 * cold["modelled_cycles"]
expect_mib(read_part(arch, OWN, 2048, options=["--warm"]), memory=512)

# Lines that workgroups share and lines that all skip, as in a strided convolution.
EVERY_FOURTH = "s_lshr_b32 s22, s16, 1\ns_lshl_b32 s22, s22, 2"
expect_mib(read_part(arch, EVERY_FOURTH, 32, size=16 * MIB), memory=4)

# Instructions that move through a buffer in different ways are followed apart.
HEADER = "v_mov_b32 v40, {}\nglobal_load_dword v41, v40, s[8:9]\n" + WAIT
expect_mib(read_part(arch, HEADER.format(0) + OWN), memory=256)
own_line = "s_lshl_b32 s23, s16, 20\n" + HEADER.format("s23")
expect_mib(read_part(arch, own_line + SAME), fabric=8, memory=1.03)
# So are those that the first wave never meets.
FIRST_LEAVES = "v_readfirstlane_b32 s23, v0\ns_cmp_eq_u32 s23, 0\n"
FIRST_LEAVES += "s_cbranch_scc0 .Lstay\ns_endpgm\n.Lstay:\n"
expect_mib(read_part(arch, FIRST_LEAVES + SAME), memory=0.75)

# The last workgroups get the bandwidth of those that have ended, also if they differ.
ONE_LONGER = "s_cmp_eq_u32 s16, 0\ns_cbranch_scc0 .Lon\ns_nop 0\n.Lon:\n"
even, uneven = (
    read_part(arch, start + OWN, grid=257, lds=160 << 10)["modelled_microseconds"]
    for start in ("", ONE_LONGER)
)
assert isclose(even, uneven, rel_tol=0.02)
only_last = "s_cmp_eq_u32 s16, 0\ns_cbranch_scc1 .Lon\ns_endpgm\n.Lon:\n" + OWN
alone, left = read_part(arch, OWN, grid=1), read_part(arch, only_last)
assert isclose(alone["modelled_cycles"], left["modelled_cycles"], rel_tol=0.15)

# No stride hides from the sample of lines: one line of each row, 64 MiB in all.
for lines in (3, 5, 7, 10, 11, 13, 17, 19):
    start = f"""
      v_lshrrev_b32 v2, 3, v0
      v_mul_u32_u24 v2, {128 * lines}, v2
      s_mul_i32 s22, s16, {256 * 128 * lines}
      v_add_u32 v2, s22, v2
      s_mov_b32 s20, 1
    """
    trip = stream(WIDE_LOAD, 32 * 128 * lines)
    expect_mib(model(arch, trip, trips=start, grid=2048, size=1 << 32), memory=64)


def read_rows(stride):
    """Eight lanes read 128 bytes of each row, and go on along it."""
    start = f"""
      v_lshrrev_b32 v2, 3, v0
      v_mul_u32_u24 v2, {stride}, v2
      v_and_b32 v3, 7, v0
      v_lshl_add_u32 v2, v3, 4, v2
      s_mov_b32 s20, 8
    """
    trip = stream(WIDE_LOAD, 128)
    return cycles(arch, trip, trips=start, step=128, options=["--warm"])


assert read_rows(8192) > 1.05 * read_rows(8192 + 128)


def add_atomically(place, grid):
    trip = f"{place}\nglobal_atomic_add_f32 v2, v0, s[10:11]\n{WAIT}"
    shape = {"grid": grid, "block": 64, "output": Output((MIB,), "float32")}
    return model(arch, trip, trips="s_mov_b32 s20, 1", **shape)


# Updates of one line take turns, and so do the lanes that have one address.
spread = add_atomically("v_lshl_add_u32 v2, s16, 8, v2", 4096)
one_line, one_word = add_atomically("", 4096), add_atomically("v_mov_b32 v2, 0", 4096)
assert spread["modelled_microseconds"] < 6
assert isclose(one_line["modelled_microseconds"], 4096 * 0.01, rel_tol=0.1)
assert isclose(one_word["modelled_microseconds"], 4096 * 64 * 0.01, rel_tol=0.1)
assert one_line["model"]["bound"] == "atomics"
OWN_LINES = "v_lshl_add_u32 v5, s16, 8, v2\nglobal_atomic_add_f32 v5, v0, s[10:11]"
hot_last = add_atomically(OWN_LINES + " offset:256\nv_mov_b32 v2, 0", 4096)
assert isclose(hot_last["modelled_cycles"], one_word["modelled_cycles"], rel_tol=0.1)


def start(mib, is_cleared):
    output = Output((mib * MIB // 4,), zero_prefill=is_cleared)
    return microseconds(arch, "", trips="s_mov_b32 s20, 1", output=output)


# A prefill is another launch, and its bytes go to main memory.
empty = start(1, False)
assert 1 < empty < 5 and start(256, False) == empty
assert 1 < start(1, True) - empty < empty
assert start(256, True) - empty > 256 * MIB / ADVERTISED[arch] / 1000
