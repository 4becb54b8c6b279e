// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Verify/Reference/Format.h"

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace pumice::reference;
using llvm::APFloat;

static Format getFloatFormat(const llvm::fltSemantics &semantics) {
  Format format;
  format.isFloat = true;
  format.bits = APFloat::semanticsSizeInBits(semantics);
  format.highest = APFloat::getLargest(semantics).convertToDouble();
  format.lowest = -format.highest;
  format.precision = static_cast<int>(APFloat::semanticsPrecision(semantics));
  format.minExponent = APFloat::semanticsMinExponent(semantics);
  format.hasInfinity = APFloat::semanticsHasInf(semantics);
  format.hasNaN = APFloat::semanticsHasNaN(semantics);
  return format;
}

Format Format::get(Type elementType) {
  if (auto type = dyn_cast<FloatType>(elementType))
    return getFloatFormat(type.getFloatSemantics());
  Format format;
  format.bits = elementType.getIntOrFloatBitWidth();
  double count = std::ldexp(1.0, static_cast<int>(format.bits));
  format.lowest = elementType.isUnsignedInteger() ? 0 : -count / 2;
  format.highest = format.lowest + count - 1;
  return format;
}

Format Format::of(Value value) {
  return get(migraphx::getShapedType(value).getElementType());
}

const Format &Format::getWorking() const {
  static const Format single = getFloatFormat(APFloat::IEEEsingle());
  return isFloat && bits == 64 ? *this : single;
}

bool Format::holds(const Format &other) const {
  return isFloat && other.isFloat && precision >= other.precision &&
         highest >= other.highest && minExponent <= other.minExponent;
}

/// 2^exponent, for the exponent of a normal double.
static double getPowerOfTwo(int exponent) {
  return llvm::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

double Format::nearest(double value) const {
  if (bits == 64 || !(std::abs(value) < 2 * highest))
    return value;
  // Adding a number whose ulp is this format's makes the host do the rounding.
  int exponent =
      static_cast<int>(llvm::bit_cast<uint64_t>(value) >> 52 & 0x7ff) - 1023;
  double shifter =
      1.5 * getPowerOfTwo(std::max(exponent, minExponent) - precision + 53);
  return (value + shifter) - shifter;
}

Interval Format::round(const Interval &value) const {
  if (!isFloat) {
    Interval result = value.mayBeNaN ? Interval::point(0) : Interval();
    if (value.hasNumbers())
      for (double end : {value.lo, value.hi})
        result.include(std::clamp(std::trunc(end), lowest, highest));
    return result;
  }
  if (value.mayBeNaN && !hasNaN)
    return {lowest, highest};
  if (!value.hasNumbers())
    return value;
  Interval ends = {nearest(value.lo), nearest(value.hi), value.mayBeNaN};
  if (ends.lo >= lowest && ends.hi <= highest)
    return ends;

  Interval result;
  result.mayBeNaN = value.mayBeNaN;
  for (double end : {ends.lo, ends.hi}) {
    if (!hasInfinity || !std::isinf(end))
      result.include(std::clamp(end, lowest, highest));
    if (std::abs(end) <= highest)
      continue;
    if (hasInfinity)
      result.include(std::copysign(kInfinity, end));
    else
      result.mayBeNaN |= hasNaN;
  }
  return result;
}

Interval Format::roundOrKeep(Interval value) const {
  value.include(round(value));
  return value;
}

Interval Format::finish(const Interval &exact) const {
  if (!isFloat) {
    if (!exact.mayBeNaN && exact.lo >= lowest && exact.hi <= highest)
      return exact;
    if (exact.isPoint() && exact.getMagnitude() < 0x1p53)
      return Interval::point(wrap(static_cast<int64_t>(exact.lo)));
    return {lowest, highest};
  }
  // In f64 the reference's own rounding is as large as the kernel's.
  if (bits == 64)
    return exact.widen(0x1p-52);
  Interval result = getWorking().roundOrKeep(exact);
  return bits == 32 ? result : roundOrKeep(result);
}

Interval Format::approximate(const Interval &exact, double ulps) const {
  double ulp = 2 * getPowerOfTwo(-getWorking().precision);
  return finish(flushOrKeep(exact.widen(ulps * ulp)));
}

Interval Format::flushOrKeep(Interval value) const {
  return value.flushOrKeep(getPowerOfTwo(getWorking().minExponent));
}

double Format::wrap(uint64_t pattern) const {
  if (lowest < 0)
    return static_cast<double>(llvm::SignExtend64(pattern, bits));
  return static_cast<double>(pattern & llvm::maxUIntN(bits));
}
