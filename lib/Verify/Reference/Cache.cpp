// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Cache.h"

#include "Evaluator.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

static ArrayRef<int64_t> getLengths(Value value) {
  return getShapedType(value).getShape();
}

/// Skips views and conversions of any type.
static Value getSource(Value value) {
  for (Operation *op = value.getDefiningOp();
       op && (op->hasTrait<View>() || isa<ConvertOp>(op));
       op = value.getDefiningOp())
    value = op->getOperand(0);
  return value;
}

/// Matches `positions > length`.
static bool isPastLength(Value condition) {
  auto greater = getSource(condition).getDefiningOp<GreaterOp>();
  return greater && getSource(greater.getLhs()).getDefiningOp<LiteralOp>() &&
         isa<BlockArgument>(getSource(greater.getRhs()));
}

/// Goes back from some scores, through ops that keep a -inf, to
/// `where(positions > length, -inf, scores)`.
static std::optional<Trace> findLengthMask(Trace scores,
                                           const SoftmaxForms &forms) {
  for (Interval factor = {1, 1};;) {
    scores = forms.throughFactors(scores, factor);
    if (auto concat = dyn_cast_if_present<ConcatOp>(scores.getOp())) {
      // The other part is a sink.
      Operation *first = getSource(concat.getInputs()[0]).getDefiningOp();
      scores = scores.through(first ? 0 : concat.getInputs().size() - 1);
      continue;
    }
    auto where = dyn_cast_if_present<WhereOp>(scores.getOp());
    if (!where || !forms.getConstant(where.getTrueValue())
                       .value_or(Interval())
                       .is(-kInfinity))
      return std::nullopt;
    if (isPastLength(where.getCondition()))
      return scores;
    scores = scores.through(2);
  }
}

/// Whether each element of `value` reaches nothing but the same one of `mask`.
static bool feedsOnly(Value value, WhereOp mask) {
  llvm::SetVector<Value> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (getLengths(reached[next]) != getLengths(mask))
      return false;
    for (OpOperand &use : reached[next].getUses()) {
      Operation *user = use.getOwner();
      if (&use == &mask.getFalseValueMutable())
        continue;
      if (!user->hasTrait<Elementwise>() && !isa<ReshapeOp>(user))
        return false;
      reached.insert(user->getResult(0));
    }
  }
  return true;
}

/// Whether `scores` reach a result other than through `dot` or a reduction.
static bool areReturned(Value scores, Operation *dot) {
  llvm::SetVector<Value> reached;
  reached.insert(scores);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Operation *user : reached[next].getUsers()) {
      if (isa<func::ReturnOp>(user))
        return true;
      if (user != dot && !isa<ReduceSumOp, ReduceMaxOp, ReduceMeanOp>(user))
        reached.insert(user->getResult(0));
    }
  }
  return false;
}

KvCaches::KvCaches(func::FuncOp function, ArrayRef<NpyArray> arguments)
    : function(function), arguments(arguments) {
  SoftmaxForms forms(function);
  for (Operation &op : function.front())
    if (isa<DotOp, QuantDotOp>(op) && forms.getSwept(op.getOpOperand(0)))
      addAttention(&op, forms);
}

std::optional<Tensor> KvCaches::evaluate(Value value) const {
  auto tensors =
      llvm::expectedToOptional(evaluateValues(function, arguments, value));
  return tensors ? std::optional(tensors->front()) : std::nullopt;
}

