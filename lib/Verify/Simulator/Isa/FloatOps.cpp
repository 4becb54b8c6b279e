// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The floating-point operations and conversions of the vector ALU.
//
// Hardware's reciprocals, roots, exponentials and logarithms may be a last
// place off. Here they are as exact as the host's.

#include "Isa/TruncatingDot.h"
#include "Isa/VectorOps.h"
#include "Numerics.h"

#include <algorithm>
#include <numbers>

using namespace llvm;
using namespace pumice::sim;

template <typename T>
static bool isDenormal(T value) {
  return std::fpclassify(value) == FP_SUBNORMAL;
}

template <typename T>
static int getBiasedExponent(T value) {
  constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  return std::isfinite(value) ? std::max(std::ilogb(value), -kBias) + kBias
                              : 2 * kBias + 1;
}

/// Division is a Newton iteration between two scalings, which keep its steps
/// clear of overflow and denormals.
template <typename T>
struct Division {
  static constexpr bool kIsDouble = sizeof(T) == 8;
  static constexpr int kShift = kIsDouble ? 128 : 64;

  /// `value` is the denominator or the numerator. Returns it scaled, and
  /// whether the quotient will need scaling back.
  static std::pair<T, bool> scale(T value, T denominator, T numerator) {
    if (numerator == 0 || denominator == 0)
      return {NAN, false};
    T up = std::ldexp(value, kShift), down = std::ldexp(value, -kShift);
    if (getBiasedExponent(numerator) - getBiasedExponent(denominator) >=
        (kIsDouble ? 768 : 96))
      return {value == denominator ? up : value, true};
    if (isDenormal(denominator))
      return {up, false};
    bool tinyQuotient =
        std::abs(numerator / denominator) < std::numeric_limits<T>::min();
    if (isDenormal(1 / denominator))
      return {!tinyQuotient || value == denominator ? down : value,
              tinyQuotient};
    if (tinyQuotient)
      return {value == numerator ? up : value, true};
    bool tinyNumerator = getBiasedExponent(numerator) <= (kIsDouble ? 53 : 23);
    return {tinyNumerator ? up : value, false};
  }

  static T fusedScaleBack(T a, T b, T c, bool scaled) {
    if (!scaled)
      return std::fma(a, b, c);
    long double sum = std::fmal(a, b, c);
    return std::ldexp(sum, std::abs(c) >= 2 ? kShift : -kShift);
  }

  static T fixUp(T quotient, T denominator, T numerator) {
    T exact = numerator / denominator;
    bool special = !std::isfinite(numerator) || !std::isfinite(denominator) ||
                   numerator == 0 || denominator == 0;
    if (special || exact == 0 || (std::isinf(exact) && std::isnan(quotient)))
      return exact;
    return std::copysign(quotient, exact);
  }
};

template <typename T>
static T median(T a, T b, T c) {
  if (std::isnan(a) || std::isunordered(b, c))
    return minNumber(minNumber(a, b), c);
  return maxNumber(minNumber(a, b), minNumber(maxNumber(a, b), c));
}

template <typename T>
static T getMantissa(T value) {
  int exponent = 0;
  return std::frexp(value, &exponent);
}

template <typename T>
static I32 getExponent(T value) {
  return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0;
}

/// Rounding must not carry the fraction up to 1.
template <typename T>
static T getFraction(T value, T epsilon) {
  return std::min(value - std::floor(value), 1 - epsilon / 2);
}

