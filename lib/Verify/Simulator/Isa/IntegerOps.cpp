// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The integer and bit operations of the vector ALU.

#include "Isa/VectorOps.h"
#include "Numerics.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace llvm;
using namespace pumice::sim;

template <typename T>
static U32 saturate(I64 value) {
  return std::clamp<I64>(value, std::numeric_limits<T>::min(),
                         std::numeric_limits<T>::max());
}

/// `T` is the register's type, and `Lane` what it is widened to.
template <typename T, typename Lane>
static void addTyped(VectorOpTable &table, const std::string &type, char c) {
  std::string two = {c, ':', c, c}, three = two + c;
  // The signed additions have only the long encoding.
  unsigned flags = std::is_signed_v<T> ? kKeeps : 0;
  static const LaneFunction add = OP2(U32, a + b), sub = OP2(U32, a - b);
  table["add_" + type] = {two, add, flags};
  table["sub_" + type] = {two, sub, flags};
  table["subrev_" + type] = {two, OP2(U32, b - a)};
  table["add_" + type + "_clamp"] = {two, OP2(Lane, saturate<T>(I64(a) + b)),
                                     flags};
  table["sub_" + type + "_clamp"] = {two, OP2(Lane, saturate<T>(I64(a) - b)),
                                     flags};
  table["subrev_" + type + "_clamp"] = {two,
                                        OP2(Lane, saturate<T>(I64(b) - a))};
  if constexpr (sizeof(T) == 2) {
    table["mad_" + type] = {three, OP3(U32, a * b + c), kKeeps};
    // gfx9 keeps the form of gfx8, which clears the other half.
    table["mad_legacy_" + type] = {three, table["mad_" + type].function};
    table["mad_" + type + "_clamp"] = {
        three, OP3(Lane, saturate<T>(I64(a) * b + c)), kKeeps};
  }
}

template <typename Lane>
static void addOrdered(VectorOpTable &table, const std::string &type, char c) {
  std::string two = {c, ':', c, c}, three = two + c;
  using std::max, std::min;
  table["min_" + type] = {two, OP2(Lane, min(a, b))};
  table["max_" + type] = {two, OP2(Lane, max(a, b))};
  table["min3_" + type] = {three, OP3(Lane, min(min(a, b), c)), kKeeps};
  table["max3_" + type] = {three, OP3(Lane, max(max(a, b), c)), kKeeps};
  table["minmax_" + type] = {three, OP3(Lane, max(min(a, b), c))};
  table["maxmin_" + type] = {three, OP3(Lane, min(max(a, b), c))};
  // The sum wraps, so these are not widened.
  if (c == 'u' || c == 'i') {
    table["add_min_" + type] = {three, OP3(Lane, min(Lane(U32(a) + b), c))};
    table["add_max_" + type] = {three, OP3(Lane, max(Lane(U32(a) + b), c))};
  }
  table["med3_" + type] = {three, OP3(Lane, max(min(a, b), min(max(a, b), c))),
                           kKeeps};
  table["cmp_" + type] = {{'m', ':', c, c, 'k'},
                          OP3(Lane, bool(relate(a, b) & c))};
}

static void addCarrying(VectorOpTable &table) {
  auto add = [&](StringRef name, const char *signature, LaneFunction value,
                 LaneFunction carry) {
    table[name] = {signature, value, 0, Rate::Full, carry};
  };
  add("add_co_u32", "u:uu", table["add_u32"].function, OP2(U32, a + b < a));
  add("sub_co_u32", "u:uu", table["sub_u32"].function, OP2(U32, a < b));
  add("subrev_co_u32", "u:uu", table["subrev_u32"].function, OP2(U32, b < a));
  add("addc_co_u32", "u:uum", OP3(U32, a + b + c),
      OP3(U32, U64(a) + b + c > UINT32_MAX));
  add("subb_co_u32", "u:uum", OP3(U32, a - b - c), OP3(U32, a < U64(b) + c));
  add("subbrev_co_u32", "u:uum", OP3(U32, b - a - c), OP3(U32, b < U64(a) + c));
  table["mad_u64_u32"] = {
      "U:uuU", lanewise([](U32 a, U32 b, U64 c) { return U64(a) * b + c; }), 0,
      Rate::Multiply,
      lanewise([](U32 a, U32 b, U64 c) { return U64(a) * b + c < c; })};
  table["mad_i64_i32"] = {
      "I:iiI", lanewise([](I32 a, I32 b, U64 c) { return I64(a) * b + c; }), 0,
      Rate::Multiply, lanewise([](I32 a, I32 b, I64 c) {
        // Bit 64 of the exact sum is its sign.
        I64 sum = 0;
        return AddOverflow(I64(a) * b, c, sum) ? c < 0 : sum < 0;
      })};
}

