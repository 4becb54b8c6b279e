# A module's tuning key generates a module with that same key.
#
# RUN: %python %s %corpus

import sys
from pathlib import Path

from wary import passes


def get_key(module):
    return passes("pumice", "tune", "-", "--key", text=module).decode().rstrip("\n")


def generate(*words):
    return passes("pumice", "gen", *words)


# Whole keys come back as they are, quoted or split by the shell.
PLAIN = "-transA true -transB false -transO true -g 3 -m 20 -n 30 -k 64"
IMAGE = "-n 1 -c 8 -H 9 -W 7 -k 4 -y 1 -x 1 -p 0 -q 0 -u 2 -v 1 -l 1 -j 1 -g 1"
for key in [
    f"gfx942:sramecc+:xnack-\t228\t6\t-t fp8_bf8 -out_datatype f16 {PLAIN}",
    f"gfx1100\t48\t1\tconvint8 -F 1 -f GN01C -I 01NGC -O NGC01 {IMAGE}",
    "gfx950\t256\t8\tconvfp16 -F 2 -f GNC01 -I NGC01 -O N01GC "
    + IMAGE.replace("-H 9", "-H 10"),
    f"gfx90a\t104\t1\t-t f16 -f GNC01 -I N01GC -transC true -transO false {IMAGE} "
    "-gemmO 5",
]:
    assert get_key(generate(key)) == key, key
    assert generate("key:", *key.split()) == generate(key)

# So do those of modules that were not generated.
for name in [
    "attn_causal",
    "attn_lse",
    "conv_1d",
    "conv_3d",
    "conv_backward_data",
    "conv_depthwise_relu6",
    "gg_gemm_relu_gemm",
    "quant_dot_fp4_scaled",
]:
    key = get_key((Path(sys.argv[1]) / "small" / f"{name}.mlir").read_text())
    assert get_key(generate(key)) == key, key

# A key can say less than the line did, or say it in another way.
for line in [
    "-m 1 -transA true -transO true",
    "-num_heads_q 8 -num_heads_kv 2 -seq_len_q 16 -causal",
    "-seq_len_q 1 -seq_len_k 64 -split_kv 4 -return_lse",
    "conv -f G0NC1 -I G0NC1 -n 1 -c 8 -k 8 -H 1 -y 1 -g 8",
    "conv -f NGC01 -I GNC01 -O 0GNC1 -n 2 -c 8 -k 8 -g 2",
    "conv -F 4 -n 2 -u 2",
]:
    key = get_key(generate(line))
    assert get_key(generate(key)) == key, line

# The card: from a key of three fields, from --arch instead, or by default.
for words, card in [
    (["gfx90a\t110\t-m 8"], "gfx90a\t110\t1\t"),
    (["gfx90a\t110\t1\t-m 8", "--arch", "RX7900XTX"], "gfx1100\t48\t1\t"),
    (["-m 8"], "gfx942\t304\t8\t"),
]:
    assert get_key(generate(*words)).startswith(card), words
