// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Structure in the operands of a contraction that tiling can exploit.

#include "pumice/Tiling/Problem.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace pumice;

OperandSource OperandSource::get(const IndexMap &map, unsigned elementBits,
                                 ArrayRef<int64_t> extents) {
  OperandSource source{0, 1, elementBits, map.validity.getVariables()};
  for (unsigned dim = 0; dim < extents.size(); ++dim)
    if (extents[dim] > 1 && (map.index.getVariables() & variableBit(dim)))
      source.strides.emplace_back(std::abs(map.getTypicalStride(dim)), dim);
  sort(source.strides);
  for (VariableSet left = map.index.getVariables(), tried = left; tried;) {
    unsigned dim = llvm::countr_zero(tried);
    tried &= tried - 1;
    if (map.getTypicalStride(dim) != source.run)
      continue;
    if (source.run == 1)
      source.contiguous = variableBit(dim);
    source.run *= extents[dim];
    tried = left &= ~variableBit(dim);
  }
  return source;
}

OperandSource OperandSource::get(Value operand, ArrayRef<int64_t> extents) {
  OperandSource source;
  int64_t most = 0, numLoads = 0;
  for (Operation *op : getOldSlice(operand)) {
    auto load = dyn_cast<rock::LoadOp>(op);
    if (!load)
      continue;
    ++numLoads;
    const IndexMap &map = load.getMap().getValue();
    int64_t elements = map.index.getRange().hi - map.index.getRange().lo + 1;
    if (elements > std::exchange(most, std::max(most, elements)))
      source = get(map, load.getType().getElementTypeBitWidth(), extents);
  }
  source.numLoads = numLoads;
  return source;
}

/// Every map that `value` depends on; none if it depends on a contraction.
static std::optional<SmallVector<const IndexMap *>> getMaps(Value value) {
  SmallVector<const IndexMap *> maps;
  for (Operation *op : getOldSlice(value)) {
    if (isa<rock::ContractOp, rock::AttentionOp, rock::ReduceOp>(op))
      return std::nullopt;
    if (auto map = op->getAttrOfType<rock::MapAttr>("map"))
      maps.push_back(&map.getValue());
  }
  return maps;
}

static std::optional<Window> findWindow(const Problem &problem, Value image,
                                        ArrayRef<const IndexMap *> maps,
                                        unsigned output, unsigned tap) {
  int64_t stride = Problem::getLoadStride(image, output);
  int64_t dilation = Problem::getLoadStride(image, tap);
  int64_t unit = std::gcd(stride, dilation);
  if (!stride || !dilation || std::min(stride, dilation) != unit)
    return std::nullopt;
  Window window{output, tap, stride / unit, dilation / unit, 0, unit == 1};
  // Windows that do not overlap share nothing.
  if (window.stride >= problem.extents[tap] || window.dilation > 8 ||
      problem.extents[tap] > 7)
    return std::nullopt;

  SmallVector<IndexExpr> folded = getVariables(problem.extents);
  IndexExpr sum =
      folded[output] * window.stride + folded[tap] * window.dilation;
  folded[output] = window.stride == 1 ? sum : 0;
  folded[tap] = window.stride == 1 ? 0 : sum;
  for (const IndexMap *map : maps) {
    if (map->substitute(folded) != *map)
      return std::nullopt;
    for (const Bound &bound : map->validity)
      if (bound.getExpr() == sum)
        window.padding = bound.getLo();
  }
  return window;
}

SmallVector<Window, 3> pumice::findWindows(const Problem &problem) {
  const Contraction *main = problem.getMain();
  if (!main || problem.contractions.size() > 1)
    return {};
  Value image = main->op->getOperand(0);
  std::optional<SmallVector<const IndexMap *>> maps = getMaps(image);
  SmallVector<Window, 3> windows;
  VariableSet taps = main->getContracted();
  for (const DimGroup &group : problem.groups) {
    for (unsigned output : group.dims) {
      if (!maps || !(problem.m & variableBit(output)))
        continue;
      for (unsigned tap = 0; tap < problem.extents.size(); ++tap) {
        if (!(taps & variableBit(tap)))
          continue;
        if (std::optional<Window> window =
                findWindow(problem, image, *maps, output, tap)) {
          windows.push_back(*window);
          taps &= ~variableBit(tap);
          break;
        }
      }
    }
  }
  return windows;
}

std::optional<ScaledOperand> pumice::matchScaledOperand(Value operand,
                                                        VariableSet depth) {
  auto narrowing = operand.getDefiningOp<arith::TruncFOp>();
  auto product =
      narrowing ? narrowing.getIn().getDefiningOp<arith::MulFOp>() : nullptr;
  auto widening =
      product ? product.getLhs().getDefiningOp<arith::ExtFOp>() : nullptr;
  // Only a scaled dot promises that the scales are powers of two.
  if (!widening ||
      !isa<Float4E2M1FNType>(getElementTypeOrSelf(widening.getIn())) ||
      !product->hasAttr(rock::kPowerOfTwoAttr) || !llvm::has_single_bit(depth))
    return std::nullopt;
  std::optional<SmallVector<const IndexMap *>> maps = getMaps(product.getRhs());
  if (!maps)
    return std::nullopt;

  unsigned dim = llvm::countr_zero(depth);
  for (const IndexMap *map : *maps) {
    SmallVector<IndexExpr> variables = getVariables(map->extents);
    unsigned within = variables.size();
    variables[dim] =
        IndexExpr::variable(
            dim, llvm::divideCeilSigned(map->extents[dim], kScaleRun)) *
            kScaleRun +
        IndexExpr::variable(within, kScaleRun);
    if (map->substitute(variables).getUsedVariables() & variableBit(within))
      return std::nullopt;
  }
  return ScaledOperand{widening.getIn(), product.getRhs()};
}