static void addWide(VectorOpTable &table) {
  auto add = [&](StringRef name, const char *signature, LaneFunction function,
                 Rate rate = Rate::Wide) {
    table[name] = {signature, function, 0, rate};
  };
  add("add_u64", "U:UU", OP2(U64, a + b));
  add("sub_u64", "U:UU", OP2(U64, a - b));
  add("mul_u64", "U:UU", OP2(U64, a * b), Rate::Multiply);
  add("min_u64", "U:UU", OP2(U64, std::min(a, b)));
  add("max_u64", "U:UU", OP2(U64, std::max(a, b)));
  add("min_i64", "I:II", OP2(I64, std::min(a, b)));
  add("max_i64", "I:II", OP2(I64, std::max(a, b)));
  // These have no carry, unlike the forms without "nc".
  add("mad_nc_u64_u32", "U:uuU", table["mad_u64_u32"].function, Rate::Multiply);
  add("mad_nc_i64_i32", "I:iiI", table["mad_i64_i32"].function, Rate::Multiply);
}

static U64 mulU24(U32 a, U32 b) { return U64(a & 0xffffff) * (b & 0xffffff); }
static I64 mulI24(U32 a, U32 b) {
  return SignExtend64<24>(a) * SignExtend64<24>(b);
}

static void addProducts(VectorOpTable &table) {
  table["mul_lo_u32"] = {"u:uu", OP2(U32, a * b), 0, Rate::Multiply};
  table["mul_hi_u32"] = {"u:uu", OP2(U32, Hi_32(U64(a) * b)), 0,
                         Rate::Multiply};
  table["mul_hi_i32"] = {"i:ii", OP2(I32, Hi_32(I64(a) * b)), 0,
                         Rate::Multiply};
  table["mad_u32"] = {"u:uuu", table["mad_u16"].function, 0, Rate::Multiply};
  table["mul_lo_u16"] = {"w:ww", table["mul_lo_u32"].function};
  table["mul_u32_u24"] = {"u:uu", OP2(U32, Lo_32(mulU24(a, b)))};
  table["mul_i32_i24"] = {"u:uu", OP2(U32, Lo_32(mulI24(a, b)))};
  table["mul_hi_u32_u24"] = {"u:uu", OP2(U32, Hi_32(mulU24(a, b)))};
  table["mul_hi_i32_i24"] = {"u:uu", OP2(U32, Hi_32(mulI24(a, b)))};
  table["mad_u32_u24"] = {"u:uuu", OP3(U32, Lo_32(mulU24(a, b) + c))};
  table["mad_i32_i24"] = {"u:uuu", OP3(U32, Lo_32(mulI24(a, b) + c))};
  table["mad_u32_u16"] = {"u:wwu", table["mad_u16"].function};
  table["mad_i32_i16"] = {"i:ssi", table["mad_u16"].function};
}

/// Bits 0 and 1 of `signs` say whether `a` and `b` hold signed elements.
template <unsigned Bits>
static I64 dot(U32 a, U32 b, unsigned signs) {
  auto get = [](U32 word, unsigned shift, bool isSigned) -> I64 {
    return isSigned ? SignExtend64<Bits>(word >> shift)
                    : word >> shift & ((1 << Bits) - 1);
  };
  I64 sum = 0;
  for (unsigned shift = 0; shift < 32; shift += Bits)
    sum += get(a, shift, signs & 1) * get(b, shift, signs & 2);
  return sum;
}

template <unsigned Bits>
static void addDots(VectorOpTable &table) {
  std::string stem = "dot" + std::to_string(32 / Bits);
  std::string bits = std::to_string(Bits);
  LaneFunction signedDot = OP3(U32, Lo_32(dot<Bits>(a, b, 3) + c));
  table[stem + "_i32_i" + bits] = {"i:uui", signedDot};
  table[stem + "c_i32_i" + bits] = {"i:uui", signedDot, VectorOp::Accumulates};
  table[stem + "_i32_i" + bits + "_clamp"] = {
      "i:uui", OP3(I32, saturate<I32>(dot<Bits>(a, b, 3) + c))};
  table[stem + "_u32_u" + bits] = {"u:uuu",
                                   OP3(U32, Lo_32(dot<Bits>(a, b, 0) + c))};
  table[stem + "_u32_u" + bits + "_clamp"] = {
      "u:uuu", OP3(U32, saturate<U32>(dot<Bits>(a, b, 0) + c))};
  table[stem + "_i32_iu" + bits] = {
      "i:uuik", lanewise([](U32 a, U32 b, I32 c, U32 signs) {
        return Lo_32(dot<Bits>(a, b, signs) + c);
      })};
  table[stem + "_i32_iu" + bits + "_clamp"] = {
      "i:uuik", lanewise([](U32 a, U32 b, I32 c, U32 signs) {
        return saturate<I32>(dot<Bits>(a, b, signs) + c);
      })};
}

