// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A forward pass estimates the size of quantized and normalised values, which
// no input changes. A backward pass then asks for results of about 1 and hands
// each op's needs on to its operands.

#include "Uses.h"
#include "Ops.h"
#include "SoftmaxForms.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;
using Kind = Use::Kind;

namespace {
class UseAnalysis {
public:
  explicit UseAnalysis(func::FuncOp function);
  Use getUse(Value value) const { return uses.lookup(value); }
  llvm::DenseMap<Value, Use> takeUses() { return std::move(uses); }

private:
  void estimate(Value value);
  void ask(Value value, const Use &use);
  void visit(Operation *op, const Use &use);
  void visitContraction(Operation *op, const Use &use);
  void visitSoftmax(Operation *op, const Probabilities &form);
  void visitProduct(Operation *op, const Use &use);
  void visitComparison(Operation *op);
  void visitQuantization(Operation *op, Value quantized, double scale);

  bool isNormalised(Operation *op) const;

  SoftmaxForms forms;
  /// The root mean square of values that come from quantized data or a norm.
  llvm::DenseMap<Value, double> fixedSizes;
  /// The range of values that come from one literal.
  llvm::DenseMap<Value, Interval> constants;
  llvm::DenseSet<Value> probabilities;
  llvm::DenseMap<Value, Use> uses;
};
} // namespace

static Use any(double size) { return {Kind::Any, size}; }
static Use positive(double size) { return {Kind::Positive, size}; }
static Use range(double low, double high) {
  return {Kind::Range, 1, low, high};
}
static Use whole(double low, double high) {
  return {Kind::Whole, 1, low, high};
}

static bool keepsValues(Operation *op) {
  return op->hasTrait<View>() || isa<ConvertOp>(op);
}

UseAnalysis::UseAnalysis(func::FuncOp function) : forms(function) {
  auto ops = function.front().without_terminator();
  for (Value argument : function.getArguments())
    estimate(argument);
  for (Operation &op : ops)
    estimate(op.getResult(0));
  for (Operation &op : llvm::reverse(ops))
    visit(&op, getUse(op.getResult(0)));
}

/// Whether `op` divides by the root of a statistic, as a norm does.
bool UseAnalysis::isNormalised(Operation *op) const {
  return isa<MulOp, DivOp>(op) &&
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return forms.isStatistic(operand) &&
                  isa_and_present<SqrtOp, RsqrtOp>(
                      Trace(operand).throughConverts().getOp());
         });
}

void UseAnalysis::estimate(Value value) {
  Operation *op = value.getDefiningOp();
  Format format = Format::of(value);
  auto getOperandSize = [&](unsigned i) {
    return fixedSizes.lookup(op->getOperand(i));
  };
  if (auto literal = dyn_cast_if_present<LiteralOp>(op)) {
    Tensor tensor = evaluateLiteral(literal);
    int64_t count = literal.getElements().isSplat() ? 1 : tensor.size();
    for (int64_t i = 0; i < count; ++i)
      constants[value].include(tensor[i]);
  } else if (!op || isa<QuantizeLinearOp>(op)) {
    if (format.bits <= 8)
      fixedSizes[value] = format.isFloat ? 2.5 : (format.highest + 1) * 0.58;
  } else if (isa<UnpackOp>(op)) {
    fixedSizes[value] = 6;
  } else if (op->hasTrait<Contraction>()) {
    if (op->getNumOperands() == 2)
      fixedSizes[value] = getOperandSize(0) * getOperandSize(1) *
                          std::sqrt(static_cast<double>(getDepth(op)));
  } else if (forms.getProbabilities(op) && !isa<ExpOp>(op)) {
    probabilities.insert(value);
  } else if (isNormalised(op)) {
    fixedSizes[value] = 1;
  } else if (keepsValues(op) || isa<AddOp, SubOp, ReluOp>(op)) {
    fixedSizes[value] =
        std::max(getOperandSize(0), getOperandSize(op->getNumOperands() - 1));
    Value input = op->getOperand(0);
    if (keepsValues(op) && constants.contains(input))
      constants.try_emplace(value, constants.lookup(input));
    if (probabilities.contains(input))
      probabilities.insert(value);
  }
}

void UseAnalysis::ask(Value value, const Use &use) {
  auto [entry, isNew] = uses.try_emplace(value, use);
  auto getRank = [](const Use &use) {
    return std::pair(use.kind, use.isScore);
  };
  if (!isNew && getRank(use) > getRank(entry->second))
    entry->second = use;
}

void UseAnalysis::visitContraction(Operation *op, const Use &use) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  int64_t depth = getDepth(op);
  double product = use.size / std::sqrt(static_cast<double>(depth));
  auto askOperand = [&](Value operand, Value other) {
    double size = std::sqrt(product);
    if (Format::of(operand).bits <= 8)
      size = 2.5;
    else if (probabilities.contains(other))
      size = use.size;
    else if (double fixed = fixedSizes.lookup(other))
      size = product / fixed;
    ask(operand, {.size = size, .depth = depth});
  };
  askOperand(lhs, rhs);
  askOperand(rhs, lhs);
  for (Value scale : op->getOperands().drop_front(2))
    ask(scale, {Format::of(scale).bits == 8 ? Kind::Positive : Kind::PowerOfTwo,
                std::sqrt(product) / 4});
}

