// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A softmax in f32 is evaluated whole. Op by op, a masked row would be NaN
// where kernels give zeros, and the maximum's uncertainty would be counted
// twice although it cancels. One that rounds on the way is evaluated op by op
// as well, and gets the hull of the two.

#include "Softmax.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

static const Interval kZero = {0, 0}, kZeroOrNaN = {0, 0, true};

/// Keeps a term that underflows a double apart from one that is masked.
static constexpr double kLeastTerm = 0x1p-1000;

static ArrayRef<int64_t> getLengths(Operation *op) {
  return getShapedType(op->getResult(0)).getShape();
}

/// What rescaling the earlier tiles of a row loses, with a last division.
static double getRescalingError(const Format &format, int64_t length) {
  return getSumError(format, length / 4 + 12, 1);
}

double Sweep::Row::getDrift() const {
  return shift.isFinite() ? std::exp(shift.hi - shift.lo) : 1;
}

Interval Sweep::get(int64_t element) const {
  Interval term = terms[element];
  if (term.hi > 0)
    term.hi *= rows[rowOf[element]].getDrift();
  return term;
}

SmallVector<Tensor> Values::lookUp(ValueRange values) const {
  return llvm::map_to_vector(values,
                             [&](Value value) { return tensors.at(value); });
}

Reads reference::getReads(Operation *op, const SoftmaxForms &forms) {
  Reads reads{op->getOperands(), {}};
  if (const Exponentials *exponentials = forms.getExponentials(op)) {
    const Probabilities &form = *forms.getProbabilities(op);
    if (!form.rounds)
      reads.tensors.clear();
    reads.tensors.append(
        {form.scores.getSource(), exponentials->shift.getSource()});
  } else if (const Quotient *quotient = forms.getQuotient(op)) {
    reads.sweeps.push_back(quotient->terms.getSource());
    for (const Trace &extra : quotient->extras)
      reads.tensors.push_back(extra.getSource());
  } else if (const Trace *summands = forms.getSummands(op)) {
    reads.sweeps.push_back(summands->getSource());
  }
  for (OpOperand &operand : op->getOpOperands())
    if (const SweptOperand *swept = forms.getSwept(operand))
      reads.sweeps.push_back(swept->trace.getSource());
  return reads;
}

namespace {
/// The elements at the far end of a trace.
class Traced {
public:
  Traced(const Trace &trace, const Tensor &source)
      : trace(trace), source(source.toRowMajor()) {}
  Traced(const Trace &trace, const Values &values)
      : Traced(trace, values.tensors.at(trace.getSource())) {}

  const Interval &operator[](int64_t element) const {
    return source[trace.locate(element)];
  }

private:
  const Trace &trace;
  Tensor source;
};
} // namespace

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

/// Bounds `exp(score - shift)`. Online, the score and a maximum that may lag by
/// 8 are each scaled by log2(e), and rounded. Op by op, their difference is.
/// A row that is all -inf gives `masked`.
static Interval getExponential(const Interval &score, const Interval &shift,
                               const Interval &masked) {
  if (shift.hasNumbers() && shift.hi == -kInfinity && score.hi == -kInfinity)
    return shift.mayBeNaN ? kZeroOrNaN : masked;
  if (!shift.isFinite() || score.mayBeNaN)
    return Interval::anything();
  if (score.is(-kInfinity))
    return kZero;
  double size = std::max(std::abs(score.hi) + shift.getMagnitude(),
                         1.5 * std::abs(score.hi - shift.hi));
  // Scores past the cap are mask constants, or have wide bounds already.
  Interval exponent =
      (score - shift).widen(0, (std::min(size, 0x1p15) + 16) * 0x1p-23);
  return {std::exp(exponent.lo), std::max(std::exp(exponent.hi), kLeastTerm)};
}

static Sweep exponentiate(Operation *op, const Probabilities &form,
                          const Traced &scores, const Traced &shifts,
                          const Interval &masked) {
  Sweep sweep{Tensor::allocate(getLengths(op)), {}, {}};
  int64_t size = sweep.terms.size();
  sweep.rowOf.resize(size);
  sweep.rows.resize(form.numRows);
  for (int64_t i = 0; i < size; ++i) {
    sweep.rowOf[i] = static_cast<int32_t>(form.row.locate(i));
    Sweep::Row &row = sweep.rows[sweep.rowOf[i]];
    const Interval &shift = shifts[i];
    row.isUniform &= !row.shift.hasNumbers() ||
                     (row.shift.lo == shift.lo && row.shift.hi == shift.hi);
    row.shift.include(shift);
  }
  for (int64_t i = 0; i < size; ++i) {
    const Interval &shift = sweep.rows[sweep.rowOf[i]].shift;
    sweep.terms[i] = getExponential(
        scores[i], shift.isFinite() ? Interval::point(shift.hi) : shift,
        masked);
  }
  return sweep;
}

