// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SoftmaxForms.h"

#include "Ops.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

/// What one multiplication or division by a constant may lose in f32.
static constexpr double kFactorError = 5 * 0x1p-23;

template <typename Map, typename Key>
static auto *findIn(const Map &map, Key key) {
  auto entry = map.find(key);
  return entry == map.end() ? nullptr : &entry->second;
}

static int64_t getCount(Value value) {
  return getShapedType(value).getNumElements();
}

static Trace traceOperand(Operation *op, unsigned operand) {
  return Trace(op->getResult(0)).through(operand);
}

static bool isNarrow(Value value) { return Format::of(value).bits < 32; }

SoftmaxForms::SoftmaxForms(func::FuncOp function) {
  for (Operation &op : function.front().without_terminator()) {
    noteConstantOrStatistic(&op);
    if (!Format::of(op.getResult(0)).isFloat)
      continue;
    if (auto softmax = dyn_cast<SoftmaxOp>(op)) {
      int64_t axis = softmax.getReducedAxis();
      int64_t length = softmax.getType().getDimSize(axis);
      probabilities[&op] = {Trace(softmax.getInput()),
                            Trace(softmax).toLines(axis),
                            getCount(softmax) / length, length};
    } else if (isa<ExpOp>(op)) {
      matchExponentials(&op);
    } else if (isa<ReduceSumOp>(op)) {
      Trace terms = Trace(op.getOperand(0)).throughConverts();
      if (getExponentials(terms.getOp()))
        summands[&op] = terms;
    } else if (isa<DivOp, MulOp>(op) && !exponentials.empty()) {
      matchQuotient(&op);
    } else if (op.hasTrait<Contraction>() && op.getNumOperands() == 2) {
      for (OpOperand &operand : op.getOpOperands())
        matchSwept(operand);
    }
  }
  findShifts();
}

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

void SoftmaxForms::noteConstantOrStatistic(Operation *op) {
  Value result = op->getResult(0);
  if (auto literal = dyn_cast<LiteralOp>(op);
      literal && literal.getElements().isSplat())
    constants[result] = evaluateLiteral(literal)[0];
  if (op->hasTrait<Reduction>())
    statistics.insert(result);
  if (!op->hasTrait<View>() && !op->hasTrait<Elementwise>())
    return;
  SmallVector<Tensor> inputs;
  for (Value operand : op->getOperands()) {
    if (std::optional<Interval> constant = getConstant(operand))
      inputs.push_back(Tensor::splat({}, *constant));
    else if (!isStatistic(operand))
      return;
  }
  if (inputs.size() < op->getNumOperands())
    statistics.insert(result);
  else
    constants[result] =
        (op->hasTrait<View>() ? inputs[0] : evaluateElementwise(op, inputs))[0];
}

std::optional<Interval> SoftmaxForms::getPositiveConstant(Value value) const {
  std::optional<Interval> constant = getConstant(value);
  if (!constant || !constant->isFinite() || constant->lo <= 0)
    return std::nullopt;
  return constant->widen(kFactorError);
}

std::optional<unsigned> SoftmaxForms::getUnchangedOperand(Operation *op) const {
  auto is = [&](unsigned operand, double value) {
    std::optional<Interval> constant = getConstant(op->getOperand(operand));
    return constant && constant->is(value);
  };
  if (isa<ConcatOp>(op) && op->getNumOperands() == 1)
    return 0;
  if (isa<WhereOp>(op)) {
    if (is(0, 0) || op->getOperand(1) == op->getOperand(2))
      return 2;
    std::optional<Interval> condition = getConstant(op->getOperand(0));
    if (condition && !condition->contains(0))
      return 1;
  }
  if (isa<MaxOp, MinOp>(op) && op->getOperand(0) == op->getOperand(1))
    return 0;
  if (!isa<AddOp, SubOp, MaxOp, MinOp>(op))
    return std::nullopt;
  double neutral = isa<MaxOp>(op) ? -kInfinity : isa<MinOp>(op) ? kInfinity : 0;
  if (is(1, neutral))
    return 0;
  if (is(0, neutral) && !isa<SubOp>(op))
    return 1;
  return std::nullopt;
}

Trace SoftmaxForms::throughIdentities(Trace trace) const {
  for (;;) {
    trace = trace.throughConverts();
    if (!trace.getOp())
      return trace;
    if (std::optional<unsigned> operand = getUnchangedOperand(trace.getOp())) {
      trace = trace.through(*operand);
      continue;
    }
    if (!isa<NegOp>(trace.getOp()))
      return trace;
    Trace inner = trace.through(0).throughConverts();
    if (!isa_and_present<NegOp>(inner.getOp()))
      return trace;
    trace = inner.through(0);
  }
}

