# Lines as people type or paste them give the same module, or an error that says why.
#
# RUN: rm -rf %t && mkdir %t && %python %s %t

import sys
from pathlib import Path

from wary import attempt, passes, refuses


def generate(*words):
    """Without its first line, which repeats the problem."""
    return passes("pumice", "gen", *words).split(b"\n", 1)[1]


clean = generate(*"-t f16 -transB true -m 8 -n 16 -k 32".split())
for line in [
    "\ufeff-t f16\t-transB True  -m 8 -n 16 -k 32\r\n",
    "--k=32 --n 16 -m=8 -transB -t f16 -m 8 # the first layer, für später",
    "# The first layer\n-t f16 -transB \\\n -m 8 # rows\n-n 16 -k 32",
    "-t f16 -out_datatype f16 -transA 0 -transB 1 -g 1 -m 8 -n 16 -k 32 "
    "-supportsSplitK false",
]:
    assert generate(line) == clean, line
assert b"rock.enable_splitk_for_tuning" in generate("-m 8 -supportsSplitK true")

for short, whole in [
    ("-t f32", "-g 1 -m 256 -n 256 -k 256"),
    ("-seq_len_q 9", "-seq_len_q 9 -seq_len_k 9 -head_dim_qk 64 -head_dim_v 64"),
    ("-return_lse", "-causal false -return_lse"),
    ("MIOpenDriver.exe convfp16", "convfp16"),
    ("convfp16", "-t f16 -F 1 -f NCHW -n 100 -c 3 -H 32 -W 32 -k 32 -y 3 -x 3"),
]:
    assert generate(short) == generate(whole), short

key = "gfx942\t228\t6\t-t f16"
assert b"num_cu = 228" in generate(key, "--arch", "gfx942:xnack-")
assert b"num_cu" not in generate(key, "--arch", "gfx950")

# A later --arch cannot change the types.
assert "FNUZ" in attempt("pumice", "gen", "-t", "fp8").check().errors
assert not attempt("pumice", "gen", "-t", "fp8", "--arch", "gfx942").check().errors
assert not attempt("pumice", "gen", "-t", "f16").check().errors

module = Path(sys.argv[1]) / "m.mlir"
for status, cause, line in [
    (1, "no problem is given", ""),
    (1, "unknown flag '-batch' for a gemm, which takes -t -out", "-m x -batch 2"),
    (1, "unknown flag '--mask' for attention", "-seq_len_q 4 --mask=1"),
    (1, "unknown flag '-transA' for a convolution", "conv -transA true"),
    (1, "unknown flag '-O' for a conv+gemm", "-H 8 -O NHWC -gemmO 4"),
    (1, "unknown flag '-time-passes'", "-time-passes"),
    (1, "(-H makes the line a convolution)", "-m 64 -H 3"),
    (1, "-dump_output takes true or false", "conv -dump_output m.mlir"),
    (1, "'9' belongs to no flag", "-m 8 9"),
    (1, "-m is given twice", "-m 8 -m 9"),
    (1, "-m needs a value", "-m -n 8"),
    (1, "-m takes a whole number of at least 1, not '0'", "-m 0"),
    (1, "not '4k'", "-k 4k"),
    (1, "-p takes a whole number of at least 0, not '-1'", "conv -p -1"),
    (1, "-transA takes true or false", "-transA yes"),
    (1, "word 3 of the line is not plain ASCII", "-m 8 \u2013n 8"),
    (1, "-t cannot be 'half'", "-t half"),
    (1, "-t cannot be 'f16_f32'", "-t f16_f32"),
    (1, "-t cannot be 'i8' here", "-t i8 -gemmO 4"),
    (1, "-t f32 contradicts convfp16", "convfp16 -t f32"),
    (1, "the type cannot be 'fp64'", "convfp64"),
    (1, "lacks -scaledGemm", "-t f4E2M1FN -scale_a_dtype f32"),
    (1, "-I cannot be 'NGC00'", "conv -I NGC00"),
    (1, "-W does not fit a convolution of rank 3", "conv -I NGC012 -W 8"),
    (1, "--in_d needs --spatial_dim 3", "conv --in_d 4"),
    (1, "-g must divide -c and -k", "conv -g 2"),
    (1, "longer than the padded image on spatial axis 1", "conv -W 2"),
    (1, "multiple of -num_heads_kv", "-num_heads_q 3 -num_heads_kv 2"),
    (1, "-split_kv needs -return_lse", "-seq_len_q 8 -split_kv 2"),
    (2, "-split_kv must divide", "-seq_len_q 8 -split_kv 3 -return_lse"),
    (2, "a kernel does one pass", "conv -F 0"),
    (2, "--tensor_vect can only be 0", "convint8 -Z 1"),
    (2, "only convolutions", "MIOpenDriver bnorm -n 4"),
    (2, "name ops but not their operands", "-m 8 -outputFusions=relu,add"),
    (2, "gfx9999", "-m 8 --arch gfx9999"),
    (2, "but the limit is 4294967296", "-m 4294967297"),
    (2, "but the limit is 4294967296", "-m " + "9" * 40),
    (2, "but the limit is 65536", "conv -u 65537"),
    (2, "but the limit is 2^44", "-g 4294967296 -m 4294967296 -n 4294967296"),
    (2, "but the limit is 2^44", "-m 4194305 -n 4194304"),
    (2, "limit of a sequence's length", "-seq_len_q 1 -seq_len_k 4194305 -causal"),
    (2, "over 4096 bytes", "-m 8 " * 820),
]:
    refuses(status, cause, "pumice", "gen", *line.split(), "-o", module)
assert not module.exists()
generate("-m 4194304 -n 4194304")
