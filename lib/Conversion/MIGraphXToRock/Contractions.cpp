// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Contractions.h"

#include <numeric>

using namespace pumice;
using namespace pumice::migraphx;

static std::array<Factor, 2> getDotFactors(Operation *dot,
                                           ArrayRef<IndexExpr> coordinates,
                                           NewDimension newDimension,
                                           const Sizes &sizes) {
  std::array<Factor, 2> factors;
  for (auto [side, factor] : enumerate(factors)) {
    factor.element.value = dot->getOperand(side);
    Lengths lengths = sizes.getLengths(factor.element.value);
    for (auto [coordinate, length] :
         zip(coordinates.take_back(lengths.size()), lengths))
      factor.element.coordinates.push_back(length != 1 ? coordinate : 0);
  }
  IndexExpr k = newDimension(sizes.getLengths(dot->getOperand(0)).back());
  factors[0].element.coordinates.back() = k;
  factors[1].element.coordinates.end()[-2] = k;
  if (auto quantized = dyn_cast<QuantDotOp>(dot)) {
    factors[0].scale = quantized.getLhsScale();
    factors[1].scale = quantized.getRhsScale();
  }
  return factors;
}

static std::array<Factor, 2>
getConvolutionFactors(Operation *conv, const ConvGeometry &geometry,
                      ArrayRef<IndexExpr> coordinates,
                      NewDimension newDimension, const Sizes &sizes) {
  Lengths imageShape = sizes.getLengths(conv->getOperand(0));
  ArrayRef<int64_t> filterShape = getShapedType(conv->getOperand(1)).getShape();
  IndexExpr group =
      geometry.groups == 1
          ? 0
          : coordinates[1].floorDiv(filterShape[0] / geometry.groups);
  IndexExpr channel = newDimension(filterShape[1]);
  Factor image{
      {conv->getOperand(0), {coordinates[0], group * filterShape[1] + channel}},
      {},
      {}};
  Factor filter{{conv->getOperand(1), {coordinates[1], channel}}, {}, {}};
  for (auto [axis, output, padding] :
       enumerate(coordinates.drop_front(2), sizes.getPadding(conv, geometry))) {
    IndexExpr tap = newDimension(filterShape[2 + axis]);
    IndexExpr input = output * geometry.strides[axis] +
                      tap * geometry.dilations[axis] - padding[0];
    // The ranges of dynamic lengths may not show that no window sticks out.
    image.validity =
        image.validity & (padding[1] != 0 || imageShape[2 + axis].isStatic()
                              ? Validity::within(input, imageShape[2 + axis])
                              : Bound::notNegative(input));
    image.element.coordinates.push_back(input);
    filter.element.coordinates.push_back(tap);
  }
  return {image, filter};
}

/// The x below `modulus` with `value * x % modulus == 1 % modulus`.
static int64_t getModularInverse(int64_t value, int64_t modulus) {
  int64_t x = 0, nextX = 1;
  for (int64_t r = modulus, nextR = value % modulus; nextR;) {
    int64_t quotient = r / nextR;
    x = std::exchange(nextX, x - quotient * nextX);
    r = std::exchange(nextR, r - quotient * nextR);
  }
  return llvm::mod(x, modulus);
}

// Tap j reaches output o from input (o + low - j * dilation) / stride, if that
// division is exact. Such taps are evenly spaced, and the first depends only on
// o % stride. Summing over just them multiplies no zeros.
static std::array<Factor, 2> getBackwardFactors(BackwardsDataConvolutionOp conv,
                                                ArrayRef<IndexExpr> coordinates,
                                                NewDimension newDimension,
                                                const Sizes &sizes) {
  ConvGeometry geometry = conv.getGeometry();
  Lengths imageShape = sizes.getLengths(conv.getInput());
  ArrayRef<int64_t> filterShape = getShapedType(conv.getFilter()).getShape();
  int64_t channels = filterShape[0] / geometry.groups;
  Coordinates grouped =
      delinearize(coordinates[1], {geometry.groups, filterShape[1]});
  IndexExpr channel = grouped[0] * channels + newDimension(channels);
  Factor image{{conv.getInput(), {coordinates[0], channel}}, {}, {}};
  Factor filter{{conv.getFilter(), {channel, grouped[1]}}, {}, {}};
  for (auto [axis, output] : enumerate(coordinates.drop_front(2))) {
    int64_t stride = geometry.strides[axis], taps = filterShape[2 + axis];
    int64_t dilation = geometry.dilations[axis];
    int64_t common = std::gcd(stride, dilation), spacing = stride / common;
    IndexExpr padded = output + geometry.padLow[axis];
    IndexExpr phase = padded.mod(stride);
    IndexExpr firstTap =
        (phase.floorDiv(common) * getModularInverse(dilation / common, spacing))
            .mod(spacing);
    IndexExpr step = newDimension(llvm::divideCeilSigned(taps, spacing));
    IndexExpr tap = firstTap + step * spacing;
    IndexExpr input = (padded - firstTap * dilation).floorDiv(stride) -
                      step * (dilation / common);
    filter.validity.add({phase.mod(common), 0, 0});
    filter.validity.add(Bound::within(tap, taps));
    image.validity =
        image.validity & Validity::within(input, imageShape[2 + axis]);
    image.element.coordinates.push_back(input);
    filter.element.coordinates.push_back(tap);
  }
  // A missing tap must not multiply an infinity in the image.
  image.validity = image.validity & filter.validity;
  return {image, filter};
}

std::array<Factor, 2> migraphx::getFactors(Operation *op,
                                           ArrayRef<IndexExpr> coordinates,
                                           NewDimension newDimension,
                                           const Sizes &sizes) {
  if (auto conv = dyn_cast<BackwardsDataConvolutionOp>(op))
    return getBackwardFactors(conv, coordinates, newDimension, sizes);
  if (auto conv = dyn_cast<ConvolutionOp>(op))
    return getConvolutionFactors(op, conv.getGeometry(), coordinates,
                                 newDimension, sizes);
  if (auto conv = dyn_cast<QuantConvolutionOp>(op))
    return getConvolutionFactors(op, conv.getGeometry(), coordinates,
                                 newDimension, sizes);
  return getDotFactors(op, coordinates, newDimension, sizes);
}

SmallVector<int64_t> migraphx::getPeriods(Operation *op) {
  SmallVector<int64_t> periods(getShapedType(op->getResult(0)).getRank(), 1);
  if (auto conv = dyn_cast<BackwardsDataConvolutionOp>(op))
    copy(conv.getGeometry().strides, periods.begin() + 2);
  return periods;
}
