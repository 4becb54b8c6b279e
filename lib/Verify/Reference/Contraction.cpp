// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every contraction is a series of matrix products whose left rows are gathered
// on demand. Operands are split into midpoints and radii, so that the bounds
// come from plain products of doubles:
//
//   centre = sum(mid(a) * mid(b))
//   spread = sum(mag(a) * mag(b)) - sum(|mid(a)| * |mid(b)|)
//
// To the spread comes the worst that f32 additions can lose in any order. That
// grows with the square of the depth, but it is zero when every partial sum is
// representable, and seeded inputs arrange that for deep sums. Even then a
// chip that truncates terms loses a little; see getTruncationError.

#include "Ops.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Parallel.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

namespace {
/// One matrix product.
struct Product {
  int64_t rows, depth, columns;
  function_ref<void(int64_t row, MutableArrayRef<Interval>)> gatherRow;
  function_ref<Interval(int64_t k, int64_t column)> getRhs;
  function_ref<Interval &(int64_t row, int64_t column)> getResult;
  /// What a zero at `k` of a row gives with a value that is not finite.
  function_ref<Interval(int64_t k)> getZeroTerm;
};

/// How the products are added up.
struct Summation {
  Format format;
  double splitError = 0;
  /// Set on a chip that truncates terms. It aligns a smaller factor than this
  /// as if it were this large.
  std::optional<double> alignmentFloor;
  /// Each factor is cut into two bf16, and the two low parts never meet.
  bool isInParts = false;
};

/// What is known of a row or a column as a whole.
struct Line {
  /// A power of two that divides every element; 0 if one is uncertain.
  double quantum = kInfinity;
  int64_t nonZeros = 0;
  /// The sum of the finite elements' magnitudes.
  double total = 0;
  bool isFinite = true;

  void add(const Interval &element);
};

/// An element as the sums take it. One that is not finite counts as zero.
struct Parts {
  double middle = 0, magnitude = 0;

  explicit Parts(const Interval &element) {
    if (!element.isFinite())
      return;
    middle = element.lo / 2 + element.hi / 2;
    magnitude = element.getMagnitude();
  }
};

/// The sums of products of one row with every column.
struct Sums {
  std::vector<double> centre, absolute, magnitude, square;

  explicit Sums(int64_t size)
      : centre(size), absolute(size), magnitude(size), square(size) {}
};

class Multiplier {
public:
  Multiplier(const Product &product, const Summation &summation);
  void run() const;

private:
  void runRows(int64_t first, int64_t count) const;
  void accumulate(const Interval &element, int64_t k, Sums &sums) const;
  Interval getBounds(const Sums &sums, const Line &row, int64_t column) const;
  Interval getNonFiniteTerms(ArrayRef<Interval> row, int64_t column) const;

  const Product &product;
  const Format &format;
  double splitError;
  std::optional<double> alignmentFloor;
  bool isInParts;
  /// The right operand, as [depth, columns].
  std::vector<double> middles, magnitudes;
  std::vector<Line> columns;
};
} // namespace

void Line::add(const Interval &element) {
  if (element.is(0))
    return;
  ++nonZeros;
  isFinite &= element.isFinite();
  if (!element.isFinite())
    return;
  total += element.getMagnitude();
  if (!element.isPoint()) {
    quantum = 0;
    return;
  }
  // Clearing the lowest set bit of the significand changes a value by that bit.
  double value = std::abs(element.lo);
  auto bits = llvm::bit_cast<uint64_t>(value);
  if (llvm::countr_zero(bits) < 52)
    value -= llvm::bit_cast<double>(bits & (bits - 1));
  quantum = std::min(quantum, value);
}

