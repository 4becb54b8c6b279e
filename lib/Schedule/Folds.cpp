// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Sums that need not wait for the reduction that they depend on:
//
//     sum exp(x - s)  =  exp(max - s) * sum exp(x - max)
//     sum (x - s)^2   =  sum (x - mean)^2 + count * (mean - s)^2
//
// The sums on the right can be merged tile by tile. Both hold for any shift s,
// but they treat infinities alike only if s is at least the maximum, or comes
// of the row's sum.

#include "pumice/Schedule/Graph.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "pumice/Fusion/Softmax.h"

using namespace pumice;

/// Takes a constant factor off `value`, and into `scale`.
static Value dropScale(Value value, double &scale) {
  Operation *op = value.getDefiningOp();
  bool divides = isa<arith::DivFOp>(op);
  if (!divides && !isa<arith::MulFOp>(op))
    return value;
  for (unsigned side = divides; side < 2; ++side) {
    std::optional<double> factor = rock::getConstantFloat(op->getOperand(side));
    // A count times the scale must be a normal f32, and so must its reciprocal.
    if (factor && std::abs(std::log2(std::abs(*factor))) <= 60) {
      scale *= divides ? 1 / *factor : *factor;
      return op->getOperand(1 - side);
    }
  }
  return value;
}

/// The two terms of `element - broadcast(shift)`, for rows along `dims`.
static std::optional<Fold> matchShifted(ReducerKind kind, Value value,
                                        VariableSet dims) {
  auto difference = value.getDefiningOp<arith::SubFOp>();
  auto repeated = difference
                      ? difference.getRhs().getDefiningOp<rock::BroadcastOp>()
                      : nullptr;
  if (!repeated || (rock::getVaryingDims(repeated.getSource()) & dims))
    return std::nullopt;
  return Fold{kind, difference.getLhs(), repeated.getSource()};
}

static std::optional<Fold> findExpSum(rock::ReduceOp op) {
  auto exp = op.getSource().getDefiningOp<math::ExpOp>();
  std::optional<fusion::Exponential> exponential =
      fusion::Exponential::match(op.getSource());
  if (!exp || !exponential || !exponential->isSummedBy(op))
    return std::nullopt;
  return matchShifted(ReducerKind::ExpSum, exp.getOperand(),
                      rock::getReducedDims(op));
}

static std::optional<Fold> findMoments(rock::ReduceOp op) {
  double scale = 1;
  auto square = dropScale(op.getSource(), scale).getDefiningOp<arith::MulFOp>();
  if (!square || square.getLhs() != square.getRhs())
    return std::nullopt;
  VariableSet dims = rock::getReducedDims(op);
  std::optional<Fold> fold =
      matchShifted(ReducerKind::Moments, square.getLhs(), dims);
  if (!fold || none_of(rock::getSlice(fold->shift), [&](Operation *other) {
        double ignored = 1;
        auto sum = dyn_cast<rock::ReduceOp>(other);
        return sum && sum.getCombiner() == rock::Combiner::Sum &&
               rock::getReducedDims(other) == dims &&
               dropScale(other->getOperand(0), ignored) == fold->element;
      }))
    return std::nullopt;
  fold->scale = scale;
  return fold;
}

std::optional<Fold> Fold::find(rock::ReduceOp op) {
  if (op.getCombiner() != rock::Combiner::Sum ||
      !op.getType().getElementType().isF32())
    return std::nullopt;
  if (std::optional<Fold> fold = findExpSum(op))
    return fold;
  return findMoments(op);
}