Trace SoftmaxForms::throughFactors(Trace trace, Interval &factor) const {
  for (;;) {
    trace = throughIdentities(trace);
    Operation *op = trace.getOp();
    if (!isa_and_present<MulOp, DivOp>(op))
      return trace;
    unsigned side = isa<MulOp>(op) && getConstant(op->getOperand(0)) ? 0 : 1;
    std::optional<Interval> constant =
        getPositiveConstant(op->getOperand(side));
    if (!constant)
      return trace;
    factor = isa<MulOp>(op) ? factor * *constant : factor / *constant;
    trace = trace.through(1 - side);
  }
}

void SoftmaxForms::matchExponentials(Operation *op) {
  Trace difference = traceOperand(op, 0).throughConverts();
  Trace scores, shift;
  if (isa_and_present<SubOp>(difference.getOp())) {
    scores = difference.through(0);
    shift = difference.through(1).throughConverts();
  } else if (isa_and_present<AddOp>(difference.getOp())) {
    for (unsigned side : {0, 1})
      if (Trace negated = difference.through(side).throughConverts();
          isa_and_present<NegOp>(negated.getOp())) {
        scores = difference.through(1 - side);
        shift = negated.through(0).throughConverts();
      }
  }
  if (!scores.getSource())
    return;

  SmallVector<Trace, 2> maxima = {shift};
  if (isa_and_present<MaxOp>(shift.getOp()))
    maxima = {shift.through(0).throughConverts(),
              shift.through(1).throughConverts()};
  for (const Trace &row : maxima) {
    auto top = dyn_cast_if_present<ReduceMaxOp>(row.getOp());
    if (!top || Trace(top.getInput()).throughConverts().getSource() !=
                    scores.throughConverts().getSource())
      continue;
    exponentials[op] = {shift};
    probabilities[op] = {scores,
                         row,
                         getCount(top),
                         getCount(top.getInput()) / getCount(top),
                         op,
                         shift.rounds()};
    return;
  }
}

/// Looks for the sum of the quotient's terms among a few additions.
bool SoftmaxForms::matchDivisor(const Trace &divisor, Quotient &quotient,
                                unsigned depth) const {
  if (const Trace *terms = getSummands(divisor.getOp())) {
    quotient.sum = divisor;
    return terms->getSource() == quotient.terms.getSource();
  }
  if (depth == 0 || !isa_and_present<AddOp>(divisor.getOp()))
    return false;
  for (unsigned side : {0, 1})
    if (matchDivisor(divisor.through(side).throughConverts(), quotient,
                     depth - 1)) {
      quotient.extras.push_back(divisor.through(1 - side));
      return true;
    }
  return false;
}

void SoftmaxForms::matchQuotient(Operation *op) {
  bool isProduct = isa<MulOp>(op);
  for (unsigned side = 0; side < (isProduct ? 2 : 1); ++side) {
    Quotient quotient;
    quotient.terms = throughFactors(traceOperand(op, side), quotient.factor);
    if (!getExponentials(quotient.terms.getOp()))
      continue;
    Trace divisor = traceOperand(op, 1 - side);
    if (isProduct) {
      divisor = throughFactors(divisor, quotient.factor);
      Operation *inverse = divisor.getOp();
      if (!isa_and_present<RecipOp, DivOp>(inverse))
        continue;
      if (isa<DivOp>(inverse)) {
        std::optional<Interval> top =
            getPositiveConstant(inverse->getOperand(0));
        if (!top)
          continue;
        quotient.factor = quotient.factor * *top;
      }
      divisor = divisor.through(inverse->getNumOperands() - 1);
    }
    Interval below = {1, 1};
    if (!matchDivisor(throughFactors(divisor, below), quotient, /*depth=*/8))
      continue;
    quotient.factor = quotient.factor / below;

    Probabilities form = probabilities.at(quotient.terms.getOp());
    form.scores = quotient.terms.then(form.scores);
    form.row = quotient.terms.then(form.row);
    form.rounds |= quotient.terms.rounds() || quotient.sum.rounds() ||
                   isNarrow(quotient.sum.getSource()) ||
                   getSummands(quotient.sum.getOp())->rounds();
    probabilities[op] = std::move(form);
    quotients[op] = std::move(quotient);
    return;
  }
}