Multiplier::Multiplier(const Product &product, const Summation &summation)
    : product(product), format(summation.format),
      splitError(summation.splitError),
      alignmentFloor(summation.alignmentFloor), isInParts(summation.isInParts),
      columns(product.columns) {
  middles.reserve(product.depth * product.columns);
  magnitudes.reserve(product.depth * product.columns);
  for (int64_t k = 0; k < product.depth; ++k)
    for (int64_t column = 0; column < product.columns; ++column) {
      Interval element = product.getRhs(k, column);
      columns[column].add(element);
      Parts parts(element);
      middles.push_back(parts.middle);
      magnitudes.push_back(parts.magnitude);
    }
}

void Multiplier::run() const {
  // A few rows at a time share each pass over the right operand.
  constexpr int64_t kRows = 8;
  llvm::parallelFor(0, llvm::divideCeil(product.rows, kRows), [&](size_t i) {
    int64_t first = static_cast<int64_t>(i) * kRows;
    runRows(first, std::min(kRows, product.rows - first));
  });
}

void Multiplier::runRows(int64_t first, int64_t count) const {
  std::vector rows(count, std::vector<Interval>(product.depth));
  std::vector sums(count, Sums(product.columns));
  for (int64_t i = 0; i < count; ++i)
    product.gatherRow(first + i, rows[i]);
  for (int64_t k = 0; k < product.depth; ++k)
    for (int64_t i = 0; i < count; ++i)
      accumulate(rows[i][k], k, sums[i]);

  for (int64_t i = 0; i < count; ++i) {
    Line line;
    for (const Interval &element : rows[i])
      line.add(element);
    for (int64_t column = 0; column < product.columns; ++column) {
      Interval sum = getBounds(sums[i], line, column);
      if (!line.isFinite || !columns[column].isFinite)
        sum = sum + getNonFiniteTerms(rows[i], column);
      // What bf16 rounds to an infinity has a low part that cancels it.
      if (isInParts &&
          (!line.isFinite || !columns[column].isFinite ||
           std::max(line.total, columns[column].total) > 0x1.fep127))
        sum = Interval::anything();
      product.getResult(first + i, column) = format.finish(sum);
    }
  }
}

void Multiplier::accumulate(const Interval &element, int64_t k,
                            Sums &sums) const {
  Parts a(element);
  if (a.magnitude == 0)
    return;
  int64_t size = product.columns;
  const double *middle = &middles[k * size], *magnitude = &magnitudes[k * size];
  double *__restrict centres = sums.centre.data();
  double *__restrict absolutes = sums.absolute.data();
  double *__restrict bounds = sums.magnitude.data();
  for (int64_t j = 0; j < size; ++j) {
    double term = a.middle * middle[j];
    centres[j] += term;
    absolutes[j] += std::abs(term);
    bounds[j] += a.magnitude * magnitude[j];
  }
  if (splitError != 0)
    for (int64_t j = 0; j < size; ++j)
      sums.square[j] += a.magnitude * magnitude[j] * a.magnitude * magnitude[j];
}

/// What truncating terms loses, on top of `roundingError`, which bounds the
/// roundings of an IEEE sum whether or not that sum `isExact`. `products` is
/// the sum of the products' magnitudes, as the chip aligns them.
///
/// With u = 2^-24, one step adds two products to the sum c. It takes each of
/// the three down to a grid of u * product or u * |c| / 4, whichever is
/// coarser, and rounds once. So it loses 3u * product or u * |c| / 2 more than
/// a rounding does.
///
/// That grows with the square of the depth, which would hide a lost product.
/// But where the IEEE sum is exact, a step with |c| >= 4 * product rounds back
/// to the exact answer, unless it reaches a new power of two and drops a bit
/// that an earlier step left. Those drops come to 2u of the peak that the
/// products have built since. Every other step loses 8u * product, and lets a
/// peak start from 5 * product. That is 18u * products in all. Adding up the
/// parts of waves and lanes can double it, and add u * products for each of 12
/// levels.
static double getTruncationError(double products, double roundingError,
                                 bool isExact) {
  double anyData = 3 * 0x1p-24 * products + roundingError / 2;
  return isExact ? std::min(48 * 0x1p-24 * products, anyData + roundingError)
                 : anyData;
}