/// The operations that all three widths have. `T` is what `c` is widened to.
template <typename T>
static void addCommon(VectorOpTable &table, const std::string &type, char c) {
  Rate rate = c == 'd' ? Rate::Double : Rate::Full;
  std::string one = {c, ':', c}, two = one + c, three = two + c;
  auto add = [&](const char *name, const std::string &signature,
                 LaneFunction function) {
    table[name + type] = {signature, function, signature == three ? kKeeps : 0,
                          rate};
  };
  add("add_", two, OP2(T, a + b));
  add("sub_", two, OP2(T, a - b));
  add("subrev_", two, OP2(T, b - a));
  add("mul_", two, OP2(T, a * b));
  add("min_", two, OP2(T, minNumber(a, b)));
  add("max_", two, OP2(T, maxNumber(a, b)));
  add("minimum_", two, OP2(T, minimum(a, b)));
  add("maximum_", two, OP2(T, maximum(a, b)));
  add("trunc_", one, OP1(T, std::trunc(a)));
  add("ceil_", one, OP1(T, std::ceil(a)));
  add("floor_", one, OP1(T, std::floor(a)));
  add("rndne_", one, OP1(T, std::nearbyint(a)));
  add("fract_", one, OP1(T, getFraction(a, std::numeric_limits<T>::epsilon())));
  add("frexp_mant_", one, OP1(T, getMantissa(a)));
  add(c == 'h' ? "frexp_exp_i16_" : "frexp_exp_i32_",
      {c == 'h' ? 's' : 'i', ':', c}, OP1(T, getExponent(a)));
  add("ldexp_", one + (c == 'h' ? 's' : 'i'),
      lanewise([](T a, I32 b) { return std::ldexp(a, b); }));
  add("cmp_", {'m', ':', c, c, 'k'},
      lanewise([](T a, T b, U32 set) { return bool(relate(a, b) & set); }));
  add("div_fixup_", three, OP3(T, Division<T>::fixUp(a, b, c)));
  table["div_scale_" + type] = {
      three, OP3(T, Division<T>::scale(a, b, c).first), 0, rate,
      OP3(T, Division<T>::scale(a, b, c).second)};
  add("div_fmas_", three + 'm', lanewise([](T a, T b, T c, U32 scaled) {
        return Division<T>::fusedScaleBack(a, b, c, scaled);
      }));
}

/// The operations of three sources that f32 and f16 have.
static void addSelections(VectorOpTable &table, const std::string &type,
                          char c) {
  auto add = [&](const char *name, LaneFunction function) {
    table[name + type] = {{c, ':', c, c, c}, function, kKeeps};
  };
  add("min3_", OP3(float, minNumber(minNumber(a, b), c)));
  add("max3_", OP3(float, maxNumber(maxNumber(a, b), c)));
  add("med3_", OP3(float, median(a, b, c)));
  add("minmax_", OP3(float, maxNumber(minNumber(a, b), c)));
  add("maxmin_", OP3(float, minNumber(maxNumber(a, b), c)));
  add("minimum3_", OP3(float, minimum(minimum(a, b), c)));
  add("maximum3_", OP3(float, maximum(maximum(a, b), c)));
  add("minimummaximum_", OP3(float, maximum(minimum(a, b), c)));
  add("maximumminimum_", OP3(float, minimum(maximum(a, b), c)));
}

static void addMultiplyAdds(VectorOpTable &table) {
  auto add = [&](const std::string &plain, const std::string &stem,
                 const std::string &type, char c, LaneFunction function) {
    VectorOp op = {{c, ':', c, c, c},
                   function,
                   kKeeps,
                   c == 'd' ? Rate::Double : Rate::Full};
    // The forms with a literal print their operands in the same order.
    table[plain + type] = table[plain + "ak" + type] =
        table[plain + "mk" + type] = op;
    op.flags |= VectorOp::Accumulates;
    table[stem + type] = op;
  };
  add("fma", "fmac", "_f64", 'd', OP3(double, std::fma(a, b, c)));
  add("fma", "fmac", "_f32", 'f', OP3(float, std::fma(a, b, c)));
  add("fma", "fmac", "_f16", 'h', OP3(float, roundToOdd(double(a) * b + c)));
  add("fma", "fmac", "_bf16", 'b', table["fma_f16"].function);
  // These round twice, and have no denormals in f32.
  add("mad", "mac", "_f16", 'h', OP3(float, fromHalf(toHalf(a * b)) + c));
  add("mad", "mac", "_f32", 'f',
      OP3(float,
          flushDenormal(flushDenormal(flushDenormal(a) * flushDenormal(b)) +
                        flushDenormal(c))));
  table["mul_legacy_f32"] = {"f:ff",
                             OP2(float, a == 0 || b == 0 ? 0.0f : a * b)};
}

static float dot(float a0, float a1, float b0, float b1, float c) {
  return float(double(a0) * b0 + double(a1) * b1 + c);
}