void UseAnalysis::visitSoftmax(Operation *op, const Probabilities &form) {
  // Scores this far apart make the running maximum move.
  ask(form.scores.getSource(), {.size = 2, .isScore = true});
  // A sink shows only if it weighs about as much as the rest of its row.
  double weight = std::log(static_cast<double>(form.rowLength)) + 1;
  Use sink = range(weight - 2, weight + 2);
  Operation *scores = form.scores.throughConverts().getOp();
  if (auto concat = dyn_cast_if_present<ConcatOp>(scores))
    for (Value part : concat.getInputs())
      if (getShapedType(part).getDimSize(concat.getJoinedAxis()) == 1 &&
          !Trace(part).throughConverts().getOp())
        ask(part, sink);
  if (const Quotient *quotient = forms.getQuotient(op))
    for (const Trace &extra : quotient->extras) {
      Trace term = extra.throughConverts();
      ask(extra.getSource(), positive(1));
      if (isa_and_present<ExpOp>(term.getOp()))
        if (auto sub = dyn_cast_if_present<SubOp>(
                term.through(0).throughConverts().getOp()))
          ask(sub.getLhs(), sink);
    }
}

void UseAnalysis::visitProduct(Operation *op, const Use &use) {
  for (unsigned i : {0, 1}) {
    Value other = op->getOperand(1 - i);
    Use need = use.kind == Kind::Positive ? use : any(use.size);
    need.isScore = use.isScore;
    double factor = constants.lookup(other).getMagnitude();
    if (double fixed = fixedSizes.lookup(other))
      need.size /= fixed;
    else if (use.isScore && factor > 0 && std::isfinite(factor))
      need.size /= factor;
    else if (i == 1 && !constants.contains(other))
      need.size = 1;
    ask(op->getOperand(i), need);
  }
}

void UseAnalysis::visitComparison(Operation *op) {
  for (unsigned i : {0, 1}) {
    // An integer that is compared with a table of positions is a length.
    Interval other = constants.lookup(op->getOperand(1 - i));
    if (!Format::of(op->getOperand(i)).isFloat && other.lo < other.hi)
      ask(op->getOperand(i), whole(other.lo, other.hi));
    else
      ask(op->getOperand(i), isa<EqualOp>(op) ? whole(0, 2) : any(1));
  }
}

void UseAnalysis::visitQuantization(Operation *op, Value quantized,
                                    double scale) {
  ask(op->getOperand(1), positive(scale));
  if (op->getNumOperands() < 3)
    return;
  bool isUnsigned = Format::of(op->getOperand(2)).lowest == 0;
  double middle = !isUnsigned ? 0 : fixedSizes.lookup(quantized) > 16 ? 128 : 8;
  ask(op->getOperand(2), whole(middle - 8, middle + 7));
}

void UseAnalysis::visit(Operation *op, const Use &use) {
  if (const Probabilities *form = forms.getProbabilities(op))
    return visitSoftmax(op, *form);
  // The scale of what a norm reads does not reach its result.
  if (isNormalised(op)) {
    for (Value operand : op->getOperands())
      ask(operand, forms.isStatistic(operand) ? positive(1) : any(1));
    return;
  }
  if (op->hasTrait<Contraction>())
    return visitContraction(op, use);

  auto askEach = [&](std::initializer_list<Use> needs) {
    for (auto [operand, need] : llvm::zip(op->getOperands(), needs))
      ask(operand, need);
  };
  bool isFloat = Format::of(op->getResult(0)).isFloat;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](MulOp) { visitProduct(op, use); })
      .Case<GreaterOp, LessOp, EqualOp>([&](auto) { visitComparison(op); })
      .Case([&](QuantizeLinearOp quantize) {
        ask(quantize.getInput(), any(1));
        visitQuantization(op, quantize, isFloat ? 0.25 : 0.025);
      })
      .Case([&](DequantizeLinearOp dequantize) {
        Value input = dequantize.getInput();
        ask(input, any(2.5));
        visitQuantization(op, input,
                          use.size / std::max(fixedSizes.lookup(input), 1.0));
      })
      .Case([&](UnpackOp) { askEach({{Kind::Packed}}); })
      .Case([&](ConcatOp concat) {
        for (Value input : concat.getInputs())
          ask(input, use);
      })
      .Case([&](GatherOp gather) {
        int64_t length =
            gather.getData().getType().getDimSize(gather.getGatheredAxis());
        askEach({use, {Kind::Index, static_cast<double>(length)}});
      })
      .Case([&](WhereOp) { askEach({whole(0, 1), use, use}); })
      .Case([&](ClipOp) {
        askEach({use, isFloat ? range(-1.5, -0.25) : whole(-99, 9),
                 isFloat ? range(0.25, 1.5) : whole(10, 99)});
      })
      .Case<NotOp, LogicalAndOp, LogicalOrOp, LogicalXorOp>(
          [&](auto) { askEach({whole(0, 1), whole(0, 1)}); })
      .Case<DivOp, FmodOp, ModOp>(
          [&](auto) { askEach({use, isFloat ? positive(1) : whole(1, 9)}); })
      .Case([&](PowOp) {
        askEach({isFloat ? positive(1) : whole(-5, 5),
                 isFloat ? range(-2, 2) : whole(0, 3)});
      })
      .Case<LogOp, Log2Op, SqrtOp, RsqrtOp, RecipOp>(
          [&](auto) { askEach({positive(1)}); })
      .Case<AsinOp, AcosOp, AtanhOp>([&](auto) { askEach({range(-0.9, 0.9)}); })
      .Case([&](AcoshOp) { askEach({range(1.1, 4)}); })
      .Case<ConvertOp, AddOp, SubOp, MaxOp, MinOp, ReluOp>(
          [&](auto) { askEach({use, use}); })
      .Default([&](Operation *) {
        if (op->hasTrait<View>())
          askEach({use});
        else
          askEach({any(1), any(1)});
      });
}

llvm::DenseMap<Value, Use> reference::findUses(func::FuncOp function) {
  return UseAnalysis(function).takeUses();
}
