// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How operands lie in memory, and structure in them that tiling can exploit.

#include "Analyses.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

using namespace pumice;

static const IndexMap &getMap(Operation *op) {
  return op->getAttrOfType<rock::MapAttr>("map").getValue();
}

Access Access::get(Operation *op) {
  const IndexMap &map = getMap(op);
  Value value = isa<rock::StoreOp>(op) ? op->getOperand(0) : op->getResult(0);
  Access access{0, 1, getElementTypeOrSelf(value).getIntOrFloatBitWidth(),
                map.validity.getVariables(), 1};
  for (unsigned dim = 0; dim < map.numDims; ++dim)
    if (map.index.getVariables() & variableBit(dim))
      access.strides.emplace_back(std::abs(map.getTypicalStride(dim)), dim);
  // Gathered rows lie anywhere.
  if (auto gather = dyn_cast<rock::GatherOp>(op))
    for (VariableSet dims = rock::getVaryingDims(gather.getOffsets()) &
                            ~map.index.getVariables();
         dims; dims &= dims - 1)
      access.strides.emplace_back(int64_t(1) << 30, llvm::countr_zero(dims));
  sort(access.strides);
  // A dynamic stride may leave a gap, whatever its typical value.
  Lengths lengths = map.getLengths();
  Length run;
  for (VariableSet left = map.index.getVariables(), tried = left; tried;) {
    unsigned dim = llvm::countr_zero(tried);
    tried &= tried - 1;
    Length stride = map.index.getStride(dim);
    if (stride.isStatic())
      stride = map.getTypicalStride(dim);
    if (!access.contiguous && stride.getTypical() == 1)
      access.contiguous = variableBit(dim);
    if (stride != run)
      continue;
    run = run * lengths[dim];
    // A vector cannot cross the mask at the end of a dynamic length.
    if (run.isStatic() || !lengths[dim].isStatic())
      access.run = run.getFactor();
    tried = left &= ~variableBit(dim);
  }
  return access;
}

Access Access::getLargest(Value value) {
  Access access;
  int64_t most = 0, numLoads = 0;
  for (Operation *op : rock::getSlice(value)) {
    if (!isa<rock::LoadOp, rock::GatherOp>(op))
      continue;
    ++numLoads;
    IndexRange range = getMap(op).index.getRange();
    int64_t elements = range.hi - range.lo + 1;
    if (getMap(op).index.isDynamic())
      elements = getMap(op).index.getGreatest().evaluate({}) + 1;
    if (auto gather = dyn_cast<rock::GatherOp>(op))
      elements = gather.getType().getNumElements() + 1;
    if (elements > std::exchange(most, std::max(most, elements)))
      access = get(op);
  }
  access.numLoads = numLoads;
  return access;
}

VariableSet Access::getDims() const {
  VariableSet dims = 0;
  for (unsigned dim : make_second_range(strides))
    dims |= variableBit(dim);
  return dims;
}

/// The loads of the reductions that `value` comes of count before its own.
int64_t pumice::getLoadStride(Value value, unsigned dim) {
  int64_t stride = 0;
  llvm::SetVector<Value> values;
  values.insert(value);
  for (size_t i = 0; i < values.size(); ++i) {
    int most = 0;
    for (Operation *op : rock::getSlice(values[i])) {
      if (rock::isReduction(op))
        values.insert_range(op->getOperands());
      if (!isa<rock::LoadOp, rock::GatherOp>(op))
        continue;
      VariableSet dims = getMap(op).index.getVariables();
      if ((dims & variableBit(dim)) && llvm::popcount(dims) > most) {
        most = llvm::popcount(dims);
        stride = std::abs(getMap(op).getTypicalStride(dim));
      }
    }
    if (most && i)
      break;
  }
  return stride;
}

/// Every map that `value` depends on; none if it depends on a reduction, or on
/// offsets at run time.
static std::optional<SmallVector<const IndexMap *>> getMaps(Value value) {
  SmallVector<const IndexMap *> maps;
  for (Operation *op : rock::getSlice(value)) {
    if (rock::isReduction(op) || isa<rock::GatherOp, rock::BroadcastOp>(op))
      return std::nullopt;
    if (op->hasAttr("map"))
      maps.push_back(&getMap(op));
  }
  return maps;
}

static std::optional<Window> findWindow(const Graph &graph, Value image,
                                        ArrayRef<const IndexMap *> maps,
                                        unsigned output, unsigned tap) {
  int64_t stride = getLoadStride(image, output);
  int64_t dilation = getLoadStride(image, tap);
  int64_t unit = std::gcd(stride, dilation);
  if (!stride || !dilation || std::min(stride, dilation) != unit)
    return std::nullopt;
  Window window{output, tap, stride / unit, dilation / unit, 0, unit == 1};
  // Windows that do not overlap share nothing.
  if (!graph.lengths[tap].isStatic() || window.stride >= graph.extents[tap] ||
      window.dilation > 8 || graph.extents[tap] > 32)
    return std::nullopt;

  SmallVector<IndexExpr> folded = getVariables(graph.lengths);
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

SmallVector<Window, 3> pumice::findWindows(const Graph &graph) {
  const Contraction *leading = graph.getLeading();
  if (!leading || graph.contractions.size() > 1 ||
      !getMaps(leading->op->getOperand(1)) ||
      (graph.parallel & ~leading->result) ||
      (rock::getVaryingDims(graph.extents) & ~leading->lhs & ~leading->rhs))
    return {};
  Value image = leading->op->getOperand(0);
  std::optional<SmallVector<const IndexMap *>> maps = getMaps(image);
  SmallVector<Window, 3> windows;
  VariableSet taps = leading->getContracted();
  for (const DimGroup &group : graph.groups) {
    for (unsigned output : group.dims) {
      if (!maps || !(graph.m & variableBit(output)))
        continue;
      for (unsigned tap = 0; tap < graph.extents.size(); ++tap) {
        if (!(taps & variableBit(tap)))
          continue;
        if (std::optional<Window> window =
                findWindow(graph, image, *maps, output, tap)) {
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
                                                        VariableSet k) {
  auto narrowing = operand.getDefiningOp<arith::TruncFOp>();
  auto product =
      narrowing ? narrowing.getIn().getDefiningOp<arith::MulFOp>() : nullptr;
  auto widening =
      product ? product.getLhs().getDefiningOp<arith::ExtFOp>() : nullptr;
  // Only a scaled dot promises that the scales are powers of two.
  if (!widening ||
      !isa<Float4E2M1FNType>(getElementTypeOrSelf(widening.getIn())) ||
      !product->hasAttr(rock::kPowerOfTwoAttr) || !llvm::has_single_bit(k))
    return std::nullopt;
  std::optional<SmallVector<const IndexMap *>> maps = getMaps(product.getRhs());
  if (!maps)
    return std::nullopt;

  unsigned dim = llvm::countr_zero(k);
  for (const IndexMap *map : *maps) {
    Lengths lengths = map->getLengths();
    SmallVector<IndexExpr> variables = getVariables(lengths);
    unsigned within = variables.size();
    variables[dim] =
        IndexExpr::variable(dim, lengths[dim].ceilDiv(kScaleRun)) * kScaleRun +
        IndexExpr::variable(within, kScaleRun);
    if (map->substitute(variables).getUsedVariables() & variableBit(within))
      return std::nullopt;
  }
  return ScaledOperand{widening.getIn(), product.getRhs()};
}
