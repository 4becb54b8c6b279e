// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Fusion/Softmax.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cfloat>

using namespace pumice;
using namespace pumice::fusion;

/// How many ops of a kind are looked through. It bounds the search in a DAG.
static constexpr unsigned kMaxSteps = 6;

Value fusion::skipRoundings(Value value) {
  while (true) {
    Operation *op = value.getDefiningOp();
    auto rounding = dyn_cast<arith::TruncFOp>(op);
    if (isa<arith::ExtFOp, rock::BroadcastOp>(op) ||
        (rounding && (getElementTypeOrSelf(value).isFloat(16) ||
                      rounding.getFastmath() == arith::FastMathFlags::afn)))
      value = op->getOperand(0);
    else if (Value unsaturated = rock::matchSaturation(value))
      value = unsaturated;
    else
      return value;
  }
}

static std::optional<double> getConstant(Value value) {
  return rock::getConstantFloat(skipRoundings(value));
}

/// The operands of `op` in both orders.
static std::array<std::pair<Value, Value>, 2> getOrders(Operation *op) {
  Value a = op->getOperand(0), b = op->getOperand(1);
  return {{{a, b}, {b, a}}};
}

static bool isMaximum(Operation *op) {
  return isa<arith::MaximumFOp, arith::MaxNumFOp>(op);
}

/// `max(x, floor)` is x for a floor of at most `least`, if x is below `least`
/// only in a row that is all -inf.
static Value skipFloor(Value value, double least) {
  value = skipRoundings(value);
  Operation *op = value.getDefiningOp();
  if (isMaximum(op))
    for (auto [a, b] : getOrders(op))
      if (std::optional<double> floor = getConstant(b); floor && floor <= least)
        return skipRoundings(a);
  return value;
}

/// Whether the two are equal wherever both are defined. Fusion builds a value
/// anew for each set of dimensions that it is needed over.
static bool areEqual(Value a, Value b, unsigned steps) {
  std::tie(a, b) = std::pair(skipRoundings(a), skipRoundings(b));
  Operation *x = a.getDefiningOp(), *y = b.getDefiningOp();
  if (a == b || !x || !y || !steps || x->getName() != y->getName() ||
      getElementTypeOrSelf(a) != getElementTypeOrSelf(b))
    return a == b;
  if (auto constant = dyn_cast<arith::ConstantOp>(x))
    return cast<SplatElementsAttr>(constant.getValue())
               .getSplatValue<Attribute>() ==
           cast<SplatElementsAttr>(cast<arith::ConstantOp>(y).getValue())
               .getSplatValue<Attribute>();
  if (isa<rock::LoadOp, rock::IndexOp, rock::ValidOp>(x)) {
    const IndexMap &first = x->getAttrOfType<rock::MapAttr>("map").getValue(),
                   &second = y->getAttrOfType<rock::MapAttr>("map").getValue();
    return first.index == second.index && first.validity == second.validity &&
           llvm::equal(x->getOperands(), y->getOperands());
  }
  return x->hasTrait<OpTrait::Elementwise>() &&
         x->getAttrDictionary() == y->getAttrDictionary() &&
         llvm::all_of_zip(
             x->getOperands(), y->getOperands(),
             [&](Value p, Value q) { return areEqual(p, q, steps - 1); });
}

/// A maximum of `scores` that `value` is no less than.
static rock::ReduceOp findMax(Value value, Value scores, unsigned steps) {
  Operation *op = skipRoundings(value).getDefiningOp();
  if (auto max = dyn_cast<rock::ReduceOp>(op))
    return max.getCombiner() != rock::Combiner::Sum &&
                   areEqual(max.getSource(), scores, kMaxSteps)
               ? max
               : nullptr;
  if (isMaximum(op) && steps)
    for (Value operand : op->getOperands())
      if (rock::ReduceOp max = findMax(operand, scores, steps - 1))
        return max;
  return nullptr;
}

std::optional<Exponential> Exponential::match(Value value) {
  auto exp = skipRoundings(value).getDefiningOp<math::ExpOp>();
  auto difference =
      exp ? skipRoundings(exp.getOperand()).getDefiningOp<arith::SubFOp>()
          : nullptr;
  if (!difference || !getElementTypeOrSelf(exp).isF32())
    return std::nullopt;
  Value shift = skipFloor(difference.getRhs(), -FLT_MAX);
  rock::ReduceOp max = findMax(shift, difference.getLhs(), kMaxSteps);
  if (!max || (rock::getVaryingDims(shift) & rock::getReducedDims(max)) ||
      !getElementTypeOrSelf(shift).isF32())
    return std::nullopt;
  return Exponential{difference, max, shift == max ? Value() : shift};
}

