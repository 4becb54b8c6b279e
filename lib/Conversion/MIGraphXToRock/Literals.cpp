// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Literals.h"

using namespace pumice;
using namespace pumice::migraphx;

IndexExpr RampLiteral::evaluate(ArrayRef<IndexExpr> coordinates) const {
  IndexExpr value = first;
  for (auto [coordinate, step] : zip(coordinates, steps))
    value = value + coordinate * step;
  return value;
}

static std::vector<double> getNumbers(DenseElementsAttr elements) {
  std::vector<double> numbers;
  numbers.reserve(elements.size());
  if (isa<FloatType>(elements.getElementType())) {
    for (const APFloat &value : elements.getValues<APFloat>())
      numbers.push_back(value.convertToDouble());
    return numbers;
  }
  bool isSigned = !elements.getElementType().isUnsignedInteger();
  for (const APInt &value : elements.getValues<APInt>())
    numbers.push_back(value.roundToDouble(isSigned));
  return numbers;
}

/// Doubles hold these exactly, and so do i32 and f32.
static bool isSmallWhole(double number) {
  return std::abs(number) < (1 << 24) && number == std::trunc(number) &&
         !(number == 0 && std::signbit(number));
}

static std::optional<RampLiteral> matchRamp(ArrayRef<double> numbers,
                                            ArrayRef<int64_t> lengths) {
  if (!all_of(numbers, isSmallWhole))
    return std::nullopt;
  RampLiteral ramp{static_cast<int64_t>(numbers[0]), {}};
  size_t stride = numbers.size();
  for (int64_t length : lengths) {
    stride /= length;
    double step = length > 1 ? numbers[stride] - numbers[0] : 0;
    for (size_t i = stride; i < stride * length; ++i)
      if (numbers[i] != numbers[i - stride] + step)
        return std::nullopt;
    ramp.steps.push_back(static_cast<int64_t>(step));
  }
  return ramp;
}

static std::optional<BandLiteral> matchBand(DenseElementsAttr elements,
                                            ArrayRef<double> numbers,
                                            ArrayRef<int64_t> lengths) {
  SmallVector<unsigned> axes;
  for (auto [axis, length] : enumerate(lengths))
    if (length > 1)
      axes.push_back(axis);
  if (axes.size() < 2 || elements.getElementType().isInteger(64))
    return std::nullopt;
  unsigned column = axes.pop_back_val(), row = axes.back();
  int64_t rows = lengths[row], columns = lengths[column];

  // Each diagonal starts in the first row or the first column.
  auto getStart = [&](int64_t diagonal) {
    return diagonal < 0 ? -diagonal * columns : diagonal;
  };
  auto same = [&](int64_t a, int64_t b) {
    return llvm::bit_cast<uint64_t>(numbers[a]) ==
           llvm::bit_cast<uint64_t>(numbers[b]);
  };
  int64_t outside = getStart(1 - rows);
  IndexRange band{1 - rows, 0};
  while (band.lo < columns && same(getStart(band.lo), outside))
    ++band.lo;
  if (band.lo == columns)
    return std::nullopt;
  int64_t inside = getStart(band.lo);
  for (band.hi = band.lo;
       band.hi + 1 < columns && same(getStart(band.hi + 1), inside);)
    ++band.hi;

  for (int64_t i = 0, size = elements.size(); i < size; ++i) {
    int64_t diagonal = i % columns - i / columns % rows;
    if (!same(i, band.lo <= diagonal && diagonal <= band.hi ? inside : outside))
      return std::nullopt;
  }
  auto values = elements.getValues<Attribute>();
  return BandLiteral{row, column, band, cast<TypedAttr>(values[inside]),
                     cast<TypedAttr>(values[outside])};
}

LiteralForm migraphx::classifyLiteral(LiteralOp literal) {
  DenseElementsAttr elements = literal.getElements();
  if (elements.isSplat())
    return SplatLiteral{cast<TypedAttr>(elements.getSplatValue<Attribute>())};
  std::vector<double> numbers = getNumbers(elements);
  ArrayRef<int64_t> shape = elements.getType().getShape();
  if (auto band = matchBand(elements, numbers, shape))
    return *band;
  if (auto ramp = matchRamp(numbers, shape))
    return *ramp;
  return StoredLiteral{};
}