template <DotType Type>
static void addDots(VectorOpTable &table, const std::string &type, char c) {
  constexpr auto kFlush =
      Type == DotType::F16 ? flushHalfDenormal : flushDenormal;
  LaneFunction exact = lanewise([](float a0, float a1, float b0, float b1,
                                   float c) { return dot(a0, a1, b0, b1, c); });
  LaneFunction flushing =
      lanewise([](float a0, float a1, float b0, float b1, float c) {
        return flushDenormal(dot(kFlush(a0), kFlush(a1), kFlush(b0), kFlush(b1),
                                 flushDenormal(c)));
      });
  LaneFunction truncating =
      lanewise([](float a0, float a1, float b0, float b1, float c) {
        return addTruncatingDot(Type, a0, a1, b0, b1, c);
      });
  constexpr unsigned kSplits = VectorOp::SplitsHalves;
  std::string factors = ':' + std::string(4, c);
  for (auto [suffix, function] : {std::pair("", exact),
                                  {"_flushing", flushing},
                                  {"_truncating", truncating}}) {
    table["dot2_f32_" + type + suffix] = {'f' + factors + 'f', function,
                                          kSplits};
    table["dot2c_f32_" + type + suffix] = {'f' + factors + 'f', function,
                                           kSplits | VectorOp::Accumulates};
  }
  table["dot2_" + type + "_" + type] = {c + factors + c, exact, kSplits};
}

/// The argument is in turns.
static double toAngle(float turns) {
  return 2 * std::numbers::pi * (turns - std::nearbyint(turns));
}

static void addTranscendentals(VectorOpTable &table) {
  // The f32 ones have no denormals, and no f16 is one as an f32.
  auto add = [&](const std::string &name, LaneFunction function) {
    table[name + "_f32"] = {"f:f", function, 0, Rate::Transcendental};
    table[name + "_f16"] = {"h:h", function, 0, Rate::Transcendental};
    table[name + "_bf16"] = {"b:b", function, 0, Rate::Transcendental};
  };
  add("rcp", OP1(float, flushDenormal(1 / flushDenormal(a))));
  add("rsq", OP1(float, float(1 / std::sqrt(double(flushDenormal(a))))));
  add("sqrt", OP1(float, std::sqrt(flushDenormal(a))));
  add("exp", OP1(float, flushDenormal(std::exp2(a))));
  add("log", OP1(float, std::log2(flushDenormal(a))));
  add("sin", OP1(float, float(std::sin(toAngle(a)))));
  add("cos", OP1(float, float(std::cos(toAngle(a)))));
  add("tanh", OP1(float, std::tanh(a)));
  VectorOp reciprocal = table["rcp_f32"];
  table["rcp_iflag_f32"] = reciprocal;
  table["rcp_f64"] = {"d:d", OP1(double, 1 / a), 0, Rate::Double};
  table["rsq_f64"] = {"d:d", OP1(double, 1 / std::sqrt(a)), 0, Rate::Double};
  table["sqrt_f64"] = {"d:d", OP1(double, std::sqrt(a)), 0, Rate::Double};
}

