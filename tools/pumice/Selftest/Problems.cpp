// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Problems.h"

#include "pumice/Dialect/Rock/IR/PerfConfig.h"
#include "pumice/Driver/Generator/Generator.h"

using namespace llvm;
using namespace pumice;

static constexpr StringRef kLayerNorm = R"(
!rows = !migraphx.shaped<37x5000xf32, 5000x1>
!each = !migraphx.shaped<37x1xf32, 1x1>
!repeated = !migraphx.shaped<37x5000xf32, 1x0>
func.func @layer_norm(%x: !rows) -> !rows attributes {rock.kernel} {
  %mean = migraphx.reduce_mean %x {axes = [1]} : !rows -> !each
  %means = migraphx.multibroadcast %mean {out_lens = [37, 5000]} : !each -> !repeated
  %centred = migraphx.sub %x, %means : !rows, !repeated -> !rows
  %squares = migraphx.mul %centred, %centred : !rows, !rows -> !rows
  %variance = migraphx.reduce_mean %squares {axes = [1]} : !rows -> !each
  %scale = migraphx.rsqrt %variance : !each -> !each
  %scales = migraphx.multibroadcast %scale {out_lens = [37, 5000]} : !each -> !repeated
  %y = migraphx.mul %centred, %scales : !rows, !repeated -> !rows
  return %y : !rows
}
)";

static constexpr StringRef kGatedSums = R"(
!a = !migraphx.shaped<200x136xf16, 136x1>
!b = !migraphx.shaped<136x520xf16, 1x136>
!c = !migraphx.shaped<200x520xf16, 520x1>
!sums = !migraphx.shaped<200x1xf16, 1x1>
func.func @gated_sums(%a: !a, %b: !b) -> (!c, !sums) attributes {rock.kernel} {
  %product = migraphx.dot %a, %b : !a, !b -> !c
  %gate = migraphx.sigmoid %product : !c -> !c
  %c = migraphx.mul %product, %gate : !c, !c -> !c
  %sums = migraphx.reduce_sum %gate {axes = [1]} : !c -> !sums
  return %c, %sums : !c, !sums
}
)";

static constexpr StringRef kInt4 = R"(
!x = !migraphx.shaped<2x1024xf16, 1024x1>
!packed = !migraphx.shaped<328x512xui8, 512x1>
!nibbles = !migraphx.shaped<328x1024xui8, 1024x1>
!scales = !migraphx.shaped<328x1024xf16, 1x0>
!rows = !migraphx.shaped<328x1024xf16, 1024x1>
!columns = !migraphx.shaped<1024x328xf16, 1x1024>
!y = !migraphx.shaped<2x328xf16, 328x1>
func.func @int4(%x: !x, %w: !packed, %scales: !scales) -> !y attributes {rock.kernel} {
  %nibbles = migraphx.unpack %w {axis = 1} : !packed -> !nibbles
  %rows = migraphx.dequantizelinear %nibbles, %scales : !nibbles, !scales -> !rows
  %columns = migraphx.transpose %rows {permutation = [1, 0]} : !rows -> !columns
  %y = migraphx.dot %x, %columns : !x, !columns -> !y
  return %y : !y
}
)";

static constexpr StringRef kLongMaximum = R"(
!x = !migraphx.shaped<3x400000xf32, 400000x1>
!y = !migraphx.shaped<3x1xf32, 1x1>
func.func @maximum(%x: !x) -> !y attributes {rock.kernel} {
  %y = migraphx.reduce_max %x {axes = [1]} : !x -> !y
  return %y : !y
}
)";