void SoftmaxForms::matchSwept(OpOperand &operand) {
  Operation *contraction = operand.getOwner();
  ArrayRef<int64_t> filter =
      getShapedType(contraction->getOperand(1)).getShape();
  Format format = Format::of(operand.get());
  if (!format.isFloat || format.bits < 8 ||
      isa<BackwardsDataConvolutionOp>(contraction) ||
      (!isa<DotOp, QuantDotOp>(contraction) &&
       ShapedType::getNumElements(filter.drop_front(2)) != 1))
    return;

  SweptOperand match{Trace(operand.get()).throughViews()};
  if (auto quantize =
          dyn_cast_if_present<QuantizeLinearOp>(match.trace.getOp());
      quantize && format.bits == 8) {
    std::optional<Interval> scale =
        getPositiveConstant(quantize->getOperand(1));
    if (!scale || quantize.getZeroPoint())
      return;
    match.factor = match.factor / *scale;
    match.trace = match.trace.through(0);
  } else if (isa_and_present<ConvertOp>(match.trace.getOp()) &&
             format.bits == 8) {
    match.trace = match.trace.through(0);
  }
  match.trace = throughFactors(match.trace, match.factor);
  if (getProbabilities(match.trace.getOp()))
    swept[&operand] = std::move(match);
}

void SoftmaxForms::findShifts() {
  llvm::SetVector<Operation *> earlier;
  auto visit = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (op && !isStatistic(value) &&
        (op->hasTrait<View>() || op->hasTrait<Elementwise>() ||
         isa<ConcatOp>(op)))
      earlier.insert(op);
  };
  for (const Probabilities &form : llvm::make_second_range(probabilities))
    visit(form.scores.getSource());
  for (size_t next = 0; next < earlier.size(); ++next) {
    Operation *op = earlier[next];
    for (auto [side, operand] : llvm::enumerate(op->getOperands())) {
      visit(operand);
      if (isa<AddOp, SubOp>(op) && isStatistic(operand) &&
          Format::of(operand).isFloat)
        shifts[op] = side;
    }
  }
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

const Probabilities *SoftmaxForms::getProbabilities(Operation *op) const {
  return findIn(probabilities, op);
}

const Exponentials *SoftmaxForms::getExponentials(Operation *op) const {
  return findIn(exponentials, op);
}

const Quotient *SoftmaxForms::getQuotient(Operation *op) const {
  return findIn(quotients, op);
}

const Trace *SoftmaxForms::getSummands(Operation *op) const {
  return findIn(summands, op);
}

const SweptOperand *SoftmaxForms::getSwept(OpOperand &operand) const {
  return findIn(swept, &operand);
}

std::optional<unsigned> SoftmaxForms::getSkippableShift(Operation *op) const {
  const unsigned *side = findIn(shifts, op);
  return side ? std::optional(*side) : std::nullopt;
}

std::optional<Interval> SoftmaxForms::getConstant(Value value) const {
  const Interval *constant = findIn(constants, value);
  return constant ? std::optional(*constant) : std::nullopt;
}

int64_t reference::getContractedAxis(OpOperand &operand) {
  if (!isa<DotOp, QuantDotOp>(operand.getOwner()))
    return 1;
  return getShapedType(operand.get()).getRank() - 1 -
         operand.getOperandNumber();
}

Coverage SoftmaxForms::getCoverage(OpOperand &operand) const {
  auto [entry, isNew] = coverages.try_emplace(&operand, Coverage::Across);
  const SweptOperand *match = getSwept(operand);
  if (!isNew || !match)
    return entry->second;
  const Probabilities &form = probabilities.at(match->trace.getOp());
  Trace row = match->trace.then(form.row);
  ArrayRef<int64_t> shape = getShapedType(operand.get()).getShape();
  int64_t axis = getContractedAxis(operand), length = shape[axis];
  int64_t inner = ShapedType::getNumElements(shape.drop_front(axis + 1));
  for (int64_t line = 0; line < getCount(operand.get()) / length; ++line) {
    int64_t first = line / inner * length * inner + line % inner;
    int64_t expected = row.locate(first);
    for (int64_t k = 1; k < length; ++k)
      if (row.locate(first + k * inner) != expected)
        return Coverage::Across;
  }
  int64_t missing = form.rowLength - getDepth(operand.getOwner());
  bool hasSink = !form.exp && isa_and_present<ConcatOp>(
                                  form.scores.throughConverts().getOp());
  entry->second = missing == 0 || (missing == 1 && hasSink) ? Coverage::Whole
                                                            : Coverage::Partial;
  return entry->second;
}

bool SoftmaxForms::isContractedWhole(Operation *exp) const {
  return llvm::any_of(swept, [&](const auto &entry) {
    return probabilities.at(entry.second.trace.getOp()).exp == exp &&
           getCoverage(*entry.first) == Coverage::Whole;
  });
}

bool SoftmaxForms::isOnlySwept(Operation *op) const {
  return llvm::any_of(swept, [&](const auto &entry) {
    const Trace &trace = entry.second.trace;
    return trace.getOp() == op && !trace.isShared() &&
           getCoverage(*entry.first) == Coverage::Whole;
  });
}