static void addConversions(VectorOpTable &table) {
  LaneFunction same = OP1(float, a);
  table["cvt_f16_f32"] = {"h:f", same};
  table["cvt_f32_f16"] = {"f:h", same};
  table["cvt_f32_bf16"] = {"f:b", same};
  table["cvt_f32_i32"] = {"f:i", OP1(I32, float(a))};
  table["cvt_f32_u32"] = {"f:u", OP1(U32, float(a))};
  table["cvt_f16_i16"] = {"h:s", table["cvt_f32_i32"].function};
  table["cvt_f16_u16"] = {"h:w", table["cvt_f32_i32"].function};
  table["cvt_i32_f32"] = {"i:f", OP1(float, toInteger<I32>(a))};
  table["cvt_u32_f32"] = {"u:f", OP1(float, toInteger<U32>(a))};
  table["cvt_i16_f16"] = {"s:h", OP1(float, toInteger<int16_t>(a))};
  table["cvt_u16_f16"] = {"w:h", OP1(float, toInteger<uint16_t>(a))};
  table["cvt_flr_i32_f32"] = {"i:f", OP1(float, toInteger<I32>(std::floor(a)))};
  table["cvt_rpi_i32_f32"] = {
      "i:f", OP1(float, toInteger<I32>(std::floor(double(a) + 0.5)))};
  table["cvt_f32_ubyte0"] = {"f:u", OP1(U32, float(a & 0xff))};
  table["cvt_f32_ubyte1"] = {"f:u", OP1(U32, float(a >> 8 & 0xff))};
  table["cvt_f32_ubyte2"] = {"f:u", OP1(U32, float(a >> 16 & 0xff))};
  table["cvt_f32_ubyte3"] = {"f:u", OP1(U32, float(a >> 24))};
  table["cvt_off_f32_i4"] = {"f:u", OP1(U32, float(I32(a << 28) >> 28) / 16)};
  table["cvt_pk_f16_f32"] = {"u:ff", OP2(float, toHalf(a) | toHalf(b) << 16)};
  table["cvt_pk_bf16_f32"] = {"u:ff",
                              OP2(float, toBFloat(a) | toBFloat(b) << 16)};
  table["cvt_pkrtz_f16_f32"] = {
      "u:ff", OP2(float, toHalfTowardZero(a) | toHalfTowardZero(b) << 16)};
  table["cvt_pk_u8_f32"] = {"u:fuu", lanewise([](float a, U32 byte, U32 old) {
                              U32 shift = byte % 4 * 8;
                              U32 value = toInteger<uint8_t>(std::nearbyint(a));
                              return (old & ~(0xffu << shift)) | value << shift;
                            })};

  auto addWide = [&](StringRef name, const char *signature,
                     LaneFunction function) {
    table[name] = {signature, function, 0, Rate::Double};
  };
  addWide("cvt_f32_f64", "f:d", OP1(double, float(a)));
  addWide("cvt_f64_f32", "d:f", OP1(float, double(a)));
  addWide("cvt_f64_i32", "d:i", OP1(I32, double(a)));
  addWide("cvt_f64_u32", "d:u", OP1(U32, double(a)));
  addWide("cvt_i32_f64", "i:d", OP1(double, toInteger<I32>(a)));
  addWide("cvt_u32_f64", "u:d", OP1(double, toInteger<U32>(a)));

  // No instruction has these names: they are the steps of the fp8 and fp4
  // conversions, which use only the exponent of their scale.
  table["times_scale"] = {"f:fu", lanewise([](float a, U32 scale) {
                            return float(a * fromScale(scale >> 23 & 0xff));
                          })};
  table["over_scale"] = {"f:fu", lanewise([](float a, U32 scale) {
                           return float(a / fromScale(scale >> 23 & 0xff));
                         })};
}

/// Bits 0 to 9 of `set` stand for the two NaNs and then for the other classes,
/// from -infinity up.
template <unsigned Bits, unsigned FractionBits>
static bool isInClass(uint64_t bits, U32 set) {
  constexpr uint64_t kSign = 1ull << (Bits - 1), kOne = 1ull << FractionBits;
  uint64_t magnitude = bits & (kSign - 1), infinity = kSign - kOne;
  if (magnitude > infinity)
    return set >> bool(bits & kOne / 2) & 1;
  unsigned rank =
      (magnitude > 0) + (magnitude >= kOne) + (magnitude == infinity);
  return set >> (bits & kSign ? 5 - rank : 6 + rank) & 1;
}

void pumice::sim::addFloatOps(VectorOpTable &table) {
  addCommon<float>(table, "f16", 'h');
  addCommon<float>(table, "f32", 'f');
  addCommon<double>(table, "f64", 'd');
  addSelections(table, "f16", 'h');
  addSelections(table, "f32", 'f');
  for (std::string name : {"add", "mul", "min", "max"})
    table[name + "_bf16"] = {"b:bb", table[name + "_f32"].function};
  addMultiplyAdds(table);
  addDots<DotType::F16>(table, "f16", 'h');
  addDots<DotType::BF16>(table, "bf16", 'b');
  addTranscendentals(table);
  addConversions(table);

  table["fract_f16"].function = OP1(float, getFraction(a, 0x1p-10f));
  table["cmp_class_f16"] = {"m:wu", OP2(U32, (isInClass<16, 10>(a, b)))};
  table["cmp_class_f32"] = {"m:uu", OP2(U32, (isInClass<32, 23>(a, b)))};
  table["cmp_class_f64"] = {"m:Uu", lanewise([](uint64_t a, U32 set) {
                              return isInClass<64, 52>(a, set);
                            }),
                            0, Rate::Double};
}
