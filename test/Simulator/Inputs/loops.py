"""Small loops whose modelled time the tests of the time model compare."""

import harness

MATRIX = {
    "gfx942": ("v_mfma_f32_16x16x16_f16 {0}, v[8:9], v[8:9], {0}", 4),
    "gfx950": ("v_mfma_f32_16x16x32_f16 {0}, v[8:11], v[8:11], {0}", 4),
    "gfx1100": ("v_wmma_f32_16x16x16_f16 {0}, v[8:15], v[8:15], {0}", 8),
    "gfx1201": ("v_wmma_f32_16x16x16_f16 {0}, v[8:11], v[8:11], {0}", 8),
}
UNITS = {"gfx942": 304, "gfx950": 256, "gfx1100": 48, "gfx1201": 32}
LOAD = "global_load_dword v3, v2, s[8:9]\n"
WIDE_LOAD = "global_load_dwordx4 v[{}:{}], v2, s[8:9]"
WAIT = "wait_load\n"


def multiply(arch, count):
    text, size = MATRIX[arch]
    sums = [f"v[{first}:{first + size - 1}]" for first in range(32, 64, 8)]
    return "\n".join(text.format(sums[n % 4]) for n in range(count)) + "\n"


def model(arch, trip, stride=4, trips="s_mov_b32 s20, 64", vgprs=64, **shape):
    """A loop over `trip`. v1 is the work-item's offset and v2 moves on from it.

    s[8:9] points to an input of `size` bytes, and s[10:11] to `output`.
    """
    body = f"""
      v_mul_u32_u24 v1, {stride}, v0
      v_mov_b32 v2, v1
      {trips}
    .Lloop:
      {trip}
      v_add_u32 v2, {shape.pop("step", 256 * stride)}, v2
      s_sub_u32 s20, s20, 1
      s_cmp_lg_u32 s20, 0
      s_cbranch_scc1 .Lloop
    """
    code = harness.assemble(body, arch, vgprs)
    shape = {"grid": UNITS[arch], "block": 4 * harness.wave_size(arch)} | shape
    args = [shape.pop("size", 1 << 22), shape.pop("output", harness.Output((64,)))]
    options = ["--sample", *shape.pop("options", ())]
    return harness.run(code, arch, args, options, **shape).stats


def cycles(*args, **options):
    return model(*args, **options)["modelled_cycles"]


def microseconds(*args, **options):
    return model(*args, **options)["modelled_microseconds"]


def stream(load, step):
    """A trip that keeps eight loads under way, each into registers of its own."""
    loads = (f"wait_load 7\n {load.format(n, n + 3)}\n" for n in range(4, 36, 4))
    return f"v_add_u32 v2, {step}, v2\n".join(loads)


def read_part(arch, part, kib=1024, **options):
    """Each workgroup streams the part of the input that `part` puts in s22."""
    start = f"""
      {part}
      s_mul_i32 s22, s22, {kib << 10}
      v_add_u32 v2, s22, v2
      s_mov_b32 s20, {kib // 32}
    """
    options = {"block": 256, "size": 1 << 32} | options
    return model(arch, stream(WIDE_LOAD, 4096), 16, start, **options)