Interval Multiplier::getBounds(const Sums &sums, const Line &row,
                               int64_t column) const {
  double centre = sums.centre[column], total = sums.magnitude[column];
  double spread = std::max(total - sums.absolute[column], 0.0);
  if (!format.isFloat)
    return {std::ceil(centre - spread), std::floor(centre + spread)};
  if (total == 0)
    return {0, 0};

  // No partial sum passes the sum of the products of one sign.
  double largest = (sums.absolute[column] + std::abs(centre)) / 2 + spread;
  if (largest > format.getWorking().highest)
    return Interval::anything();
  const Line &other = columns[column];
  double quantum = row.quantum * other.quantum;
  bool isExact =
      !isInParts && quantum >= 0x1p-126 && largest < quantum * 0x1p24;
  int64_t roundings =
      std::min(row.nonZeros, other.nonZeros) * (isInParts ? 3 : 1) + 2;
  // A low part is within 2^-8 of its factor, and leaves out 2^-16 of it. A
  // denormal one may count as zero.
  if (isInParts) {
    spread += 3 * 0x1p-16 * total + 0x1p-126 * (row.total + other.total);
    largest += 0x1p-7 * total;
  }
  double roundingError = getSumError(format, roundings, largest) +
                         static_cast<double>(2 * roundings) * 0x1p-126;
  if (!isExact)
    spread += roundingError;
  if (alignmentFloor) {
    // max(a, floor) * max(b, floor) is at most (a + floor) * (b + floor).
    double floor = *alignmentFloor;
    double products = total + floor * (row.total + other.total +
                                       floor * static_cast<double>(roundings));
    spread += getTruncationError(products, roundingError, isExact);
  }
  // Splits do not follow the data, so a partial sum is a random walk plus its
  // share of the whole.
  spread +=
      splitError * (std::abs(centre) + 3 * std::sqrt(sums.square[column]));
  return {centre - spread, centre + spread};
}

Interval Multiplier::getNonFiniteTerms(ArrayRef<Interval> row,
                                       int64_t column) const {
  Interval sum = {0, 0};
  for (int64_t k = 0; k < product.depth; ++k) {
    Interval a = row[k], b = product.getRhs(k, column);
    if (a.isFinite() && b.isFinite())
      continue;
    Interval term = a * b;
    if (a.is(0))
      term = term.hasNumbers() ? Interval{0, 0, product.getZeroTerm(k).mayBeNaN}
                               : product.getZeroTerm(k);
    // In a row of scores that may be NaN, the masked keys are not known.
    else if (a.mayBeNaN && a.contains(0))
      term.include(product.getZeroTerm(k));
    // A term that may yet be finite takes part in the roundings.
    int64_t roundings = (product.depth + 2) * (alignmentFloor ? 2 : 1);
    sum = sum + term.widen(getSumError(format, roundings, 1));
  }
  return sum;
}

Factor reference::prepareFactor(Operation *op, ArrayRef<Tensor> operands,
                                unsigned side, const MatrixUnit &unit) {
  Format format = Format::of(op->getOperand(side));
  Tensor operand = operands[side];
  // The denormals of bf16 are those of f32, and narrower floats become bf16.
  bool isFlushed = unit.flushesHalves &&
                   getShapedType(op->getOperand(side)).getElementType().isF16();
  double normal = (isFlushed ? format : format.getWorking()).getLeastNormal();
  if (format.isFloat)
    operand = mapElements(operand, [&](const Interval *x) {
      return format.round(*x).flushOrKeep(normal);
    });
  if (operands.size() == 4)
    operand =
        mapElements({operand, operands[2 + side]}, [&](const Interval *x) {
          return format.flushOrKeep(x[0] * x[1]);
        });
  return {operand};
}

