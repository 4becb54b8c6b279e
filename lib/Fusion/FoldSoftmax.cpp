// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Fusion/Passes.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Fusion/Softmax.h"
#include "llvm/ADT/MapVector.h"

#include <cfloat>

namespace pumice {
#define GEN_PASS_DEF_FOLDSOFTMAX
#include "pumice/Fusion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using namespace pumice::fusion;
using rock::getLengths;

/// A factor that is applied after the contraction magnifies what underflow has
/// lost before it. The contract allows for this much.
static constexpr double kMaxFactor = 512;

namespace {
/// A contraction of probabilities, over the rows of their softmax.
struct Match {
  rock::ContractOp op;
  Probability probability;
  Value values;
};

/// Builds arithmetic on tensors that may first have to be broadcast.
struct RowBuilder {
  OpBuilder builder;
  Location loc;

  Value like(Value other, double value) {
    return rock::createConstant(builder, loc, other.getType(), value);
  }
  /// `value` where `validity` holds, unless it is a result of `source` anyway.
  Value selectIfChanged(const Validity &validity, Value value,
                        Operation *source, double otherwise) {
    if (validity.isAlways() || value.getDefiningOp() == source)
      return value;
    Lengths lengths = getLengths(value);
    Value holds = rock::ValidOp::create(
        builder, loc, rock::getTensorType(lengths, builder.getI1Type()),
        builder.getAttr<rock::MapAttr>(IndexMap::get(lengths, 0, validity)));
    return arith::SelectOp::create(builder, loc, holds, value,
                                   like(value, otherwise));
  }
  template <typename Op, typename... Args>
  Value apply(Value a, Value b, Args... args) {
    Lengths shape;
    for (auto [x, y] : zip(getLengths(a), getLengths(b)))
      shape.push_back(x == 1 ? y : x);
    a = rock::createBroadcast(builder, loc, a, shape);
    b = rock::createBroadcast(builder, loc, b, shape);
    return Op::create(builder, loc, a, b, args...);
  }
};
} // namespace

static std::optional<Match> match(rock::ContractOp op) {
  auto type = dyn_cast<FloatType>(op.getLhs().getType().getElementType());
  // The sweep rounds its exponentials to the type of the values.
  if (!type || type != op.getRhs().getType().getElementType())
    return std::nullopt;
  double limit =
      std::min(APFloat::getLargest(type.getFloatSemantics()).convertToDouble(),
               kMaxFactor);
  for (unsigned side : {0, 1}) {
    Value operand = op.getOperand(side);
    if (auto repeated = operand.getDefiningOp<rock::BroadcastOp>())
      operand = repeated.getSource();
    if (auto rounding = operand.getDefiningOp<arith::TruncFOp>())
      operand = rounding.getIn();
    if (std::optional<Probability> found = Probability::match(operand, limit);
        found && found->exponential.getKeys() == rock::getReducedDims(op))
      return Match{op, *found, op.getOperand(1 - side)};
  }
  return std::nullopt;
}

/// A softmax does not change when a row is shifted. Dropping a shift that comes
/// of a reduction along the row, as in softmax(s - max(s)), saves a sweep.
/// Returns the scores without it, and adds it to `shifts`.
static Value dropShifts(RowBuilder &rows, Value scores, VariableSet keys,
                        SmallVectorImpl<Value> &shifts) {
  auto getShift = [&](Value value) -> Value {
    auto repeated = value.getDefiningOp<rock::BroadcastOp>();
    if (!repeated || (rock::getVaryingDims(repeated.getSource()) & keys) ||
        none_of(rock::getSlice(value), [&](Operation *op) {
          return isa<rock::ReduceOp>(op) && (rock::getReducedDims(op) & keys);
        }))
      return {};
    return repeated.getSource();
  };
  auto negate = [&](Value value) -> Value {
    return arith::NegFOp::create(rows.builder, rows.loc, value);
  };
  while (true) {
    Operation *op = scores.getDefiningOp();
    if (!isa<arith::AddFOp, arith::SubFOp>(op))
      return scores;
    bool subtracts = isa<arith::SubFOp>(op);
    Value a = op->getOperand(0), b = op->getOperand(1);
    if (Value shift = getShift(b)) {
      shifts.push_back(subtracts ? negate(shift) : shift);
      scores = a;
    } else if (Value shift = getShift(a)) {
      shifts.push_back(shift);
      scores = subtracts ? negate(b) : b;
    } else {
      return scores;
    }
  }
}

using Replacements = llvm::MapVector<Value, Value>;

static void fold(const Match &match, bool givesStatistics,
                 Replacements &replacements) {
  auto [op, probability, values] = match;
  Exponential &exponential = probability.exponential;
  RowBuilder rows{OpBuilder(op), op.getLoc()};
  SmallVector<Value> shifts;
  VariableSet keys = exponential.getKeys();
  Value scores = dropShifts(rows, exponential.getScores(), keys, shifts);
  Type statistics = exponential.max.getType();
  auto attention = rock::AttentionOp::create(
      rows.builder, rows.loc,
      rock::getTensorType(
          rock::keepLengths(getLengths(op), rock::getVaryingDims(scores) |
                                                rock::getVaryingDims(values)),
          op.getType().getElementType()),
      statistics, statistics, scores, values);

  Value max = attention.getMax(), sum = attention.getSum();
  for (Value shift : shifts)
    max = rows.apply<arith::AddFOp>(max, shift);
  if (exponential.shift)
    sum = rows.apply<arith::MulFOp>(
        sum,
        math::ExpOp::create(rows.builder, rows.loc,
                            rows.apply<arith::SubFOp>(max, exponential.shift)));
  // Each of these may be NaN if a launch has no keys.
  IndexExpr count = rock::keepLengths(getLengths(scores), keys).getProduct();
  Validity hasKeys = Bound::notNegative(count - 1);
  max = rows.selectIfChanged(hasKeys, max, attention, -INFINITY);
  sum = rows.selectIfChanged(hasKeys, sum, attention, 0);
  if (givesStatistics) {
    replacements.insert({exponential.max, max});
    for (Operation &other : *op->getBlock())
      if (exponential.isSummedBy(&other))
        replacements.insert(
            {other.getResult(0),
             rock::createBroadcast(rows.builder, rows.loc, sum,
                                   getLengths(other.getResult(0)))});
  }

  Value output = attention.getOutput();
  if (!probability.dividesBySum)
    output = rows.apply<arith::MulFOp>(
        output, probability.divisor
                    ? rows.apply<arith::DivFOp>(sum, probability.divisor,
                                                arith::FastMathFlags::arcp)
                    : sum);
  output = rows.selectIfChanged(hasKeys, output, attention, 0);
  if (probability.factor != 1)
    output = rows.apply<arith::MulFOp>(output,
                                       rows.like(output, probability.factor));
  replacements.insert({op, rock::createBroadcast(rows.builder, rows.loc, output,
                                                 getLengths(op))});
}

static void foldContractions(func::FuncOp kernel) {
  SmallVector<Match, 1> matches;
  for (rock::ContractOp op : kernel.getOps<rock::ContractOp>())
    if (std::optional<Match> found = match(op))
      matches.push_back(*found);
  Replacements replacements;
  for (const Match &match : matches) {
    // A sweep cannot give a maximum that the values of a sweep need first.
    Operation *max = match.probability.exponential.max;
    bool isNeededFirst = any_of(matches, [&](const Match &other) {
      return rock::dependsOn(other.values,
                             [&](Operation *op) { return op == max; });
    });
    fold(match, !isNeededFirst, replacements);
  }
  for (auto [from, to] : replacements)
    from.replaceAllUsesWith(to);
  if (matches.empty())
    return;
  sortTopologically(&kernel.front());
  rock::eraseDeadOps(kernel);
}

/// In a row that is all -inf, both -inf - max and 0 / sum are NaN. A floor
/// under each gives zeros, and changes no other row. The sum's floor is far
/// below 1: a sweep scales all the terms of a row by the rounding error of its
/// maximum, which cancels only if the sum keeps it.
static void guardEmptyRows(func::FuncOp kernel) {
  SmallVector<Probability> found;
  for (Operation &op : kernel.front())
    if (isa<math::ExpOp, arith::MulFOp, arith::DivFOp>(op))
      if (auto probability = Probability::match(op.getResult(0), 1);
          probability && !probability->exponential.shift &&
          (isa<math::ExpOp>(op) || probability->quotient == op.getResult(0)))
        found.push_back(*probability);

  auto raise = [](RowBuilder &rows, Value value, double floor) {
    if (auto repeated = value.getDefiningOp<rock::BroadcastOp>())
      value = repeated.getSource();
    return rows.apply<arith::MaximumFOp>(value, rows.like(value, floor));
  };
  for (auto [exponential, factor, divisor, dividesBySum, quotient, dividend] :
       found) {
    arith::SubFOp difference = exponential.difference;
    Operation *last = quotient ? quotient.getDefiningOp() : difference;
    RowBuilder rows{OpBuilder(last), last->getLoc()};
    if (quotient && factor == 1 && dividesBySum &&
        divisor.getDefiningOp<rock::ReduceOp>() &&
        Exponential::match(dividend)) {
      quotient.replaceAllUsesWith(rows.apply<arith::DivFOp>(
          dividend, raise(rows, divisor, FLT_MIN),
          arith::FastMathFlags::arcp | arith::FastMathFlags::afn));
    } else if (!quotient && difference->hasOneUse() &&
               skipRoundings(difference.getRhs()) == exponential.max) {
      difference.getRhsMutable().set(rock::createBroadcast(
          rows.builder, rows.loc, raise(rows, difference.getRhs(), -FLT_MAX),
          getLengths(difference)));
    }
  }
}

namespace {
struct FoldSoftmaxPass : pumice::impl::FoldSoftmaxBase<FoldSoftmaxPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    if (failed(rock::verifyKernel(kernel)))
      return signalPassFailure();
    guardEmptyRows(kernel);
    foldContractions(kernel);
    // Until now, these have marked the softmax of a lone key.
    for (rock::ReduceOp reduce : kernel.getOps<rock::ReduceOp>())
      if (!rock::getReducedDims(reduce))
        reduce.replaceAllUsesWith(reduce.getSource());
    rock::eraseDeadOps(kernel);
  }
};
} // namespace