static std::pair<Tensor, Sweep> evaluateExponentials(Operation *op,
                                                     const SoftmaxForms &forms,
                                                     const Values &values) {
  const Probabilities &form = *forms.getProbabilities(op);
  Traced scores(form.scores, values);
  Traced shifts(forms.getExponentials(op)->shift, values);
  Interval masked = forms.isContractedWhole(op) ? kZero : kZeroOrNaN;
  Sweep sweep = exponentiate(op, form, scores, shifts, masked);

  Format format = Format::of(op->getResult(0));
  Tensor result = Tensor::allocate(getLengths(op));
  Tensor spelled;
  if (form.rounds)
    spelled =
        evaluateElementwise(op, values.lookUp(op->getOperands())).toRowMajor();
  for (int64_t i = 0, end = result.size(); i < end; ++i) {
    Interval term = sweep.rows[sweep.rowOf[i]].isUniform
                        ? sweep.get(i)
                        : getExponential(scores[i], shifts[i], masked);
    result[i] = format.approximate(term, 0);
    if (form.rounds && term.hi != 0)
      result[i].include(spelled[i]);
  }
  return {result, std::move(sweep)};
}

Tensor reference::evaluateOnlineSum(Operation *op, const SoftmaxForms &forms,
                                    const Values &values) {
  const Trace &summands = *forms.getSummands(op);
  const Sweep &sweep = values.sweeps.at(summands.getSource());
  const Tensor &input = values.tensors.at(op->getOperand(0));
  int64_t length = input.size() / ShapedType::getNumElements(getLengths(op));
  double error = getRescalingError(Format::of(op->getResult(0)), length);
  Tensor spelled = input.toRowMajor(), terms = Tensor::allocate(input.shape);
  for (int64_t i = 0, end = terms.size(); i < end; ++i)
    terms[i] = sweep.get(summands.locate(i)).widen(error);
  // The hull of the two sums is narrower than the sum of their terms' hulls.
  return mapElements(
      {evaluateReduction(op, spelled), evaluateReduction(op, terms)},
      [](const Interval *x) {
        Interval hull = x[0];
        hull.include(x[1]);
        return hull;
      });
}

Tensor reference::evaluateSkippableShift(Operation *op, unsigned side,
                                         ArrayRef<Tensor> inputs) {
  Tensor spelled = evaluateElementwise(op, inputs);
  return mapElements({spelled, inputs[side].stretch(spelled.shape),
                      inputs[1 - side].stretch(spelled.shape)},
                     [](const Interval *x) {
                       // The roundings of an exponent grow with the scores as
                       // they were.
                       if (x[1].isFinite())
                         return x[0].widen(0, x[1].getMagnitude() * 0x1p-22);
                       if (x[1].is(-kInfinity) && x[2].is(-kInfinity))
                         return Interval{-kInfinity, -kInfinity, true};
                       return Interval::anything();
                     });
}

//===----------------------------------------------------------------------===//
// Probabilities
//===----------------------------------------------------------------------===//

/// Bounds `term / sum`, for a sum of `length` terms. If the term `isInSum` with
/// the very same value, it is lowest when the others are highest, and the other
/// way round. A score that is computed twice may round in two ways, but not by
/// a factor of two.
static Interval getShare(const Interval &term, const Interval &sum,
                         int64_t length, bool isInSum) {
  double most = sum.hi, least = sum.lo;
  if (isInSum) {
    // The others may weigh less than what adding them up in doubles has lost.
    double lost = static_cast<double>(length + 4) * 0x1p-52;
    most = term.lo + (sum.hi - term.hi) + sum.hi * lost;
    least = term.hi + (sum.lo - term.lo) - sum.lo * lost;
  }
  return {term.lo / most,
          std::max(term.hi / std::max(least, term.hi / 2), kLeastTerm)};
}

namespace {
/// Divides exponentials by their sums, one element of the result at a time.
class Normaliser {
public:
  Normaliser(Operation *op, const SoftmaxForms &forms, const Sweep &terms)
      : terms(terms), format(Format::of(op->getResult(0))),
        isOnlySwept(forms.isOnlySwept(op)),
        length(forms.getProbabilities(op)->rowLength),
        result{Tensor::allocate(getLengths(op)), {}, {}} {
    error = getSumError(format, length, 1) + getRescalingError(format, length);
    result.rowOf.resize(result.terms.size());
    result.rows.resize(terms.rows.size(), {kZero, 0});
  }