/// With `dropsMaskedKeys`, `a` holds probabilities.
static void multiplyBatches(const Tensor &a, const Tensor &b,
                            const Tensor &result, const Summation &summation,
                            bool dropsMaskedKeys) {
  size_t batchRank = a.shape.size() - 2;
  int64_t rows = a.shape[batchRank], depth = a.shape.back();
  int64_t columns = b.shape.back();
  Cursor lhs(ArrayRef(a.shape).drop_back(2), a.strides);
  Cursor rhs(ArrayRef(b.shape).drop_back(2), b.strides);
  Cursor out(ArrayRef(result.shape).drop_back(2), result.strides);
  auto getLhs = [&](int64_t row, int64_t k) {
    return a[lhs.getOffset() + row * a.strides[batchRank] +
             k * a.strides.back()];
  };
  for (int64_t left = result.size(); left > 0;
       left -= rows * columns, lhs.advance(), rhs.advance(), out.advance()) {
    // A kernel can clear the values of a key only if no row attends to it.
    std::vector<Interval> zeroTerms(depth, Interval::nan());
    if (dropsMaskedKeys)
      for (int64_t k = 0; k < depth; ++k)
        zeroTerms[k] = {0, 0, llvm::any_of(llvm::seq(rows), [&](int64_t row) {
                          return !getLhs(row, k).is(0);
                        })};

    auto gatherRow = [&](int64_t row, MutableArrayRef<Interval> elements) {
      for (int64_t k = 0; k < depth; ++k)
        elements[k] = getLhs(row, k);
    };
    auto getRhs = [&](int64_t k, int64_t column) {
      return b[rhs.getOffset() + k * b.strides[batchRank] +
               column * b.strides.back()];
    };
    auto getResult = [&](int64_t row, int64_t column) -> Interval & {
      return result[out.getOffset() + row * result.strides[batchRank] +
                    column * result.strides.back()];
    };
    auto getZeroTerm = [&](int64_t k) { return zeroTerms[k]; };
    Multiplier(
        {rows, depth, columns, gatherRow, getRhs, getResult, getZeroTerm},
        summation)
        .run();
  }
}

/// The offset in an input image of the element that `tap` brings to `pixel` of
/// the result, if it is not padding.
static std::optional<int64_t> getSource(const ConvGeometry &conv, bool backward,
                                        const Tensor &x,
                                        ArrayRef<int64_t> pixel,
                                        ArrayRef<int64_t> tap) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < pixel.size(); ++axis) {
    int64_t shift = tap[axis] * conv.dilations[axis] - conv.padLow[axis];
    int64_t stride = conv.strides[axis];
    if (backward && (pixel[axis] - shift) % stride != 0)
      return std::nullopt;
    int64_t index = backward ? (pixel[axis] - shift) / stride
                             : pixel[axis] * stride + shift;
    if (index < 0 || index >= x.shape[axis + 2])
      return std::nullopt;
    offset += index * x.strides[axis + 2];
  }
  return offset;
}

/// For each group, a row is one pixel of the result and a column one of its
/// channels.
static void convolve(const ConvGeometry &conv, bool backward, const Tensor &x,
                     const Tensor &filter, const Tensor &result,
                     const Summation &summation) {
  Tensor w = filter.toRowMajor();
  ArrayRef<int64_t> window = ArrayRef(w.shape).drop_front(2);
  ArrayRef<int64_t> image = ArrayRef(result.shape).drop_front(2);
  int64_t taps = ShapedType::getNumElements(window);
  int64_t pixels = ShapedType::getNumElements(image);
  int64_t inputs = x.shape[1] / conv.groups;
  int64_t outputs = result.shape[1] / conv.groups;

  for (int64_t group = 0; group < conv.groups; ++group) {
    auto gatherRow = [&](int64_t row, MutableArrayRef<Interval> elements) {
      int64_t base =
          row / pixels * x.strides[0] + group * inputs * x.strides[1];
      Cursor pixel(image, image, row % pixels), tap(window, window);
      for (int64_t t = 0; t < taps; ++t, tap.advance()) {
        std::optional<int64_t> source =
            getSource(conv, backward, x, pixel.getIndex(), tap.getIndex());
        for (int64_t c = 0; c < inputs; ++c)
          elements[c * taps + t] =
              source ? x[base + c * x.strides[1] + *source] : Interval{0, 0};
      }
    };
    auto getRhs = [&](int64_t k, int64_t column) {
      int64_t slice = backward ? (group * inputs + k / taps) * outputs + column
                               : (group * outputs + column) * inputs + k / taps;
      return w[slice * taps + k % taps];
    };
    auto getResult = [&](int64_t row, int64_t column) -> Interval & {
      return result[row / pixels * result.strides[0] +
                    (group * outputs + column) * pixels + row % pixels];
    };
    // A kernel may multiply padding or skip it.
    auto getZeroTerm = [](int64_t) { return Interval{0, 0, true}; };
    Multiplier({x.shape[0] * pixels, inputs * taps, outputs, gatherRow, getRhs,
                getResult, getZeroTerm},
               summation)
        .run();
  }
}

