// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The steps have no branches, so that the loop over a tile's row vectorises.

#include "Isa/TruncatingDot.h"

#include "Numerics.h"

#include "llvm/Support/Compiler.h"

#include <algorithm>

using namespace pumice::sim;

/// The exponent of a zero, which no sum of two others comes near.
static constexpr int32_t kZeroExponent = -1000;
static constexpr int32_t kLeastHalfExponent = -14;
static constexpr uint32_t kSignBit = 0x80000000, kInfinity = 0x7f800000;

namespace {
/// `units` times 2 to the `scale`. `sign` is 0, or all ones for minus.
struct Term {
  int32_t units, scale, sign;

  LLVM_ATTRIBUTE_ALWAYS_INLINE Term operator*(Term other) const {
    return {units * other.units, scale + other.scale, sign ^ other.sign};
  }
};

/// The factors of one k, with each field in an array of its own.
struct TermRow {
  std::array<int32_t, 16> units, scales, signs;

  LLVM_ATTRIBUTE_ALWAYS_INLINE Term operator[](unsigned i) const {
    return {units[i], scales[i], signs[i]};
  }
};
} // namespace

/// Has `places` bits after the point. A denormal f32, and so bf16, is zero. A
/// value below 2 to the `least` is aligned as if it had that exponent.
LLVM_ATTRIBUTE_ALWAYS_INLINE
static Term split(float value, int32_t places, int32_t least) {
  uint32_t bits = asBits(value);
  auto field = static_cast<int32_t>(bits >> 23 & 0xff);
  int32_t exponent = std::max(field - 127, least);
  uint32_t significand = field ? bits << 8 | kSignBit : 0;
  int32_t shift = std::min(31 - places + exponent - (field - 127), 31);
  return {int32_t(significand >> shift),
          (field ? exponent : kZeroExponent) - places, int32_t(bits) >> 31};
}

LLVM_ATTRIBUTE_ALWAYS_INLINE
static Term splitFactor(float value, DotType type) {
  return split(value, 12,
               type == DotType::F16 ? kLeastHalfExponent : kZeroExponent);
}

/// The result's `units` may be negative.
LLVM_ATTRIBUTE_ALWAYS_INLINE
static Term add(Term c, Term first, Term second) {
  int32_t scale = std::max(c.scale, std::max(first.scale, second.scale));
  auto align = [&](Term term) {
    return (term.units >> std::min(scale - term.scale, 31)) ^ term.sign ^
           c.sign;
  };
  return {align(c) + align(first) + align(second), scale, c.sign};
}

LLVM_ATTRIBUTE_ALWAYS_INLINE
static float addInF32(float c, Term first, Term second) {
  Term sum = add(split(c, 26, kZeroExponent), first, second);
  uint32_t rounded = asBits(float(sum.units)) ^ (sum.sign & kSignBit);
  int32_t field = int32_t(rounded >> 23 & 0xff) + sum.scale;
  uint32_t bits = field >= 0xff ? (rounded & kSignBit) | kInfinity
                                : rounded + (uint32_t(sum.scale) << 23);
  bits = sum.units == 0 || field <= 0 ? 0 : bits;
  return asFloat((asBits(c) & kInfinity) == kInfinity ? asBits(c) : bits);
}

static float addIn16Bits(DotType type, float c, Term first, Term second) {
  if (type == DotType::BF16 || !std::isfinite(c))
    return asFloat(asBits(addInF32(c, first, second)) & 0xffff0000);
  Term addend = split(c, 26, kLeastHalfExponent);
  addend.scale = std::max(addend.scale, kLeastHalfExponent - 26);
  Term sum = add(addend, first, second);
  float rounded = fromHalf(toHalf(
      roundToOdd(std::ldexp(sum.sign ? -sum.units : sum.units, sum.scale))));
  return rounded == 0 ? 0 : rounded;
}

float pumice::sim::addTruncatingDot(DotType factors, float a0, float a1,
                                    float b0, float b1, float c) {
  if (!std::isfinite(double(a0) + a1 + b0 + b1))
    return float(double(flushDenormal(a0)) * flushDenormal(b0) +
                 double(flushDenormal(a1)) * flushDenormal(b1) + c);
  return addInF32(c, splitFactor(a0, factors) * splitFactor(b0, factors),
                  splitFactor(a1, factors) * splitFactor(b1, factors));
}

/// Returns a bit for each row or column that holds an infinity or a NaN.
LLVM_ATTRIBUTE_ALWAYS_INLINE
static unsigned splitTile(const DotTile &tile, DotType type,
                          std::array<TermRow, 16> &terms) {
  unsigned notFinite = 0;
  for (unsigned k = 0; k < 16; ++k)
    for (unsigned i = 0; i < 16; ++i) {
      Term term = splitFactor(tile[k][i], type);
      terms[k].units[i] = term.units;
      terms[k].scales[i] = term.scale;
      terms[k].signs[i] = term.sign;
      notFinite |= unsigned((asBits(tile[k][i]) & kInfinity) == kInfinity) << i;
    }
  return notFinite;
}

/// Returns the result of splitTile for the rows, and above it for the columns.
PUMICE_WIDE_VECTORS
static unsigned addFinite(DotType factors, DotType result, const DotTile &a,
                          const DotTile &b, DotTile &__restrict sums) {
  std::array<TermRow, 16> x, y;
  unsigned notFinite = splitTile(a, factors, x) | splitTile(b, factors, y)
                                                      << 16;
  for (unsigned k = 0; k < 16; k += 2)
    for (unsigned row = 0; row < 16; ++row) {
      Term x0 = x[k][row], x1 = x[k + 1][row];
      if (result == DotType::F32) {
#pragma clang loop unroll(disable)
        for (unsigned i = 0; i < 16; ++i)
          sums[row][i] = addInF32(sums[row][i], x0 * y[k][i], x1 * y[k + 1][i]);
      } else {
        for (unsigned i = 0; i < 16; ++i)
          sums[row][i] =
              addIn16Bits(result, sums[row][i], x0 * y[k][i], x1 * y[k + 1][i]);
      }
    }
  return notFinite;
}

void pumice::sim::addTruncatingProduct(DotType factors, DotType result,
                                       const DotTile &a, const DotTile &b,
                                       DotTile &sums) {
  DotTile addends = sums;
  unsigned notFinite = addFinite(factors, result, a, b, sums);
  if (!notFinite)
    return;
  // Infinities and NaNs follow IEEE 754, and leave nothing to round.
  for (unsigned row = 0; row < 16; ++row)
    for (unsigned column = 0; column < 16; ++column) {
      if (!((notFinite >> row | notFinite >> (16 + column)) & 1))
        continue;
      double sum = addends[row][column];
      for (unsigned k = 0; k < 16; ++k)
        sum += double(flushDenormal(a[k][row])) * flushDenormal(b[k][column]);
      sums[row][column] = static_cast<float>(sum);
    }
}