  /// Sets `element` to `factor * terms[term] / (sum + extra)`. Fails if that
  /// does not behave as a softmax does.
  bool divide(int64_t element, int64_t term, const Interval &sum,
              const Interval &extra, const Interval &factor, bool isInSum);
  /// Sets `element`, which comes of `term`, to what ops give one by one.
  void set(int64_t element, int64_t term, const Interval &spelled);
  /// The result of the op, which also admits `spelled` if there is that.
  std::pair<Tensor, Sweep> finish(const Tensor *spelled) &&;

private:
  const Sweep &terms;
  Format format;
  bool isOnlySwept;
  int64_t length;
  double error = 0;
  Sweep result;
};
} // namespace

bool Normaliser::divide(int64_t element, int64_t term, const Interval &sum,
                        const Interval &extra, const Interval &factor,
                        bool isInSum) {
  int32_t number = result.rowOf[element] = terms.rowOf[term];
  const Sweep::Row &row = terms.rows[number];
  Interval &share = result.terms[element];
  if (sum.hi == 0) {
    bool isSure = !sum.mayBeNaN && !extra.mayBeNaN &&
                  (extra.lo > 0 || (extra.is(0) && !row.shift.isFinite()));
    share = isSure ? kZero : kZeroOrNaN;
    return true;
  }
  if (!row.shift.isFinite()) {
    share = row.shift.lo == kInfinity ? Interval::nan() : Interval::anything();
    return true;
  }

  // A sink may be one more score of the sweep, and is then scaled as they are.
  double size = std::min(2 * row.shift.getMagnitude(), 0x1p15);
  Interval rest = extra.widen((size + 64) * 0x1p-23);
  Interval total = sum + Interval{rest.lo / row.getDrift(), rest.hi};
  if (!row.isUniform || !rest.isFinite() || rest.lo < 0 || !total.isFinite() ||
      total.hi < 0x1p-60 || total.hi > 0x1p60)
    return false;
  // With its greatest term in it, a sum is 1 or more.
  double unit = factor.hi / std::max(total.lo, total.hi >= 1 ? 1 : 0x1p-60);
  result.rows[number].unit = std::max(result.rows[number].unit, unit);
  share = terms.terms[term];
  if (share.is(0))
    return true;
  // An f32 denormal may be flushed, before the division or after it.
  share = (getShare(share, total, length, isInSum && isOnlySwept) * factor)
              .widen(error, std::max(unit, 1.0) * 0x1p-126);
  share.lo = std::max(share.lo, 0.0);
  return true;
}

void Normaliser::set(int64_t element, int64_t term, const Interval &spelled) {
  result.terms[element] = spelled;
  Sweep::Row &row = result.rows[result.rowOf[element] = terms.rowOf[term]];
  row.unit = std::max(row.unit, 1.0);
}

std::pair<Tensor, Sweep> Normaliser::finish(const Tensor *spelled) && {
  SmallVector<Tensor, 2> both = {result.terms};
  if (spelled)
    both.push_back(*spelled);
  Tensor tensor = mapElements(both, [&](const Interval *x) {
    Interval hull = format.finish(x[0]);
    if (spelled && x[0].hi != 0 && x[0].hasNumbers())
      hull.include(x[1]);
    return hull;
  });
  return {tensor, std::move(result)};
}

static std::pair<Tensor, Sweep>
evaluateSoftmax(SoftmaxOp op, const SoftmaxForms &forms, const Values &values) {
  const Probabilities &form = *forms.getProbabilities(op);
  Traced scores(form.scores, values);
  int64_t size = op.getType().getNumElements();
  Tensor tops = Tensor::allocate(form.numRows);
  std::fill_n(tops.data.get(), form.numRows, Interval::point(-kInfinity));
  for (int64_t i = 0; i < size; ++i) {
    Interval &top = tops[form.row.locate(i)];
    top = maximum(top, scores[i]);
  }
  Sweep terms = exponentiate(op, form, scores, Traced(form.row, tops), kZero);
  std::vector<Interval> sums(form.numRows, kZero);
  for (int64_t i = 0; i < size; ++i)
    sums[terms.rowOf[i]] = sums[terms.rowOf[i]] + terms.terms[i];

  Normaliser normaliser(op, forms, terms);
  for (int64_t i = 0; i < size; ++i)
    if (!normaliser.divide(i, i, sums[terms.rowOf[i]], kZero, {1, 1}, true))
      normaliser.set(i, i, Interval::anything());
  return std::move(normaliser).finish(nullptr);
}

