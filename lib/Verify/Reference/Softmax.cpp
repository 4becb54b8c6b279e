// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A softmax is evaluated whole, even when it is spelled as a max, a
// subtraction, an exponential, a sum and a division. Op by op, a masked row
// would be NaN where kernels give zeros, and the maximum's uncertainty would be
// counted twice although it cancels.

#include "Ops.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

//===----------------------------------------------------------------------===//
// Recognition
//===----------------------------------------------------------------------===//

static Value skipReshapes(Value value) {
  while (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getInput();
  return value;
}

/// The rows of `full` that become single elements of `reduced`, which has the
/// same rank, if their axes are adjacent.
static std::optional<Rows> getRows(ArrayRef<int64_t> full,
                                   ArrayRef<int64_t> reduced) {
  Rows rows;
  for (auto [length, kept] : llvm::zip_equal(full, reduced)) {
    if (length == kept)
      (rows.length == 1 ? rows.outer : rows.inner) *= length;
    else if (rows.inner == 1)
      rows.length *= length;
    else
      return std::nullopt;
  }
  return rows;
}

static ArrayRef<int64_t> getLengths(Value value) {
  return getShapedType(value).getShape();
}

/// Whether an elementwise op repeats the elements of `operand`.
static bool isRepeated(Value operand, Operation *user) {
  return getShapedType(operand).getNumElements() !=
         getShapedType(user->getResult(0)).getNumElements();
}

/// Matches an operand `spread` of `user` that holds, at each element of
/// `source`, the reduction of that element's row, or else its reciprocal.
template <typename Reduce>
static std::optional<Rows> matchRowReduction(Operation *user, Value spread,
                                             Value source,
                                             bool isReciprocal = false) {
  if (isRepeated(source, user))
    return std::nullopt;
  // One op at most repeats the elements, from the lengths `kept` to `full`.
  SmallVector<int64_t> full, kept;
  for (;;) {
    if (isRepeated(spread, user)) {
      if (!full.empty())
        return std::nullopt;
      full.assign(getLengths(user->getResult(0)));
      if (user->hasTrait<View>()) {
        kept = getUnrepeatedLengths(user);
      } else {
        kept.assign(full.size() - getLengths(spread).size(), 1);
        llvm::append_range(kept, getLengths(spread));
      }
    }
    user = spread.getDefiningOp();
    if (isa_and_present<RecipOp>(user) && isReciprocal)
      isReciprocal = false;
    else if (!isa_and_present<ReshapeOp, BroadcastOp, MultiBroadcastOp>(user))
      break;
    spread = user->getOperand(0);
  }
  if (isReciprocal)
    return std::nullopt;

  auto reduce = spread.getDefiningOp<Reduce>();
  if (!reduce || skipReshapes(reduce.getInput()) != skipReshapes(source))
    return std::nullopt;
  std::optional<Rows> rows = getRows(reduce.getInput().getType().getShape(),
                                     reduce.getType().getShape());
  // Rows of one element need no broadcast.
  bool agree =
      full.empty() ? rows && rows->length == 1 : rows == getRows(full, kept);
  return agree ? rows : std::nullopt;
}

std::optional<Softmax> reference::matchExponentials(Operation *op) {
  auto exp = dyn_cast_if_present<ExpOp>(op);
  auto sub =
      exp ? skipReshapes(exp.getInput()).getDefiningOp<SubOp>() : nullptr;
  if (!sub || isRepeated(exp.getInput(), exp))
    return std::nullopt;
  if (auto rows =
          matchRowReduction<ReduceMaxOp>(sub, sub.getRhs(), sub.getLhs()))
    return Softmax{sub.getLhs(), *rows};
  return std::nullopt;
}

std::optional<Softmax> reference::matchSoftmax(Operation *op) {
  if (auto softmax = dyn_cast<SoftmaxOp>(op)) {
    ArrayRef<int64_t> shape = softmax.getType().getShape();
    int64_t axis = softmax.getReducedAxis();
    return Softmax{softmax.getInput(),
                   {ShapedType::getNumElements(shape.take_front(axis)),
                    shape[axis],
                    ShapedType::getNumElements(shape.drop_front(axis + 1))}};
  }
  bool isProduct = isa<MulOp>(op);
  if (!isProduct && !isa<DivOp>(op))
    return std::nullopt;
  for (unsigned side = 0; side < (isProduct ? 2 : 1); ++side) {
    Value terms = op->getOperand(side);
    std::optional<Softmax> softmax =
        matchExponentials(skipReshapes(terms).getDefiningOp());
    if (softmax &&
        matchRowReduction<ReduceSumOp>(op, op->getOperand(1 - side), terms,
                                       isProduct) == softmax->rows)
      return softmax;
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Evaluation
//===----------------------------------------------------------------------===//

/// Copies `scores` to the shape of `op`'s result, and lets `update` rewrite
/// each row that has a finite maximum. It gets that maximum too. A row that
/// surely holds NaN or +inf becomes `spoiled`.
static Tensor mapRows(
    Operation *op, const Tensor &scores, const Rows &rows,
    const Interval &spoiled,
    function_ref<void(MutableArrayRef<Interval>, const Interval &)> update) {
  Tensor input = scores.toRowMajor();
  Tensor result = Tensor::allocate(getShapedType(op->getResult(0)).getShape());
  std::vector<Interval> row(rows.length);
  for (int64_t i = 0; i < rows.outer * rows.inner; ++i) {
    int64_t first = i / rows.inner * rows.length * rows.inner + i % rows.inner;
    Interval top = Interval::point(-kInfinity);
    for (int64_t j = 0; j < rows.length; ++j) {
      row[j] = input[first + j * rows.inner];
      top = maximum(top, row[j]);
    }
    if (top.is(-kInfinity))
      llvm::fill(row, Interval::point(0));
    else if (top.isFinite())
      update(row, top);
    else
      llvm::fill(row, top.lo == kInfinity ? spoiled : Interval::anything());
    for (int64_t j = 0; j < rows.length; ++j)
      result[first + j * rows.inner] = row[j];
  }
  return result;
}

/// Bounds `exp(score - shift)` as an online softmax computes it. The score and
/// a maximum that may lag by 8 are each scaled by log2(e), and rounded.
static Interval getExponential(const Interval &score, const Interval &shift) {
  if (score.is(-kInfinity))
    return Interval::point(0);
  // Scores past the cap are mask constants, or have wide bounds already.
  double size = std::min(std::abs(score.hi) + shift.getMagnitude(), 0x1p15);
  Interval exponent = (score - shift).widen(0, (size + 16) * 0x1p-23);
  return {std::exp(exponent.lo), std::exp(exponent.hi)};
}

Tensor reference::evaluateExponentials(Operation *op, const Tensor &scores,
                                       const Rows &rows) {
  Format format = Format::of(op->getResult(0));
  auto update = [&](MutableArrayRef<Interval> row, const Interval &top) {
    for (Interval &score : row)
      score = format.approximate(getExponential(score, top), 0);
  };
  return mapRows(op, scores, rows, Interval::anything(), update);
}

Interval reference::roundProbability(const Format &format,
                                     const Interval &probability) {
  if (probability.is(0) || !probability.isFinite())
    return probability;
  // An f32 denormal may be flushed, and those of narrower types are rounded.
  double underflow = std::max(format.getTiniest() / 2, 0x1p-126);
  Interval result = probability.widen(format.getUnitRoundoff(), underflow);
  result.lo = std::max(result.lo, 0.0);
  return result;
}

Tensor reference::evaluateSoftmax(Operation *op, const Tensor &scores,
                                  const Rows &rows) {
  Format format = Format::of(op->getResult(0));
  // The sum's additions, the rescaling of earlier tiles, and the division.
  double error = getSumError(format, rows.length + rows.length / 4 + 12, 1);
  auto update = [&](MutableArrayRef<Interval> row, const Interval &top) {
    std::vector<Interval> terms;
    Interval sum = {0, 0};
    for (const Interval &score : row) {
      terms.push_back(getExponential(score, Interval::point(top.hi)));
      sum = sum + terms.back();
    }
    // A term is lowest when the others are highest, and the other way round.
    for (auto [element, term] : llvm::zip_equal(row, terms)) {
      if (element.is(-kInfinity)) {
        element = Interval::point(0);
        continue;
      }
      double most = term.hi + (sum.lo - term.lo);
      Interval share = {term.lo / (term.lo + (sum.hi - term.hi) + 0x1p-50),
                        most > 0 ? std::max(term.hi / most, 0x1p-1000) : 1};
      element = roundProbability(format, share.widen(error));
    }
  };
  Tensor result = mapRows(op, scores, rows, Interval::nan(), update);
  result.areProbabilities = true;
  return result;
}
