// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The number formats of the hardware, converted to and from the host's float.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_NUMERICS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_NUMERICS_H

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

// For the loops that take most of the simulator's time.
#if defined(__x86_64__) && defined(__GLIBC__)
#define PUMICE_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define PUMICE_WIDE_VECTORS
#endif

namespace pumice::sim {

inline float asFloat(uint32_t bits) { return std::bit_cast<float>(bits); }
inline uint32_t asBits(float value) { return std::bit_cast<uint32_t>(value); }

/// Reads the low 16 bits. It has no branch, so that loops over it vectorise.
inline float fromHalf(uint32_t half) {
  uint32_t bits = (half & 0x7fff) << 13, exponent = bits & 0x0f800000;
  bits += exponent == 0x0f800000 ? 224u << 23 : 112u << 23;
  uint32_t subnormal = asBits(asFloat(bits + (1u << 23)) - 0x1p-14f);
  return asFloat((exponent ? bits : subnormal) | (half & 0x8000) << 16);
}

/// Rounds to nearest even.
inline uint32_t toHalf(float value) {
  uint32_t sign = asBits(value) >> 16 & 0x8000;
  uint32_t bits = asBits(value) & 0x7fffffff;
  if (bits > 0x7f800000)
    return sign | 0x7e00 | (bits >> 13 & 0x3ff);
  if (bits >= asBits(0x1p16f))
    return sign | 0x7c00;
  // Adding a half leaves the last place at 2^-24, that of a subnormal.
  if (bits < asBits(0x1p-14f))
    return sign | (asBits(asFloat(bits) + 0.5f) - asBits(0.5f));
  return sign | (bits - (112u << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
}

inline uint32_t toHalfTowardZero(float value) {
  uint32_t half = toHalf(value);
  return std::abs(fromHalf(half)) > std::abs(value) ? half - 1 : half;
}

inline float fromBFloat(uint32_t bits) { return asFloat(bits << 16); }

inline uint32_t toBFloat(float value) {
  uint32_t bits = asBits(value);
  return std::isnan(value) ? bits >> 16 | 0x40
                           : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/// Narrows so that a second rounding, to 16 bits, gives what one would have.
inline float roundToOdd(double value) {
  auto nearest = static_cast<float>(value);
  if (nearest == value || !std::isfinite(nearest))
    return nearest;
  return asFloat((asBits(nearest) - (std::abs(nearest) > std::abs(value))) | 1);
}

inline float flushDenormal(float value) {
  return asBits(value) & 0x7f800000 ? value : std::copysign(0.0f, value);
}

/// For the value of an f16.
inline float flushHalfDenormal(float value) {
  return std::abs(value) < 0x1p-14f ? std::copysign(0.0f, value) : value;
}

/// The value of an E8M0 scale.
inline double fromScale(uint32_t byte) {
  return byte == 0xff
             ? NAN
             : std::bit_cast<double>(uint64_t(byte + 1023 - 127) << 52);
}

/// The smaller, with -0 below +0. A NaN loses to a number.
template <typename T>
T minNumber(T a, T b) {
  if (std::isnan(a))
    return std::isnan(b) ? a + b : b;
  return b < a || (b == a && std::signbit(b)) ? b : a;
}
template <typename T>
T maxNumber(T a, T b) {
  if (std::isnan(a))
    return std::isnan(b) ? a + b : b;
  return b > a || (b == a && std::signbit(a)) ? b : a;
}
/// Likewise, but a NaN wins.
template <typename T>
T minimum(T a, T b) {
  return std::isunordered(a, b) ? a + b : minNumber(a, b);
}
template <typename T>
T maximum(T a, T b) {
  return std::isunordered(a, b) ? a + b : maxNumber(a, b);
}

/// Truncates and saturates; a NaN gives 0.
template <typename Int>
Int toInteger(double value) {
  using Limits = std::numeric_limits<Int>;
  if (std::isnan(value))
    return 0;
  return value <= Limits::min()   ? Limits::min()
         : value >= Limits::max() ? Limits::max()
                                  : static_cast<Int>(value);
}

/// One bit for how `a` compares with `b`, so that a predicate is a set of them.
enum Relation : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
template <typename T>
uint32_t relate(T a, T b) {
  return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
}

/// A float of 8 bits or fewer.
class MiniFloat {
public:
  enum class Specials : uint8_t {
    Ieee,
    /// No infinity; all ones is NaN.
    OnlyNan,
    /// No infinity; the code of -0 is NaN.
    NanForMinusZero,
    None,
  };

  MiniFloat(unsigned exponentBits, unsigned fractionBits, int bias,
            Specials specials);

  /// e4m3 and e5m2, in the OCP or the FNUZ flavour.
  static const MiniFloat &getFp8(bool fnuz);
  static const MiniFloat &getBf8(bool fnuz);
  static const MiniFloat &getFp6();
  static const MiniFloat &getBf6();
  static const MiniFloat &getFp4();

  unsigned getBits() const { return bits; }
  float decode(uint32_t code) const { return values[code]; }
  /// Rounds to nearest even. Overflow gives infinity or NaN if there is one.
  uint32_t encode(float value) const;

private:
  unsigned bits, fractionBits;
  int bias;
  Specials specials;
  uint32_t largest;
  float values[256] = {};
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_NUMERICS_H
