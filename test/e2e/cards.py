# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""The counts in a module, or a product's name, describe the card."""

from harness import case, main, module, pumice, verify
from ops import arg, conv, matmul
from pumice_tool import INVALID


def compile_for(arch=None, chip="gfx1100", **counts):
    """The tiled kernel and the ranking, which depend on the number of CUs."""
    attributes = "".join(f", rock.{name} = {n} : i64" for name, n in counts.items())
    path = module(matmul(768, 768, 512), attributes)
    path.write_text(path.read_text().replace("gfx942", chip))
    flags = ["--arch", arch] if arch else []
    text = pumice("compile", path, "--emit", "tile", *flags)
    text += pumice("tune", path, "--list", "--space", "full", *flags)
    return [line for line in text.splitlines() if "func.func" not in line]


@case
def rdna_counts_workgroup_processors_or_the_data_sheets_cus():
    typical = compile_for()
    assert compile_for(num_cu=48) == typical
    assert compile_for(num_cu=96) == typical
    assert compile_for(num_cu=12) != typical


@case
def another_chip_drops_the_counts():
    typical = compile_for(chip="gfx942")
    small = compile_for(chip="gfx942", num_cu=12, num_chiplets=1)
    assert small != typical
    assert compile_for("gfx942", "gfx1100", num_cu=12, num_chiplets=1) == typical
    assert compile_for("gfx942:xnack-", "gfx942", num_cu=12, num_chiplets=1) == small


@case
def a_product_sets_the_counts():
    assert compile_for("RX7900XTX", num_cu=12) == compile_for(num_cu=48)
    assert compile_for("AMD Radeon RX 7900 XTX") == compile_for(num_cu=48)
    assert compile_for("AMD Radeon 780M Graphics") == compile_for("780M")
    assert compile_for("MI300A") == compile_for(
        chip="gfx942", num_cu=228, num_chiplets=6
    )
    assert compile_for("MI300A") != compile_for("MI300X")


@case
def every_listed_product_compiles():
    listing = pumice("targets").split("chiplets\n")[1].splitlines()
    assert len(listing) > 40
    path = module(matmul(16, 16, 16))
    for name, chip, *_ in map(str.split, listing):
        assert f'"{chip}"' in pumice("compile", path, "--emit=rock", "--arch", name)


@case
def an_unknown_product_is_refused():
    path = module(matmul(16, 16, 16))
    output = pumice("compile", path, "--emit=asm", "--arch=RX7900XTY", status=INVALID)
    assert "RX7900XTY" in output and "'pumice targets'" in output


@case
def chips_without_a_matrix_unit_use_their_dot_products():
    for element, instruction in [("f16", "v_dot2"), ("si8", "v_dot4")]:
        path = module(matmul(64, 64, 64, element))
        for chip in ["gfx906", "gfx1011", "gfx1012", "gfx1036", "gfx10-3-generic"]:
            assert instruction in pumice("compile", path, "--emit=asm", "--arch", chip)
        for chip in ["gfx1010", "gfx1013"]:
            assert "v_dot" not in pumice("compile", path, "--emit=asm", "--arch", chip)
        verify(path, ["gfx906", "gfx1010", "gfx1012", "gfx10-3-generic"])


@case
def a_convolution_runs_on_an_mi50():
    verify(conv(arg([1, 4, 6, 6], "f32"), arg([8, 4, 3, 3], "f32")), ["MI50"])


main()
