// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Numerics.h"

#include <algorithm>

using namespace pumice::sim;

MiniFloat::MiniFloat(unsigned exponentBits, unsigned fractionBits, int bias,
                     Specials specials)
    : bits(1 + exponentBits + fractionBits), fractionBits(fractionBits),
      bias(bias), specials(specials) {
  uint32_t sign = 1u << (bits - 1), one = 1u << fractionBits;
  largest = sign - 1 -
            (specials == Specials::Ieee ? one : specials == Specials::OnlyNan);
  for (uint32_t code = 0; code < sign; ++code) {
    int exponent = static_cast<int>(code >> fractionBits);
    auto fraction = static_cast<float>(code % one + (exponent ? one : 0));
    values[code] = std::ldexp(fraction, std::max(exponent, 1) - bias -
                                            static_cast<int>(fractionBits));
    if (code > largest)
      values[code] = code % one ? NAN : INFINITY;
    values[sign | code] = -values[code];
  }
  if (specials == Specials::NanForMinusZero)
    values[sign] = NAN;
}

uint32_t MiniFloat::encode(float value) const {
  uint32_t signBit = 1u << (bits - 1), sign = std::signbit(value) ? signBit : 0;
  float magnitude = std::abs(value);
  uint32_t code = largest + 1;
  if (std::isfinite(value)) {
    int exponent = std::max(std::ilogb(magnitude), 1 - bias);
    float units =
        std::ldexp(magnitude, static_cast<int>(fractionBits) - exponent);
    code = ((exponent + bias - 1) << fractionBits) +
           static_cast<uint32_t>(std::nearbyint(units));
  }
  switch (specials) {
  case Specials::NanForMinusZero:
    return code > largest ? signBit : code ? sign | code : 0;
  case Specials::None:
    return sign | std::min(code, largest);
  default:
    return sign |
           (std::isnan(value) ? signBit - 1 : std::min(code, largest + 1));
  }
}

const MiniFloat &MiniFloat::getFp8(bool fnuz) {
  static const MiniFloat formats[] = {{4, 3, 7, Specials::OnlyNan},
                                      {4, 3, 8, Specials::NanForMinusZero}};
  return formats[fnuz];
}
const MiniFloat &MiniFloat::getBf8(bool fnuz) {
  static const MiniFloat formats[] = {{5, 2, 15, Specials::Ieee},
                                      {5, 2, 16, Specials::NanForMinusZero}};
  return formats[fnuz];
}
const MiniFloat &MiniFloat::getFp6() {
  static const MiniFloat format(2, 3, 1, Specials::None);
  return format;
}
const MiniFloat &MiniFloat::getBf6() {
  static const MiniFloat format(3, 2, 3, Specials::None);
  return format;
}
const MiniFloat &MiniFloat::getFp4() {
  static const MiniFloat format(2, 1, 1, Specials::None);
  return format;
}
