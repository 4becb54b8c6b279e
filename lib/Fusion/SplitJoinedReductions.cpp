// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Fusion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/SetVector.h"

namespace pumice {
#define GEN_PASS_DEF_SPLITJOINEDREDUCTIONS
#include "pumice/Fusion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using rock::getShape;

/// The view of `value` that keeps `range` along `axis`.
static CoordinateMap getSlice(Value value, unsigned axis, IndexRange range) {
  CoordinateMap slice{to_vector(getShape(value)), {}, {}};
  slice.shape[axis] = range.hi - range.lo + 1;
  slice.coordinates = getVariables(slice.shape);
  slice.coordinates[axis] = slice.coordinates[axis] + range.lo;
  return slice;
}

/// The ranges along `axis` of two pieces that `value` is computed from, element
/// by element, if it has such pieces.
static std::optional<std::array<IndexRange, 2>> findPieces(Value value,
                                                           unsigned axis) {
  int64_t length = getShape(value)[axis];
  llvm::SetVector<Operation *> ops;
  ops.insert(value.getDefiningOp());
  for (size_t i = 0; i < ops.size(); ++i) {
    if (auto valid = dyn_cast<rock::ValidOp>(ops[i]))
      for (const Bound &bound : valid.getMap().getValue().validity)
        if (bound.getExpr() == IndexExpr::variable(axis, length) &&
            bound.getLo() == 0)
          return {{{{0, bound.getHi()}, {bound.getHi() + 1, length - 1}}}};
    if (ops[i]->hasTrait<OpTrait::Elementwise>())
      for (Value operand : ops[i]->getOperands())
        ops.insert(operand.getDefiningOp());
  }
  return std::nullopt;
}

/// Whether something that follows from `reduce` is sliced to one of `pieces`.
static bool isSlicedLater(rock::ReduceOp reduce, unsigned axis,
                          ArrayRef<IndexRange> pieces) {
  Value source = reduce.getSource();
  return any_of(reduce->getBlock()->getOps<rock::ViewOp>(), [&](auto view) {
    return getShape(view.getSource()) == getShape(source) &&
           any_of(pieces,
                  [&](IndexRange piece) {
                    return view.getView().getValue() ==
                           getSlice(source, axis, piece);
                  }) &&
           rock::dependsOn(view, [&](Operation *op) { return op == reduce; });
  });
}

static void splitIfJoined(rock::ReduceOp reduce) {
  VariableSet reduced = rock::getReducedDims(reduce);
  if (!llvm::has_single_bit(reduced))
    return;
  unsigned axis = llvm::countr_zero(reduced);
  auto source = reduce.getSource();
  std::optional<std::array<IndexRange, 2>> pieces = findPieces(source, axis);
  if (!pieces || !isSlicedLater(reduce, axis, *pieces))
    return;

  OpBuilder builder(reduce);
  Location loc = reduce.getLoc();
  auto partials = map_to_vector(*pieces, [&](IndexRange range) -> Value {
    CoordinateMap slice = getSlice(source, axis, range);
    Value piece = rock::ViewOp::create(
        builder, loc, source.getType().clone(slice.shape), source,
        rock::ViewAttr::get(builder.getContext(), slice));
    return rock::ReduceOp::create(builder, loc, reduce.getType(),
                                  reduce.getCombiner(), piece);
  });
  reduce.replaceAllUsesWith(rock::createCombination(
      builder, loc, reduce.getCombiner(), partials[0], partials[1]));
  reduce.erase();
}

namespace {
struct SplitJoinedReductionsPass
    : pumice::impl::SplitJoinedReductionsBase<SplitJoinedReductionsPass> {
  void runOnOperation() override {
    if (failed(rock::verifyKernel(getOperation())))
      return signalPassFailure();
    for (rock::ReduceOp reduce :
         to_vector(getOperation().getOps<rock::ReduceOp>()))
      splitIfJoined(reduce);
  }
};
} // namespace