void KvCaches::addAttention(Operation *dot, const SoftmaxForms &forms) {
  OpOperand &weights = dot->getOpOperand(0);
  const Trace &swept = forms.getSwept(weights)->trace;
  std::optional<Trace> mask = findLengthMask(
      swept.then(forms.getProbabilities(swept.getOp())->scores), forms);
  ArrayRef<int64_t> shape = getLengths(weights.get());
  int64_t size = ShapedType::getNumElements(shape);
  if (!mask || getLengths(mask->getSource()) != shape ||
      forms.getCoverage(weights) != Coverage::Whole ||
      !llvm::all_of(llvm::seq(size),
                    [&](int64_t i) { return mask->locate(i) == i; }))
    return;
  auto where = cast<WhereOp>(mask->getOp());
  std::optional<Tensor> condition = evaluate(where.getCondition());
  if (!condition)
    return;
  hasReturnedScores |= areReturned(where, dot);

  SmallVector<int64_t> lengths(shape);
  lengths.end()[-2] = 1;
  Tensor keys = Tensor::allocate(lengths), isMasked = condition->stretch(shape);
  std::fill_n(keys.data.get(), keys.size(), Interval::point(0));
  Cursor from(shape, isMasked.strides), to(shape, keys.stretch(shape).strides);
  for (int64_t left = size; left > 0; --left, from.advance(), to.advance())
    if (isMasked[from.getOffset()].contains(0))
      keys[to.getOffset()] = Interval::point(1);

  auto add = [&](Operation *op, const Tensor &isAttended) {
    ArrayRef<int64_t> rhs = getLengths(op->getOperand(1));
    if (rhs.drop_back(2) == shape.drop_back(2))
      attended[&op->getOpOperand(1)] = isAttended.stretch(rhs);
  };
  std::swap(lengths.end()[-2], lengths.end()[-1]);
  add(dot, keys.reshape(lengths));
  for (Operation &op : *dot->getBlock())
    if (isa<DotOp, QuantDotOp>(op) && feedsOnly(op.getResult(0), where))
      add(&op, keys);
}

void KvCaches::follow(Value value, const Tensor &origins,
                      MutableArrayRef<Reading> readings) const {
  SmallVector<std::pair<Value, Tensor>> work = {{value, origins}};
  while (!work.empty()) {
    auto [holder, places] = work.pop_back_val();
    for (OpOperand &use : holder.getUses()) {
      Operation *user = use.getOwner();
      std::optional<Tensor> next;
      if (user->hasTrait<View>()) {
        next = applyView(user, places);
      } else if (isa<ConvertOp>(user) &&
                 Format::of(user->getResult(0)).hasNaN) {
        next = places.stretch(getLengths(user->getResult(0)));
      } else if (auto gather = dyn_cast<GatherOp>(user);
                 gather && use.getOperandNumber() == 0) {
        if (std::optional<Tensor> indices = evaluate(gather.getIndices()))
          next = evaluateGather(gather, places, *indices);
      }
      if (next) {
        work.emplace_back(user->getResult(0), *next);
        continue;
      }
      Tensor isUsed =
          attended.lookup_or(&use, Tensor::splat(places.shape, {1, 1}));
      Cursor at(places.shape, places.strides),
          key(places.shape, isUsed.strides);
      for (int64_t left = places.size(); left > 0;
           --left, at.advance(), key.advance()) {
        const Interval &place = places[at.getOffset()];
        Reading reading =
            isUsed[key.getOffset()].is(1) ? Reading::Used : Reading::PastLength;
        for (auto i = static_cast<size_t>(std::max(place.lo, 1.0));
             i <= static_cast<size_t>(place.hi); ++i)
          readings[i - 1] = std::max(readings[i - 1], reading);
      }
    }
  }
}

void KvCaches::spoilArguments(MutableArrayRef<NpyArray> arrays) const {
  if (attended.empty())
    return;
  for (auto [argument, array] :
       llvm::zip_equal(func::FuncOp(function).getArguments(), arrays)) {
    if (!Format::of(argument).hasNaN || !getShapedType(argument).isPacked())
      continue;
    Tensor origins = Tensor::allocate(getLengths(argument));
    for (int64_t i = 0; i < std::ssize(array); ++i)
      origins[i] = Interval::point(static_cast<double>(i + 1));
    std::vector<Reading> readings(array.size());
    follow(argument, origins, readings);
    for (auto [i, reading] : llvm::enumerate(readings))
      if (reading == Reading::PastLength)
        array.set(i, std::nan(""));
  }
}
