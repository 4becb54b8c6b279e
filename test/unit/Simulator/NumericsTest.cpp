// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Numerics.h"

#include "llvm/ADT/APFloat.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace pumice::sim;

static float decode(const fltSemantics &semantics, uint32_t code) {
  return APFloat(semantics, APInt(APFloat::getSizeInBits(semantics), code))
      .convertToFloat();
}

static uint32_t encode(const fltSemantics &semantics, float value) {
  APFloat number(value);
  bool inexact = false;
  number.convert(semantics, APFloat::rmNearestTiesToEven, &inexact);
  return number.bitcastToAPInt().getZExtValue();
}

/// Compares with APFloat on every code, and around every tie between two.
template <typename Decode, typename Encode>
static void checkFormat(const fltSemantics &semantics, Decode toFloat,
                        Encode fromFloat) {
  auto expectSame = [](float got, float wanted) {
    if (std::isnan(wanted))
      EXPECT_TRUE(std::isnan(got));
    else
      EXPECT_EQ(asBits(got), asBits(wanted)) << got << " and " << wanted;
  };
  for (uint32_t code = 1; code < 1u << APFloat::getSizeInBits(semantics);
       ++code) {
    float value = decode(semantics, code);
    expectSame(toFloat(code), value);
    float half = (value - decode(semantics, code - 1)) / 2;
    if (!std::isfinite(half))
      continue;
    for (float tie : {value, value - half, value + half})
      for (float near :
           {tie, std::nextafter(tie, 0.0f), std::nextafter(tie, 2 * tie)})
        expectSame(toFloat(fromFloat(near)),
                   decode(semantics, encode(semantics, near)));
  }
}

static void checkFormat(const fltSemantics &semantics,
                        const MiniFloat &format) {
  checkFormat(
      semantics, [&](uint32_t code) { return format.decode(code); },
      [&](float value) { return format.encode(value); });
}

TEST(Numerics, SixteenBitFloats) {
  checkFormat(APFloat::IEEEhalf(), fromHalf, toHalf);
  checkFormat(APFloat::BFloat(), fromBFloat, toBFloat);
}

TEST(Numerics, EightBitFloats) {
  checkFormat(APFloat::Float8E4M3FN(), MiniFloat::getFp8(false));
  checkFormat(APFloat::Float8E4M3FNUZ(), MiniFloat::getFp8(true));
  checkFormat(APFloat::Float8E5M2(), MiniFloat::getBf8(false));
  checkFormat(APFloat::Float8E5M2FNUZ(), MiniFloat::getBf8(true));
}

TEST(Numerics, NarrowerFloats) {
  checkFormat(APFloat::Float6E2M3FN(), MiniFloat::getFp6());
  checkFormat(APFloat::Float6E3M2FN(), MiniFloat::getBf6());
  checkFormat(APFloat::Float4E2M1FN(), MiniFloat::getFp4());
}

TEST(Numerics, HalfTowardZeroNeverOverflows) {
  EXPECT_EQ(fromHalf(toHalfTowardZero(1e9f)), 65504);
  EXPECT_EQ(fromHalf(toHalfTowardZero(-2049.9f)), -2048);
  EXPECT_EQ(fromHalf(toHalfTowardZero(INFINITY)), INFINITY);
}

TEST(Numerics, RoundingToOddAvoidsAFalseTie) {
  EXPECT_EQ(fromHalf(toHalf(roundToOdd(2049 + 1e-9))), 2050);
}
