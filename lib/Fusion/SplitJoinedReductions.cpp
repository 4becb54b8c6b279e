// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Fusion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/SetVector.h"

namespace pumice {
#define GEN_PASS_DEF_SPLITJOINEDREDUCTIONS
#include "pumice/Fusion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using rock::getLengths;

namespace {
struct Piece {
  IndexExpr start;
  Length length;
};
} // namespace

/// The view of `value` that keeps `piece` along `axis`.
static CoordinateMap getSlice(Value value, unsigned axis, const Piece &piece) {
  CoordinateMap slice{getLengths(value), {}, {}};
  slice.shape[axis] = piece.length;
  slice.coordinates = getVariables(slice.shape);
  slice.coordinates[axis] = slice.coordinates[axis] + piece.start;
  return slice;
}

/// Two pieces along `axis` that `value` is computed from, element
/// by element, if it has such pieces.
static std::optional<std::array<Piece, 2>> findPieces(Value value,
                                                      unsigned axis) {
  Length length = getLengths(value)[axis];
  IndexExpr position = IndexExpr::variable(axis, length);
  llvm::SetVector<Operation *> ops;
  ops.insert(value.getDefiningOp());
  for (size_t i = 0; i < ops.size(); ++i) {
    if (auto valid = dyn_cast<rock::ValidOp>(ops[i]))
      for (const Bound &bound : valid.getMap().getValue().validity)
        if (IndexExpr sizes = bound.getExpr().withoutVariables();
            bound.getExpr() - sizes == position && !bound.limitsBelow()) {
          Length first = Length::clamp(sizes * -1 + (bound.getHi() + 1), 0);
          Length rest = Length::clamp(IndexExpr(length) - first, 0);
          if (first != 0 && rest != 0)
            return {{{{0, first}, {first, rest}}}};
        }
    if (ops[i]->hasTrait<OpTrait::Elementwise>())
      for (Value operand : ops[i]->getOperands())
        ops.insert(operand.getDefiningOp());
  }
  return std::nullopt;
}

/// Whether something that follows from `reduce` is sliced to one of `pieces`.
static bool isSlicedLater(rock::ReduceOp reduce, unsigned axis,
                          ArrayRef<Piece> pieces) {
  Value source = reduce.getSource();
  return any_of(reduce->getBlock()->getOps<rock::ViewOp>(), [&](auto view) {
    return getLengths(view.getSource()) == getLengths(source) &&
           any_of(pieces,
                  [&](const Piece &piece) {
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
  std::optional<std::array<Piece, 2>> pieces = findPieces(source, axis);
  if (!pieces || !isSlicedLater(reduce, axis, *pieces))
    return;

  OpBuilder builder(reduce);
  Location loc = reduce.getLoc();
  auto partials = map_to_vector(*pieces, [&](const Piece &part) -> Value {
    CoordinateMap slice = getSlice(source, axis, part);
    Value piece = rock::ViewOp::create(
        builder, loc,
        rock::getTensorType(slice.shape, source.getType().getElementType()),
        source, rock::ViewAttr::get(builder.getContext(), slice));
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
