// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Describes a problem in the flags that rocMLIR's tuning keys use. The key is
// read off the kernel as it will be tiled, so modules that differ only in their
// views or their fused arithmetic share one.

#include "pumice/Schedule/TuningSpace.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using llvm::formatv;

static std::string getTypeName(Type type) {
  if (isa<Float8E4M3FNType, Float8E4M3FNUZType>(type))
    return "fp8";
  if (isa<Float8E5M2Type, Float8E5M2FNUZType>(type))
    return "bf8";
  return formatv("{0}", type);
}

/// 8-bit floats come in pairs, as do operands of two types.
static std::string getOperandTypes(const Contraction &contraction) {
  Type lhs = getElementTypeOrSelf(contraction.op->getOperand(0));
  Type rhs = getElementTypeOrSelf(contraction.op->getOperand(1));
  if (lhs == rhs && !lhs.isFloat(8))
    return getTypeName(lhs);
  return getTypeName(lhs) + "_" + getTypeName(rhs);
}

/// Whether `rows` run faster in memory than `columns`.
static bool isTransposed(VariableSet rows, VariableSet columns,
                         function_ref<int64_t(unsigned)> getStride) {
  auto getLeast = [&](VariableSet dims) {
    int64_t least = INT64_MAX;
    for (; dims; dims &= dims - 1)
      if (int64_t stride = std::abs(getStride(llvm::countr_zero(dims))))
        least = std::min(least, stride);
    return least;
  };
  return getLeast(rows) < getLeast(columns) && getLeast(columns) != INT64_MAX;
}

static bool isTransposed(const Contraction &contraction, unsigned side,
                         VariableSet rows, VariableSet columns) {
  return isTransposed(rows, columns, [&](unsigned dim) {
    return getLoadStride(contraction.op->getOperand(side), dim);
  });
}

static bool isOutputTransposed(const Graph &graph) {
  rock::StoreOp store = graph.getWidestStore();
  return isTransposed(graph.m, graph.n, [&](unsigned dim) {
    return store.getMap().getValue().getTypicalStride(dim);
  });
}

static int64_t getBatch(const Graph &graph) {
  return graph.getExtent(graph.parallel & ~graph.m & ~graph.n);
}

/// Whether a mask on `scores` compares positions of queries and of keys.
static bool isCausal(Value scores, VariableSet queries, VariableSet keys) {
  auto joinsBoth = [&](VariableSet dims) {
    return (dims & queries) && (dims & keys);
  };
  auto isPosition = [](Value value) {
    return any_of(rock::getSlice(value), llvm::IsaPred<rock::IndexOp>);
  };
  return any_of(rock::getSlice(scores), [&](Operation *op) {
    if (auto valid = dyn_cast<rock::ValidOp>(op))
      return any_of(
          valid.getMap().getValue().validity,
          [&](const Bound &bound) { return joinsBoth(bound.getVariables()); });
    if (!isa<arith::CmpIOp>(op) || !isPosition(op->getResult(0)))
      return false;
    VariableSet dims = 0;
    for (Operation *source : rock::getSlice(op->getResult(0)))
      if (auto index = dyn_cast<rock::IndexOp>(source))
        dims |= index.getMap().getValue().getUsedVariables();
    return joinsBoth(dims);
  });
}

static std::string describeScales(const Graph &graph) {
  const Contraction &gemm = *graph.getLeading();
  VariableSet k = gemm.getContracted();
  std::array<std::string, 2> types;
  std::array<bool, 2> transposed = {};
  for (unsigned side = 0; side < 2; ++side) {
    Value scale = matchScaledOperand(gemm.op->getOperand(side), k)->scale;
    Operation *source = rock::getSlice(scale).front();
    types[side] = getTypeName(getElementTypeOrSelf(source->getResult(0)));
    auto load = dyn_cast<rock::LoadOp>(source);
    transposed[side] =
        load &&
        isTransposed(side ? k : graph.m, side ? graph.n : k, [&](unsigned dim) {
          return load.getMap().getValue().getTypicalStride(
              dim, k & variableBit(dim) ? kScaleRun : 1);
        });
  }
  return formatv(" -scaledGemm -scale_a_dtype {0} -scale_b_dtype {1} "
                 "-transScaleA {2} -transScaleB {3}",
                 types[0], types[1], transposed[0], transposed[1]);
}

static std::string describeGemm(const Graph &graph) {
  const Contraction &gemm = *graph.getLeading();
  VariableSet k = gemm.getContracted();
  return formatv(
      "-t {0} -out_datatype {1} -transA {2} -transB {3} -transO {4}{5} -g {6} "
      "-m {7} -n {8} -k {9}",
      gemm.isScaled ? "f4E2M1FN" : getOperandTypes(gemm),
      getTypeName(getElementTypeOrSelf(graph.getWidestStore().getValue())),
      isTransposed(gemm, 0, graph.m, k), isTransposed(gemm, 1, k, graph.n),
      isOutputTransposed(graph), gemm.isScaled ? describeScales(graph) : "",
      getBatch(graph), graph.getExtent(graph.m), graph.getExtent(graph.n),
      graph.getExtent(k));
}