static std::pair<Tensor, Sweep> evaluateQuotient(Operation *op,
                                                 const SoftmaxForms &forms,
                                                 const Values &values) {
  const Quotient &quotient = *forms.getQuotient(op);
  const Sweep &terms = values.sweeps.at(quotient.terms.getSource());

  // The maximum cancels only if a sum and its term come from one row.
  constexpr int32_t kNone = -1, kSeveral = -2;
  auto reduce = cast<ReduceSumOp>(quotient.sum.getOp());
  const Trace &summands = *forms.getSummands(reduce);
  Tensor sums = Tensor::allocate(getLengths(reduce));
  std::fill_n(sums.data.get(), sums.size(), kZero);
  std::vector<int32_t> rowOfSum(sums.size(), kNone);
  std::vector<int32_t> sumOfTerm(terms.rowOf.size(), kNone);
  MIXRShapedType input = reduce.getInput().getType();
  Cursor to(input.getShape(), sums.stretch(input.getShape()).strides);
  for (int64_t i = 0, end = input.getNumElements(); i < end;
       ++i, to.advance()) {
    int64_t term = summands.locate(i), sum = to.getOffset();
    sums[sum] = sums[sum] + terms.terms[term];
    sumOfTerm[term] = static_cast<int32_t>(sum);
    int32_t &row = rowOfSum[sum];
    row =
        row == kNone || row == terms.rowOf[term] ? terms.rowOf[term] : kSeveral;
  }

  Tensor spelled;
  auto getSpelled = [&]() -> const Tensor & {
    if (!spelled.data)
      spelled = evaluateElementwise(op, values.lookUp(op->getOperands()))
                    .toRowMajor();
    return spelled;
  };
  auto extras =
      llvm::map_to_vector<1>(quotient.extras, [&](const Trace &trace) {
        return Traced(trace, values);
      });
  Normaliser normaliser(op, forms, terms);
  for (int64_t i = 0, end = ShapedType::getNumElements(getLengths(op)); i < end;
       ++i) {
    int64_t term = quotient.terms.locate(i), sum = quotient.sum.locate(i);
    Interval extra = kZero;
    for (const Traced &each : extras)
      extra = extra + each[i];
    if (rowOfSum[sum] != terms.rowOf[term] ||
        !normaliser.divide(i, term, sums[sum], extra, quotient.factor,
                           sumOfTerm[term] == sum))
      normaliser.set(i, term, getSpelled()[i]);
  }
  return std::move(normaliser)
      .finish(forms.getProbabilities(op)->rounds ? &getSpelled() : nullptr);
}

std::pair<Tensor, Sweep>
reference::evaluateProbabilities(Operation *op, const SoftmaxForms &forms,
                                 const Values &values) {
  if (auto softmax = dyn_cast<SoftmaxOp>(op))
    return evaluateSoftmax(softmax, forms, values);
  return isa<ExpOp>(op) ? evaluateExponentials(op, forms, values)
                        : evaluateQuotient(op, forms, values);
}

void reference::admitSweep(Factor &factor, OpOperand &operand,
                           const SoftmaxForms &forms, const Values &values,
                           const MatrixUnit &unit) {
  Coverage coverage = forms.getCoverage(operand);
  if (coverage == Coverage::Across)
    return;
  const SweptOperand &swept = *forms.getSwept(operand);
  const Sweep &sweep = values.sweeps.at(swept.trace.getSource());
  Format format = Format::of(operand.get());
  double relative = format.getUnitRoundoff();
  if (isa<ExpOp>(swept.trace.getOp()))
    relative += getRescalingError(format, getDepth(operand.getOwner()));
  // The exponentials of 8 bits are scaled by 2^7 before they are rounded.
  double underflow = format.getTiniest() / (format.bits == 8 ? 256 : 2);
  underflow = std::max(underflow, 0x1p-126);
  bool isFlushed = unit.flushesHalves &&
                   getShapedType(operand.get()).getElementType().isF16();

  // The tensor is the operand's own rounded copy, unless it repeats elements.
  Tensor hull = factor.elements.toRowMajor();
  for (int64_t i = 0, end = hull.size(); i < end; ++i) {
    int64_t element = swept.trace.locate(i);
    Interval value = sweep.get(element) * swept.factor;
    if (value.isFinite() && !value.is(0)) {
      double one = sweep.rows[sweep.rowOf[element]].unit * swept.factor.hi;
      value = value.widen(relative, underflow * one);
      value.lo = std::max(value.lo, 0.0);
      if (isFlushed)
        value = value.flushOrKeep(format.getLeastNormal() * one);
    }
    hull[i].include(value);
  }
  factor = {hull, /*dropsMaskedKeys=*/coverage == Coverage::Whole};
}
