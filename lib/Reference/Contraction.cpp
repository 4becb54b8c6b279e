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
// representable, and seeded inputs arrange that for deep sums.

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

/// What is known of a row or a column as a whole.
struct Line {
  /// A power of two that divides every element; 0 if one is uncertain.
  double quantum = kInfinity;
  int64_t nonZeros = 0;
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
  Multiplier(const Product &product, const Format &format, double splitError);
  void run() const;

private:
  void runRows(int64_t first, int64_t count) const;
  void accumulate(const Interval &element, int64_t k, Sums &sums) const;
  Interval getBounds(const Sums &sums, const Line &row, int64_t column) const;
  Interval getNonFiniteTerms(ArrayRef<Interval> row, int64_t column) const;

  const Product &product;
  const Format &format;
  double splitError;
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

Multiplier::Multiplier(const Product &product, const Format &format,
                       double splitError)
    : product(product), format(format), splitError(splitError),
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
  double quantum = row.quantum * columns[column].quantum;
  if (!(quantum >= 0x1p-126 && largest < quantum * 0x1p24)) {
    int64_t roundings = std::min(row.nonZeros, columns[column].nonZeros) + 2;
    spread += getSumError(format, roundings, largest) +
              static_cast<double>(2 * roundings) * 0x1p-126;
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
    // A term that may yet be finite takes part in the roundings.
    sum = sum + term.widen(getSumError(format, product.depth + 2, 1));
  }
  return sum;
}

/// An operand as the matrix unit reads it.
static Tensor prepareOperand(Value value, Tensor operand, const Tensor *scale) {
  Format format = Format::of(value);
  if (format.isFloat && !operand.areProbabilities)
    operand = mapElements(operand, [&](const Interval *x) {
      return format.flushOrKeep(format.round(*x));
    });
  if (scale)
    operand = mapElements({operand, *scale},
                          [](const Interval *x) { return x[0] * x[1]; });
  return operand;
}

static void multiplyBatches(const Tensor &a, const Tensor &b,
                            const Tensor &result, const Format &format,
                            double splitError) {
  size_t batchRank = a.shape.size() - 2;
  int64_t rows = a.shape[batchRank], depth = a.shape.back();
  int64_t columns = b.shape.back();
  Cursor lhs(ArrayRef(a.shape).drop_back(2), a.strides);
  Cursor rhs(ArrayRef(b.shape).drop_back(2), b.strides);
  auto getLhs = [&](int64_t row, int64_t k) {
    return a[lhs.getOffset() + row * a.strides[batchRank] +
             k * a.strides.back()];
  };
  for (int64_t first = 0, end = result.size(); first < end;
       first += rows * columns, lhs.advance(), rhs.advance()) {
    // A kernel can clear the values of a key only if no row attends to it.
    std::vector<Interval> zeroTerms(depth, Interval::nan());
    if (a.areProbabilities)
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
      return result[first + row * columns + column];
    };
    auto getZeroTerm = [&](int64_t k) { return zeroTerms[k]; };
    Multiplier(
        {rows, depth, columns, gatherRow, getRhs, getResult, getZeroTerm},
        format, splitError)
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
                     const Format &format, double splitError) {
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
               format, splitError)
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

Tensor reference::evaluateContraction(Operation *op, ArrayRef<Tensor> operands,
                                      double splitError) {
  bool isScaled = operands.size() == 4;
  Tensor a = prepareOperand(op->getOperand(0), operands[0],
                            isScaled ? &operands[2] : nullptr);
  Tensor b = prepareOperand(op->getOperand(1), operands[1],
                            isScaled ? &operands[3] : nullptr);
  Format format = getSumFormat(op->getResult(0));
  Tensor result = Tensor::allocate(getShapedType(op->getResult(0)).getShape());
  llvm::TypeSwitch<Operation *>(op)
      .Case<ConvolutionOp, QuantConvolutionOp, BackwardsDataConvolutionOp>(
          [&](auto conv) {
            convolve(conv.getGeometry(), isa<BackwardsDataConvolutionOp>(op), a,
                     b, result, format, splitError);
          })
      .Default([&](Operation *) {
        multiplyBatches(a, b, result, format, splitError);
      });
  return result;
}