/// The flags from -n on.
static std::string describeSizes(rock::ConvolutionAttr conv) {
  std::string text =
      formatv("-n {0} -c {1}", conv.getBatch(), conv.getChannels());
  llvm::raw_string_ostream os(text);
  // Further axes follow the second, each after an x; a missing one is
  // `neutral`.
  auto addAxes = [&](char first, char second, ArrayRef<int64_t> values,
                     int64_t neutral) {
    os << " -" << first << ' ' << (values.empty() ? neutral : values[0]) << " -"
       << second << ' ';
    if (values.size() < 2)
      os << neutral;
    else
      llvm::interleave(values.drop_front(), os, "x");
  };
  addAxes('H', 'W', conv.getImage(), 1);
  os << " -k " << conv.getFilters();
  addAxes('y', 'x', conv.getTaps(), 1);
  addAxes('p', 'q', conv.getPadding(), 0);
  addAxes('u', 'v', conv.getStride(), 1);
  addAxes('l', 'j', conv.getDilation(), 1);
  os << " -g " << conv.getGroups();
  return text;
}

static std::string describeConvolution(const Graph &graph,
                                       rock::ConvolutionAttr conv) {
  std::string types = getOperandTypes(*graph.getLeading());
  return formatv("conv{0} -F {1} -f {2} -I {3} -O {4} {5}",
                 llvm::StringSwitch<StringRef>(types)
                     .Case("f32", "")
                     .Case("f16", "fp16")
                     .Case("bf16", "bfp16")
                     .Case("i8", "int8")
                     .Default(types),
                 1 + conv.getBackward(), conv.getFilterOrder(),
                 conv.getInputOrder(), conv.getOutputOrder(),
                 describeSizes(conv));
}

static std::string describeChain(const Graph &graph,
                                 rock::ConvolutionAttr conv) {
  const Contraction &first = *graph.getProducer(),
                    &second = *graph.getLeading();
  VariableSet m = graph.m, n = second.getContracted(), o = graph.n;
  VariableSet k = first.getContracted();
  bool isFedOnLeft = second.producers[0].has_value();
  std::string types = getOperandTypes(first);
  bool transA = isTransposed(first, 0, m, k);
  bool transB = isTransposed(first, 1, k, n);
  bool transC = isTransposed(second, isFedOnLeft, n, o);
  bool transO = isOutputTransposed(graph);

  // Query heads that share their keys are tiled as more rows of one head.
  if (auto attention = dyn_cast<rock::AttentionOp>(second.op))
    return formatv(
        "-t {0} -transQ {1} -transK {2} -transV {3} -transO {4} -causal {5} "
        "-return_lse {6} -split_kv 1 -num_heads_q 1 -num_heads_kv 1 -g {7} "
        "-seq_len_q {8} -seq_len_k {9} -head_dim_qk {10} -head_dim_v {11}",
        types, transA, transB, transC, transO,
        isCausal(attention.getScores(), m, n), !attention.getSum().use_empty(),
        getBatch(graph), graph.getExtent(m), graph.getExtent(n),
        graph.getExtent(k), graph.getExtent(o));
  if (!conv)
    return formatv("-t {0} -transA {1} -transB {2} -transC {3} -transO {4} "
                   "-g {5} -m {6} -n {7} -k {8} -gemmO {9}",
                   types, transA, transB, transC, transO, getBatch(graph),
                   graph.getExtent(m), graph.getExtent(n), graph.getExtent(k),
                   graph.getExtent(o));
  return formatv("-t {0} -f {1} -I {2} -transC {3} -transO {4} {5} -gemmO {6}",
                 types, conv.getFilterOrder(), conv.getInputOrder(), transC,
                 transO, describeSizes(conv), graph.getExtent(o));
}

std::optional<std::string> pumice::getTuningKey(const Kernel &kernel) {
  const Graph &graph = kernel.getLeading();
  if (!graph.leading)
    return std::nullopt;
  rock::ConvolutionAttr conv = rock::getConvolution(kernel.function);
  return formatv("{0}\t{1}\t{2}\t{3}", rock::getArchName(kernel.function),
                 kernel.machine.numCUs, kernel.machine.numChiplets,
                 graph.getProducer() ? describeChain(graph, conv)
                 : conv              ? describeConvolution(graph, conv)
                                     : describeGemm(graph))
      .str();
}
