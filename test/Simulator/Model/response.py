# The time model responds the right way. Each pair of kernels does the same
# work, and differs in one thing that is known to cost time on hardware.
#
# RUN: %python %s

import harness
from loops import LOAD, MATRIX, UNITS, WAIT, cycles, model, multiply, stream


def check_peak(arch):
    for waves, rounds in ((1, 1), (4, 1), (8, 3), (4, 50)):
        shape = {"grid": rounds * UNITS[arch], "block": waves * harness.wave_size(arch)}
        stats = model(arch, multiply(arch, 64), **shape)
        busy = stats["matrix_cycles"] / (4 * UNITS[arch] * stats["modelled_cycles"])
        # One wave can use only one of the four matrix units.
        assert 0.9 < busy / min(waves / 4, 1) <= 1, (arch, waves, busy)
        assert abs(stats["model"]["matrix_peak_share"] - busy) < 1e-3


def check_prefetch(arch):
    work = multiply(arch, 24)
    late, early = model(arch, LOAD + WAIT + work), model(arch, LOAD + work + WAIT)
    # Each of 64 trips hides its work, which is at least 24 * 16 cycles.
    assert late["modelled_cycles"] - early["modelled_cycles"] > 0.9 * 64 * 384, arch
    stalls = late["model"]["stall_cycles"]
    assert stalls["wait_memory"] > 64 * 400 > stalls["wait_lds"], arch


def check_conflicts(arch):
    trip = "ds_read_b32 v3, v1\n" * 8 + "wait_lds"
    clean, clashing = (cycles(arch, trip, stride, lds=32768) for stride in (4, 128))
    assert clashing > 3 * clean, arch


def check_scatter(arch):
    load, trips = "global_load_dword v{}, v2, s[8:9]", "s_mov_b32 s20, 8"
    dense, scattered = (
        cycles(arch, stream(load, 256 * n), n, trips, block=256) for n in (4, 128)
    )
    assert scattered > 3 * dense, arch


def check_occupancy(arch):
    trip, grid = LOAD + WAIT + multiply(arch, 1), 8 * UNITS[arch]
    lds = 160 << 10 if arch == "gfx950" else 64 << 10
    free = cycles(arch, trip, grid=grid)
    for limit, options in (("lds", {"lds": lds}), ("registers", {"vgprs": 256})):
        stats = model(arch, trip, grid=grid, **options)
        assert stats["model"]["occupancy_limit"] == limit, arch
        assert stats["modelled_cycles"] > 1.2 * free, (arch, limit)


def check_rounds(arch):
    units, trip = UNITS[arch], multiply(arch, 16)
    one, ragged, two = (
        cycles(arch, trip, grid=grid) for grid in (units, units * 3 // 2, 2 * units)
    )
    assert ragged == two and 1.7 * one < two <= 2 * one, arch
    # The same holds where the workgroups of a unit run one after another.
    shape = {"vgprs": 256, "block": 512 if arch.startswith("gfx9") else 640}
    one, ragged = (cycles(arch, trip, grid=n, **shape) for n in (units, units + 1))
    assert ragged == 2 * one, arch


def check_unequal(arch):
    """Workgroup i makes 1 + i / 8 % 32 trips, like causal attention's."""
    shape = {"grid": 32 * UNITS[arch], "trip": multiply(arch, 32)}
    causal = model(
        arch, trips="s_bfe_u32 s20, s16, 0x50003\ns_addk_i32 s20, 1", **shape
    )
    even = model(arch, trips="s_mov_b32 s20, 33", **shape)
    assert 2 * causal["instructions"]["matrix"] == even["instructions"]["matrix"]
    assert 0.5 <= causal["modelled_cycles"] / even["modelled_cycles"] < 0.65, arch
    # Chiplets take the workgroups in turn, so one may get all the long ones.
    trips = "s_and_b32 s20, s16, 7\ns_cselect_b32 s20, 1, 33"
    if arch.startswith("gfx9"):
        assert cycles(arch, trips=trips, **shape) > 0.95 * even["modelled_cycles"]
    # One long workgroup among many short ones is found, and sets the time.
    trips = "s_cmp_eq_u32 s16, 777\ns_cselect_b32 s20, 400, 1"
    assert cycles(arch, trips=trips, **shape) > 400 * 32 * 16, arch


def check_lds_writes(arch):
    """A wave sends a write's data itself, so one MFMA cannot hide a wide one."""

    def beside(access):
        trip = (multiply(arch, 1) + access + "\n") * 16 + "wait_lds"
        return cycles(arch, trip, 16, block=64, lds=4096)

    assert beside("ds_write_b128 v1, v[12:15]") > 1.3 * beside("ds_write_b32 v1, v12")


def check_dual_issue(arch):
    def sums(pair):
        trip = "".join(pair.format(n, n + 1) for n in range(8, 56, 2))
        return cycles(arch, 4 * trip)

    single = sums("v_add_f32 v{0}, v4, v{0}\nv_add_f32 v{1}, v5, v{1}\n")
    dual = sums("v_dual_add_f32 v{0}, v4, v{0} :: v_dual_add_f32 v{1}, v5, v{1}\n")
    assert 0.5 < dual / single < 0.62, arch


for arch in MATRIX:
    check_peak(arch)
    check_prefetch(arch)
    check_conflicts(arch)
    check_scatter(arch)
    check_occupancy(arch)
    check_rounds(arch)
    check_unequal(arch)
    (check_lds_writes if arch.startswith("gfx9") else check_dual_issue)(arch)