int64_t reference::getDepth(Operation *contraction) {
  MIXRShapedType rhs = getShapedType(contraction->getOperand(1));
  if (isa<DotOp, QuantDotOp>(contraction))
    return rhs.getDimSize(rhs.getRank() - 2);
  if (auto backward = dyn_cast<BackwardsDataConvolutionOp>(contraction))
    return rhs.getNumElements() / backward.getType().getDimSize(1);
  return rhs.getNumElements() / rhs.getDimSize(0);
}

/// A sum that is only ever converted to f32 must not pass through a narrower
/// type, in which attention scores can overflow.
static Format getSumFormat(Value sum) {
  Format format = Format::of(sum);
  bool isWidened = llvm::all_of(sum.getUsers(), [](Operation *user) {
    auto convert = dyn_cast<ConvertOp>(user);
    return convert && convert.getType().getElementType().isF32();
  });
  return format.isFloat && isWidened ? format.getWorking() : format;
}

static Tensor swapLastAxes(Tensor tensor) {
  std::swap(tensor.shape.end()[-1], tensor.shape.end()[-2]);
  std::swap(tensor.strides.end()[-1], tensor.strides.end()[-2]);
  return tensor;
}

Tensor reference::evaluateContraction(Operation *op, const Factor &lhs,
                                      const Factor &rhs,
                                      const Accumulation &accumulation) {
  Tensor a = lhs.elements, b = rhs.elements;
  Summation summation{
      getSumFormat(op->getResult(0)), accumulation.splitError, {}};
  Format factor = Format::of(op->getOperand(0));
  summation.isInParts =
      accumulation.unit.splitsF32 && factor.isFloat && factor.bits == 32;
  if (accumulation.unit.truncatesTerms && factor.isFloat &&
      (factor.bits <= 16 || summation.isInParts))
    summation.alignmentFloor = factor.bits == 16 ? factor.getLeastNormal() : 0;
  Tensor result = Tensor::allocate(getShapedType(op->getResult(0)).getShape());
  llvm::TypeSwitch<Operation *>(op)
      .Case<ConvolutionOp, QuantConvolutionOp, BackwardsDataConvolutionOp>(
          [&](auto conv) {
            convolve(conv.getGeometry(), isa<BackwardsDataConvolutionOp>(op), a,
                     b, result, summation);
          })
      .Default([&](Operation *) {
        size_t missing = a.shape.size() - b.shape.size();
        b.shape.insert(b.shape.begin(), missing, 1);
        b.strides.insert(b.strides.begin(), missing, 0);
        if (rhs.dropsMaskedKeys && !lhs.dropsMaskedKeys)
          multiplyBatches(swapLastAxes(b), swapLastAxes(a),
                          swapLastAxes(result), summation, true);
        else
          multiplyBatches(a, b, result, summation, lhs.dropsMaskedKeys);
      });
  return result;
}