static U32 permuteBytes(U32 high, U32 low, U32 selectors) {
  U64 bytes = Make_64(high, low);
  U32 result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    U32 which = selectors >> shift & 0xff;
    U32 byte = which < 8    ? bytes >> (8 * which)
               : which < 12 ? -(bytes >> (16 * (which - 8) + 15) & 1)
                            : -U32(which > 12);
    result |= (byte & 0xff) << shift;
  }
  return result;
}

static U32 applyTruthTable(U32 a, U32 b, U32 c, U32 table) {
  U32 result = 0;
  for (unsigned row = 0; row < 8; ++row)
    result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) &
              -(table >> row & 1);
  return result;
}

static U32 getLowMask(U32 bits) { return (1u << bits % 32) - 1; }

static U32 extractSigned(U32 value, U32 offset, U32 width) {
  return width % 32 ? SignExtend32(I32(value) >> offset % 32, width % 32) : 0;
}

static void addBits(VectorOpTable &table) {
  auto addBoth = [&](const std::string &name, std::string signature,
                     LaneFunction function) {
    table[name + "_b32"] = {signature, function};
    std::ranges::replace(signature, 'u', 'w');
    table[name + "_b16"] = {signature, function, kKeeps};
  };
  LaneFunction move = OP1(U32, a);
  addBoth("mov", "u:u", move);
  addBoth("not", "u:u", OP1(U32, ~a));
  addBoth("and", "u:uu", OP2(U32, a & b));
  addBoth("or", "u:uu", OP2(U32, a | b));
  addBoth("xor", "u:uu", OP2(U32, a ^ b));
  addBoth("cndmask", "u:uum", OP3(U32, c ? b : a));
  addBoth("bitop3", "u:uuuk", lanewise([](U32 a, U32 b, U32 c, U32 table) {
            return applyTruthTable(a, b, c, table);
          }));
  table["bitop2_b32"] = {"u:uuk", OP3(U32, applyTruthTable(a, b, 0, c))};
  for (StringRef name :
       {"accvgpr_read_b32", "accvgpr_write_b32", "accvgpr_mov_b32"})
    table[name] = {"u:u", move};
  table["cvt_u32_u16"] = {"u:w", move};
  table["cvt_i32_i16"] = {"i:s", move};
  table["mov_b64"] = {"U:U", OP1(U64, a)};
  table["xnor_b32"] = {"u:uu", OP2(U32, ~(a ^ b))};
  table["or3_b32"] = {"u:uuu", OP3(U32, a | b | c)};
  table["xor3_b32"] = {"u:uuu", OP3(U32, a ^ b ^ c)};
  table["and_or_b32"] = {"u:uuu", OP3(U32, (a & b) | c)};
  table["bfi_b32"] = {"u:uuu", OP3(U32, (a & b) | (~a & c))};
  table["bfm_b32"] = {"u:uu", OP2(U32, getLowMask(a) << b % 32)};
  table["bfe_u32"] = {"u:uuu", OP3(U32, a >> b % 32 & getLowMask(c))};
  table["bfe_i32"] = {"i:uuu", OP3(U32, extractSigned(a, b, c))};
  table["bfrev_b32"] = {"u:u", OP1(U32, reverseBits(a))};
  table["bcnt_u32_b32"] = {"u:uu", OP2(U32, popcount(a) + b)};
  table["ffbh_u32"] = {"u:u", OP1(U32, a ? countl_zero(a) : -1)};
  table["ffbl_b32"] = {"u:u", OP1(U32, a ? countr_zero(a) : -1)};
  table["ffbh_i32"] = {"u:i", OP1(I32, countSignBits(a))};
  table["mbcnt_lo_u32_b32"] = {
      "u:uul", OP3(U32, popcount(c < 32 ? a & getLowMask(c) : a) + b)};
  table["mbcnt_hi_u32_b32"] = {
      "u:uul", OP3(U32, popcount(c < 32 ? 0 : a & getLowMask(c)) + b)};
  table["perm_b32"] = {"u:uuu", OP3(U32, permuteBytes(a, b, c))};
  table["alignbit_b32"] = {"u:uuu", OP3(U32, Lo_32(Make_64(a, b) >> c % 32))};
  table["alignbyte_b32"] = {"u:uuu",
                            OP3(U32, Lo_32(Make_64(a, b) >> c % 4 * 8))};
}