// Most sizes are no multiple of a tile, so that the edges are tried too.
// clang-format off
static constexpr Problem kProblems[] = {
    {"gemm-f16", "-t f16 -m 328 -n 264 -k 392"},
    {"gemm-f16-tall", "-t f16 -transB true -m 18000 -n 40 -k 136"},
    {"gemm-f16-odd", "-t f16 -transA true -g 3 -m 77 -n 101 -k 53"},
    {"gemm-f16-deep", "-t f16 -transB true -supportsSplitK true -m 40 -n 72 -k 8200"},
    {"gemm-f16-decode", "-t f16 -transB true -m 1 -n 1000 -k 2048"},
    {"gemm-bf16", "-t bf16 -transB true -transO true -m 264 -n 200 -k 328"},
    {"gemm-f32", "-t f32 -supportsSplitK true -m 136 -n 200 -k 300"},
    {"gemm-i8", "-t i8 -transB true -m 200 -n 264 -k 528"},
    {"gemm-fp8", "-t fp8 -transB true -m 136 -n 200 -k 528"},
    {"gemm-fp4", "-t f4E2M1FN -scaledGemm true -transB true -m 136 -n 96 -k 1024"},
    {"gemm-int4", kInt4},
    {"gemm-gated-sums", kGatedSums},
    {"gemm-gemm", "-t f16 -m 200 -n 328 -k 72 -gemmO 320"},
    {"conv-nchw", "convfp16 -n 1 -c 48 -H 20 -W 24 -k 72 -p 1 -q 1 -b 1"},
    {"conv-nhwc", "convbfp16 -f NHWC -I NHWC -O NHWC -n 2 -c 64 -H 14 -W 16 -k 80 -p 1 -q 1"},
    {"conv-stem", "convfp16 -n 1 -c 3 -H 61 -W 61 -k 40 -y 7 -x 7 -p 3 -q 3 -u 2 -v 2"},
    {"conv-depthwise", "convfp16 -n 2 -c 40 -H 27 -W 27 -k 40 -g 40 -y 5 -x 5 -p 2 -q 2"},
    {"conv-f32", "conv -n 1 -c 24 -H 19 -W 19 -k 48 -g 2 -l 2 -j 2"},
    {"conv-i8", "convint8 -f NHWC -I NHWC -O NHWC -n 1 -c 64 -H 15 -W 15 -k 72 -u 2 -v 2"},
    {"conv-backward-data", "convfp16 -F 2 -n 2 -c 24 -H 17 -W 17 -k 32 -u 2 -v 2"},
    {"conv-backward-weights", "convfp16 -F 4 -n 4 -c 16 -H 18 -W 18 -k 24"},
    {"attention-d64", "-t f16 -g 2 -seq_len_q 264 -seq_len_k 328 -transK true"},
    {"attention-causal", "-t bf16 -num_heads_q 2 -seq_len_q 300 -head_dim_qk 128 -transK true -causal"},
    {"attention-bias", "-t f16 -seq_len_q 150 -seq_len_k 77 -head_dim_qk 40 -with-attn-bias -return_lse"},
    {"attention-decode", "-t f16 -num_heads_q 8 -num_heads_kv 2 -seq_len_q 1 -seq_len_k 5000 -head_dim_qk 128 -transK true"},
    {"attention-f32", "-t f32 -seq_len_q 130 -head_dim_qk 48"},
    {"layer-norm", kLayerNorm},
    {"maximum", kLongMaximum},
    {"time-gemm", "-t f16 -transB true -m 3072 -n 5120 -k 2048"},
    {"time-gemm-small", "-t f16 -m 320 -n 1536 -k 896"},
    {"time-gemm-decode", "-t f16 -transB true -m 4 -n 10240 -k 5120"},
    {"time-conv", "convfp16 -n 4 -c 192 -H 48 -W 48 -k 256 -p 1 -q 1"},
    {"time-conv-depthwise", "convfp16 -n 16 -c 256 -H 40 -W 40 -k 256 -g 256 -p 1 -q 1"},
    {"time-attention", "-t bf16 -num_heads_q 20 -num_heads_kv 20 -seq_len_q 2048 -head_dim_qk 128 -transK true"}};
// clang-format on

ArrayRef<Problem> pumice::getProblems() { return kProblems; }

Expected<std::string> Problem::getModule(StringRef arch) const {
  if (source.contains("func.func"))
    return source.ltrim().str();
  return generateModule(source, arch, nulls());
}

static unsigned getMechanisms(StringRef text) {
  PerfConfig config = cantFail(PerfConfig::parse(text));
  unsigned mechanisms = 0;
  for (bool has :
       {config.numStages <= 2, config.numStages == 3, config.numStages > 3,
        config.numSplits > 1, config.splitKFactor > 1, config.numSlices > 1,
        config.useBlockPingpong > 0, config.matrixInstrNonkdim > 16,
        config.matrixInstrNonkdim > 16 && config.numStages > 3,
        config.numWaves > 4, config.numWaves < 4, config.kPerBlockG1 > 0,
        config.mPerBlock * config.nPerBlock >= 1 << 14})
    mechanisms = mechanisms << 1 | unsigned(has);
  return mechanisms;
}

SmallVector<StringRef> pumice::chooseConfigs(ArrayRef<StringRef> ranked) {
  SmallVector<StringRef> chosen;
  unsigned seen = 0;
  for (StringRef config : ranked)
    if (unsigned mechanisms = getMechanisms(config); mechanisms & ~seen) {
      chosen.push_back(config);
      seen |= mechanisms;
    }
  return chosen;
}