Value Exponential::getScores() const {
  Value scores = difference->getOperand(0), rows = max->getOperand(0);
  return rock::getShape(scores) == rock::getShape(rows) ? scores : rows;
}

bool Exponential::isSummedBy(Operation *op) const {
  auto sum = dyn_cast<rock::ReduceOp>(op);
  if (!sum || sum.getCombiner() != rock::Combiner::Sum ||
      sum.getType().getElementType() != getElementTypeOrSelf(getScores()) ||
      rock::getReducedDims(sum) != getKeys())
    return false;
  std::optional<Exponential> other = match(sum.getSource());
  return other && other->max == max && other->shift == shift;
}

static bool isNotNegative(Value value, unsigned steps) {
  Operation *op = skipRoundings(value).getDefiningOp();
  if (isa<arith::AddFOp, rock::ReduceOp>(op))
    return steps && all_of(op->getOperands(), [&](Value operand) {
             return isNotNegative(operand, steps - 1);
           });
  return isa<math::ExpOp>(op) || getConstant(value) >= 0;
}

static bool isAtLeastSum(Value value, const Exponential &exponential,
                         unsigned steps) {
  Operation *op = skipRoundings(value).getDefiningOp();
  if (!steps || !(isa<arith::AddFOp>(op) || isMaximum(op)))
    return exponential.isSummedBy(op);
  return any_of(getOrders(op), [&](std::pair<Value, Value> order) {
    return isAtLeastSum(order.first, exponential, steps - 1) &&
           isNotNegative(order.second, steps - 1);
  });
}

/// The `x` of `|x| > limit ? copysign(limit, x) : x`, with `limit` or more.
static Value matchClamp(Operation *op, double limit) {
  auto select = dyn_cast<arith::SelectOp>(op);
  if (!select)
    return {};
  auto test = select.getCondition().getDefiningOp<arith::CmpFOp>();
  auto magnitude = test ? test.getRhs().getDefiningOp<math::AbsFOp>() : nullptr;
  return magnitude && test.getPredicate() == arith::CmpFPredicate::OLT &&
                 magnitude.getOperand() == select.getFalseValue() &&
                 getConstant(test.getLhs()) >= limit
             ? select.getFalseValue()
             : nullptr;
}

static std::optional<Probability> matchProbability(Value value, double limit,
                                                   unsigned steps) {
  if (std::optional<Exponential> exponential = Exponential::match(value))
    return Probability{*exponential};
  Operation *op = skipRoundings(value).getDefiningOp();
  if (!steps--)
    return std::nullopt;
  if (Value unclamped = matchClamp(op, limit))
    return matchProbability(unclamped, limit, steps);
  if (!isa<arith::MulFOp, arith::DivFOp>(op))
    return std::nullopt;

  for (auto [operand, other] : getOrders(op)) {
    bool divides = isa<arith::DivFOp>(op);
    std::optional<Probability> result = matchProbability(operand, limit, steps);
    if (!result || (divides && operand != op->getOperand(0)))
      continue;
    // A product with c / d is one with c, and a quotient.
    if (auto inverse = skipRoundings(other).getDefiningOp<arith::DivFOp>();
        inverse && !divides && getConstant(inverse.getLhs())) {
      result->factor *= *getConstant(inverse.getLhs());
      other = inverse.getRhs();
      divides = true;
    }
    const Exponential &exponential = result->exponential;
    if (std::optional<double> constant = getConstant(other)) {
      result->factor *= divides ? 1 / *constant : *constant;
    } else if (other = skipRoundings(other);
               divides && !result->divisor &&
               getElementTypeOrSelf(other).isF32() &&
               !(rock::getVaryingDims(other) & exponential.getKeys()) &&
               isAtLeastSum(other, exponential, kMaxSteps)) {
      result->divisor = other;
      result->dividesBySum = exponential.isSummedBy(
          (exponential.shift ? other : skipFloor(other, 1)).getDefiningOp());
      result->quotient = op->getResult(0);
      result->dividend = operand;
    } else {
      continue;
    }
    // A constant such as 1 / 448 is rounded, which must not cost the match.
    if (result->factor > 0 && result->factor <= limit * (1 + 0x1p-7))
      return result;
  }
  return std::nullopt;
}

std::optional<Probability> Probability::match(Value value, double limit) {
  return matchProbability(value, limit, kMaxSteps);
}