static void addShifts(VectorOpTable &table) {
  table["lshlrev_b32"] = {"u:uu", OP2(U32, b << a % 32)};
  table["lshrrev_b32"] = {"u:uu", OP2(U32, b >> a % 32)};
  table["ashrrev_i32"] = {"i:ui", OP2(I32, b >> (a & 31))};
  table["lshlrev_b16"] = {"w:ww", OP2(U32, b << a % 16)};
  table["lshrrev_b16"] = {"w:ww", OP2(U32, b >> a % 16)};
  table["ashrrev_i16"] = {"s:ws", OP2(I32, b >> (a & 15))};
  table["lshlrev_b64"] = {"U:uU",
                          lanewise([](U32 a, U64 b) { return b << a % 64; }), 0,
                          Rate::Wide};
  table["lshrrev_b64"] = {"U:uU",
                          lanewise([](U32 a, U64 b) { return b >> a % 64; }), 0,
                          Rate::Wide};
  table["ashrrev_i64"] = {"I:uI",
                          lanewise([](U32 a, I64 b) { return b >> a % 64; }), 0,
                          Rate::Wide};
  table["lshl_add_u64"] = {
      "U:UuU", lanewise([](U64 a, U32 b, U64 c) { return (a << b % 8) + c; }),
      0, Rate::Wide};
  table["lshl_add_u32"] = {"u:uuu", OP3(U32, (a << b % 32) + c)};
  table["add_lshl_u32"] = {"u:uuu", OP3(U32, (a + b) << c % 32)};
  table["lshl_or_b32"] = {"u:uuu", OP3(U32, a << b % 32 | c)};
}

template <typename T>
static U32 packSaturated(I64 low, I64 high) {
  constexpr unsigned kBits = 8 * sizeof(T);
  return (saturate<T>(low) & getLowMask(kBits)) | saturate<T>(high) << kBits;
}

static U32 sumDifferences(U32 a, U32 b, unsigned bits) {
  U64 mask = maskTrailingOnes<U64>(bits), sum = 0;
  for (unsigned shift = 0; shift < 32; shift += bits)
    sum += AbsoluteDifference<U64>(a >> shift & mask, b >> shift & mask);
  return sum;
}

void pumice::sim::addIntegerOps(VectorOpTable &table) {
  addTyped<U32, U32>(table, "u32", 'u');
  addTyped<I32, I32>(table, "i32", 'i');
  addTyped<uint16_t, U32>(table, "u16", 'w');
  addTyped<int16_t, I32>(table, "i16", 's');
  addOrdered<U32>(table, "u32", 'u');
  addOrdered<I32>(table, "i32", 'i');
  addOrdered<U32>(table, "u16", 'w');
  addOrdered<I32>(table, "i16", 's');
  addCarrying(table);
  addWide(table);
  addProducts(table);
  addDots<4>(table);
  addDots<8>(table);
  addDots<16>(table);
  addBits(table);
  addShifts(table);

  table["cmp_u64"] = {"m:UUk", lanewise([](U64 a, U64 b, U32 c) {
                        return bool(relate(a, b) & c);
                      }),
                      0, Rate::Wide};
  table["cmp_i64"] = {"m:IIk", lanewise([](I64 a, I64 b, U32 c) {
                        return bool(relate(a, b) & c);
                      }),
                      0, Rate::Wide};
  table["add3_u32"] = {"u:uuu", OP3(U32, a + b + c)};
  table["xad_u32"] = {"u:uuu", OP3(U32, (a ^ b) + c)};
  table["sad_u8"] = {"u:uuu", OP3(U32, sumDifferences(a, b, 8) + c)};
  table["sad_u16"] = {"u:uuu", OP3(U32, sumDifferences(a, b, 16) + c)};
  table["sad_u32"] = {"u:uuu", OP3(U32, sumDifferences(a, b, 32) + c)};
  table["pack_b32_f16"] = {"u:ww", OP2(U32, a | b << 16)};
  table["cvt_pk_u16_u32"] = {"u:uu", OP2(U32, packSaturated<uint16_t>(a, b))};
  table["cvt_pk_i16_i32"] = {"u:ii", OP2(I32, packSaturated<int16_t>(a, b))};
  table["sat_pk_u8_i16"] = {
      "w:i", OP1(I32, packSaturated<uint8_t>(int16_t(a), a >> 16))};
  table["ashr_pk_i8_i32"] = {
      "w:iiu", OP3(I32, packSaturated<int8_t>(a >> (c & 31), b >> (c & 31))),
      kKeeps};
  table["ashr_pk_u8_i32"] = {
      "w:iiu", OP3(I32, packSaturated<uint8_t>(a >> (c & 31), b >> (c & 31))),
      kKeeps};
}
