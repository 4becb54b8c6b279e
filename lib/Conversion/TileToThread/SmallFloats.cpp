// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SmallFloats.h"

using namespace pumice;
using namespace pumice::thread;
using LLVM::ICmpPredicate;

static constexpr int kF32Fraction = 23, kF32Bias = 127;
static constexpr int64_t kF32Infinity = 0x7f800000, kF32NaN = 0x7fc00000;

namespace {
struct Format {
  int bits, fraction, bias;
  /// The code of the greatest finite value.
  int64_t largest;
  bool hasInfinity, hasNegativeZero;

  explicit Format(FloatType type) {
    const llvm::fltSemantics &semantics = type.getFloatSemantics();
    bits = static_cast<int>(type.getWidth());
    fraction = static_cast<int>(APFloat::semanticsPrecision(semantics)) - 1;
    bias = 1 - APFloat::semanticsMinExponent(semantics);
    largest = APFloat::getLargest(semantics).bitcastToAPInt().getSExtValue();
    hasInfinity = APFloat::semanticsHasInf(semantics);
    hasNegativeZero = !isa<Float8E4M3FNUZType, Float8E5M2FNUZType>(type);
  }
  int64_t getSignBit() const { return int64_t(1) << (bits - 1); }
};
} // namespace

Value thread::widenSmallFloat(ThreadBuilder &b, Value code, FloatType type) {
  Type f32 = b.getF32Type(), i32 = b.getI32Type();
  auto is = [&](Value value, int64_t number) {
    return b.compare(ICmpPredicate::eq, value, number);
  };
  if (isa<Float8E8M0FNUType>(type))
    return b.bitcast(
        b.select(is(code, 0xff), b.i32(kF32NaN),
                 b.select(is(code, 0), b.i32(1 << (kF32Fraction - 1)),
                          b.shift(code, kF32Fraction))),
        f32);

  // Moved into place, the fields make an f32 that is too small by a fixed power
  // of two, denormals included.
  Format format(type);
  Value magnitude = b.mask(code, format.getSignBit() - 1);
  Value result = b.bitcast(
      b.binary<LLVM::FMulOp>(
          b.bitcast(b.shift(magnitude, kF32Fraction - format.fraction), f32),
          b.f32(std::ldexp(1.0, kF32Bias - format.bias))),
      i32);
  if (format.largest < format.getSignBit() - 1)
    result = b.select(b.compare(ICmpPredicate::ugt, magnitude, format.largest),
                      b.i32(kF32NaN), result);
  if (format.hasInfinity)
    result = b.select(is(magnitude, format.largest + 1), b.i32(kF32Infinity),
                      result);
  if (!format.hasNegativeZero)
    result = b.select(is(code, format.getSignBit()), b.i32(kF32NaN), result);
  Value sign = b.shift(b.mask(code, format.getSignBit()), 32 - format.bits);
  return b.bitcast(b.binary<LLVM::OrOp>(result, sign), f32);
}

Value thread::narrowToFloat8(ThreadBuilder &b, Value value, FloatType type) {
  Format format(type);
  Type f32 = b.getF32Type(), i32 = b.getI32Type();
  Value bits = b.bitcast(value, i32), magnitude = b.mask(bits, 0x7fffffff);
  int dropped = kF32Fraction - format.fraction;
  int64_t rebias = int64_t(kF32Bias - format.bias) << kF32Fraction;
  Value isOdd = b.mask(b.shift(magnitude, -dropped), 1);
  Value normal =
      b.shift(b.add(b.add(magnitude, isOdd), (1 << (dropped - 1)) - 1 - rebias),
              -dropped);

  // Adding a number whose last place is the least denormal does the rounding.
  int64_t leastNormal = rebias + (1 << kF32Fraction);
  int64_t rounder = leastNormal + (int64_t(dropped) << kF32Fraction);
  Value denormal =
      b.add(b.bitcast(b.binary<LLVM::FAddOp>(b.bitcast(magnitude, f32),
                                             b.bitcast(b.i32(rounder), f32)),
                      i32),
            -rounder);
  Value code = b.select(b.compare(ICmpPredicate::ult, magnitude, leastNormal),
                        denormal, normal);
  code = b.intrinsic("umin", i32, {code, b.i32(format.largest + 1)});
  if (format.hasInfinity)
    code = b.select(b.compare(ICmpPredicate::ugt, magnitude, kF32Infinity),
                    b.i32(0x7f), code);
  Value withSign = b.binary<LLVM::OrOp>(code, b.mask(b.shift(bits, -24), 0x80));
  return format.hasNegativeZero
             ? withSign
             : b.select(b.compare(ICmpPredicate::eq, code, 0), code, withSign);
}
