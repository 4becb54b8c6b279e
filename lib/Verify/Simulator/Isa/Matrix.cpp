// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dense matrix instructions, MFMA and WMMA: D = A * B + C, on square tiles.
//
// In every one of them a lane holds, for row (A) or column (B) lane % M, some
// run of k, and in C and D a column's worth of rows. So a register, cut into
// groups of M lanes, is a set of whole k-slices of A or B or whole rows of C,
// and the product is a sum of outer products of such slices.

#include "Isa/TruncatingDot.h"
#include "Numerics.h"
#include "Workgroup.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

static constexpr unsigned kMaxM = 32, kMaxK = 128;
/// The most elements of A or B in one lane.
static constexpr unsigned kMaxElements = 64;

namespace {
enum class Kind : uint8_t { F64, F32, Xf32, F16, BF16, Signed, Unsigned, Mini };

struct Element {
  Kind kind;
  unsigned bits;
  const MiniFloat *format = nullptr;
};

/// A or B.
struct Factor {
  Element element;
  unsigned reg = 0;
  /// Flips signs in each register.
  uint32_t negate = 0;
  /// For each k, its slice: element * kMaxLanes + first lane.
  std::array<uint16_t, kMaxK> slices = {};
  /// A lane's E8M0 scale applies to its row or column, for 32 k.
  std::optional<Operand> scale;
  unsigned scaleByte = 0;
};

struct MatrixInstruction final : Instruction {
  MatrixInstruction() : Instruction(Unit::Matrix) {}
  void execute(Wave &wave) const override;

  template <typename T>
  void multiply(Wave &wave) const;
  template <typename T>
  void unpack(Wave &wave, const Factor &factor, T *values) const;
  template <typename T>
  void accumulate(Wave &wave, const T *products) const;
  void multiplyTruncating(Wave &wave) const;
  bool checkCopies(Wave &wave) const;

  unsigned m = 0, k = 0;
  /// Elements in a lane, of A or B and of C or D.
  unsigned numElements = 0, numResults = 0;
  std::array<Factor, 2> factors;
  /// The upper half of the wave repeats A and B.
  bool isDuplicated = false;

  Element result = {Kind::F32, 32};
  Operand c, d;
  /// Result e starts at bit e * resultStep + resultShift of the registers.
  unsigned resultStep = 32, resultShift = 0;
  /// The row of result e in lane group g, at e * groups + g.
  std::array<uint8_t, kMaxM> rows = {};
  bool saturates = false;
  /// See Chip::flushesInDots and Chip::truncatesInDots.
  bool flushes = false, truncates = false;
};
} // namespace

template <typename T>
void MatrixInstruction::unpack(Wave &wave, const Factor &factor,
                               T *values) const {
  unsigned bits = factor.element.bits, lanes = wave.size;
  for (unsigned e = 0; e < numElements; ++e) {
    unsigned shift = e * bits % 32, reg = factor.reg + e * bits / 32;
    const uint32_t *low = wave.getVector(reg);
    const uint32_t *high = wave.getVector(reg + (shift + bits > 32));
    T *__restrict out = values + size_t(e) * kMaxLanes;
    auto apply = [&, negate = factor.negate](auto convert) {
      for (unsigned lane = 0; lane < lanes; ++lane)
        out[lane] = convert((low[lane] ^ negate) >> shift);
    };
    switch (factor.element.kind) {
    case Kind::F32:
      apply([](uint32_t x) { return asFloat(x); });
      break;
    case Kind::Xf32:
      apply([](uint32_t x) { return asFloat(x & 0xffffe000); });
      break;
    case Kind::F16:
      if (flushes)
        apply([](uint32_t x) { return flushHalfDenormal(fromHalf(x)); });
      else
        apply([](uint32_t x) { return fromHalf(x); });
      break;
    case Kind::BF16:
      if (flushes)
        apply([](uint32_t x) { return flushDenormal(fromBFloat(x)); });
      else
        apply([](uint32_t x) { return fromBFloat(x); });
      break;
    case Kind::Signed:
      apply([=](uint32_t x) {
        return T(int32_t(x << (32 - bits)) >> (32 - bits));
      });
      break;
    case Kind::Unsigned:
      apply([=](uint32_t x) { return T(int32_t(x & ((1u << bits) - 1))); });
      break;
    case Kind::F64:
      for (unsigned lane = 0; lane < lanes; ++lane)
        out[lane] = std::bit_cast<double>(
            Make_64(high[lane] ^ factor.negate, low[lane]));
      break;
    case Kind::Mini:
      if (bits != 6) {
        apply([format = factor.element.format, mask = (1u << bits) - 1](
                  uint32_t x) { return format->decode(x & mask); });
        break;
      }
      for (unsigned lane = 0; lane < lanes; ++lane)
        out[lane] = factor.element.format->decode(
            Make_64(high[lane], low[lane]) >> shift & ((1u << bits) - 1));
      break;
    }
  }
  if (!factor.scale)
    return;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    auto scale = static_cast<T>(fromScale(
        wave.getLane(*factor.scale, lane) >> 8 * factor.scaleByte & 0xff));
    for (unsigned i = 0; i < 32; ++i)
      values[factor.slices[lane / m * 32 + i] + lane % m] *= scale;
  }
}

/// Most of the simulator's time goes here. The products of narrow floats and
/// the sums of integers are exact in f32.
PUMICE_WIDE_VECTORS
static void sumOuterProducts(const float *a, const uint16_t *aSlices,
                             const float *b, const uint16_t *bSlices,
                             unsigned m, unsigned k, float *out) {
  using Vector = float __attribute__((vector_size(32)));
  for (size_t row = 0; row < m; row += 4)
    for (size_t column = 0; column < m; column += 16) {
      Vector sums[4][2] = {};
      for (unsigned i = 0; i < k; ++i) {
        Vector left, right;
        std::memcpy(&left, b + bSlices[i] + column, sizeof(Vector));
        std::memcpy(&right, b + bSlices[i] + column + 8, sizeof(Vector));
        for (size_t r = 0; r < 4; ++r) {
          sums[r][0] += a[aSlices[i] + row + r] * left;
          sums[r][1] += a[aSlices[i] + row + r] * right;
        }
      }
      for (size_t r = 0; r < 4; ++r)
        std::memcpy(out + (row + r) * m + column, sums[r], sizeof(sums[r]));
    }
}

static void sumOuterProducts(const double *a, const uint16_t *aSlices,
                             const double *b, const uint16_t *bSlices,
                             unsigned m, unsigned k, double *out) {
  std::fill_n(out, m * m, 0.0);
  for (unsigned i = 0; i < k; ++i)
    for (unsigned row = 0; row < m; ++row)
      for (unsigned column = 0; column < m; ++column)
        out[row * m + column] += a[aSlices[i] + row] * b[bSlices[i] + column];
}

template <typename T>
void MatrixInstruction::accumulate(Wave &wave, const T *products) const {
  unsigned lanes = wave.size, groups = lanes / m;
  // C is read whole first, since D may overlap it.
  std::array<VectorRegister, 16> addends;
  for (unsigned i = 0; i < d.count; ++i)
    if (c.isVector())
      addends[i] = wave.vectors[c.reg + i - kVgpr0];
    else
      addends[i].fill(result.bits == 64 ? wave.get64(c) >> 32 * (i % 2)
                                        : wave.get32(c));
  uint32_t sign = result.bits == 16 ? 0x8000 : 0x80000000;
  uint32_t keep = c.abs ? ~sign : ~0u, flip = c.neg ? sign : 0;

  for (unsigned e = 0; e < numResults; ++e) {
    unsigned bit = e * resultStep + resultShift, shift = bit % 32;
    const uint32_t *in = addends[bit / 32].data();
    uint32_t *out = wave.getVector(d.reg + bit / 32);
    auto apply = [&](auto add) {
      for (unsigned group = 0; group < groups; ++group) {
        const T *row = products + size_t(rows[e * groups + group]) * m;
        for (unsigned column = 0, size = m; column < size; ++column)
          add(group * size + column, row[column]);
      }
    };
    if (flushes)
      apply([=](size_t lane, T sum) {
        out[lane] =
            asBits(flushDenormal(flushDenormal(asFloat(in[lane])) + sum));
      });
    else if (result.kind == Kind::F32)
      apply([=](size_t lane, T sum) {
        out[lane] = asBits(asFloat((in[lane] & keep) ^ flip) + sum);
      });
    else if (result.kind == Kind::Signed && !saturates)
      apply([=](size_t lane, T sum) { out[lane] = in[lane] + int32_t(sum); });
    else if (result.kind == Kind::Signed)
      apply([=](size_t lane, T sum) {
        out[lane] = toInteger<int32_t>(double(int32_t(in[lane])) + sum);
      });
    else if (result.kind == Kind::F64)
      apply([&](size_t lane, T sum) {
        uint32_t high = addends[bit / 32 + 1][lane] ^ flip;
        auto bits = std::bit_cast<uint64_t>(
            std::bit_cast<double>(Make_64(high, in[lane])) + sum);
        out[lane] = Lo_32(bits);
        wave.getVector(d.reg + bit / 32 + 1)[lane] = Hi_32(bits);
      });
    else
      apply([&](size_t lane, T sum) {
        uint32_t old = (in[lane] >> shift & keep) ^ flip;
        uint32_t bits = result.kind == Kind::F16
                            ? toHalf(fromHalf(old) + sum)
                            : toBFloat(fromBFloat(old) + sum);
        out[lane] = (out[lane] & ~(0xffffu << shift)) | bits << shift;
      });
  }
}

template <typename T>
void MatrixInstruction::multiply(Wave &wave) const {
  alignas(64) T a[kMaxElements * kMaxLanes], b[kMaxElements * kMaxLanes];
  alignas(64) T products[kMaxM * kMaxM];
  unpack(wave, factors[0], a);
  unpack(wave, factors[1], b);
  sumOuterProducts(a, factors[0].slices.data(), b, factors[1].slices.data(), m,
                   k, products);
  accumulate(wave, products);
}

static DotType getDotType(Element element) {
  return element.kind == Kind::F32   ? DotType::F32
         : element.kind == Kind::F16 ? DotType::F16
                                     : DotType::BF16;
}

/// On gfx11 element e of a factor is its k = e, and result e has the rows 2e
/// and 2e + 1.
void MatrixInstruction::multiplyTruncating(Wave &wave) const {
  std::array<DotTile, 2> tiles;
  for (auto [factor, tile] : zip(factors, tiles)) {
    alignas(64) float values[16 * kMaxLanes];
    unpack(wave, factor, values);
    for (auto [e, slice] : enumerate(tile))
      std::copy_n(&values[e * kMaxLanes], 16, slice.begin());
  }
  DotType type = getDotType(result);
  uint32_t keep = c.abs ? 0x7fffffff : ~0u, flip = c.neg ? 0x80000000 : 0;
  DotTile sums;
  for (unsigned row = 0; row < 16; ++row) {
    VectorRegister constant;
    if (!c.isVector())
      constant.fill(wave.get32(c));
    const uint32_t *in =
        c.isVector() ? wave.getVector(c.reg + row / 2) : constant.data();
    for (unsigned column = 0; column < 16; ++column) {
      uint32_t bits = in[row % 2 * 16 + column] >> resultShift;
      if (type != DotType::F32)
        bits = asBits(type == DotType::F16 ? fromHalf(bits) : fromBFloat(bits));
      sums[row][column] = asFloat((bits & keep) ^ flip);
    }
  }
  addTruncatingProduct(getDotType(factors[0].element), type, tiles[0], tiles[1],
                       sums);
  for (unsigned row = 0; row < 16; ++row) {
    uint32_t *out = wave.getVector(d.reg + row / 2) + size_t(row % 2) * 16;
    if (type == DotType::F32) {
      std::memcpy(out, &sums[row], sizeof(sums[row]));
      continue;
    }
    for (auto [column, sum] : enumerate(sums[row]))
      out[column] = (out[column] & ~(0xffffu << resultShift)) |
                    (type == DotType::F16 ? toHalf(sum) : toBFloat(sum))
                        << resultShift;
  }
}

bool MatrixInstruction::checkCopies(Wave &wave) const {
  for (const Factor &factor : factors)
    for (unsigned i = 0; i < numElements * factor.element.bits / 32; ++i) {
      const uint32_t *lanes = wave.getVector(factor.reg + i);
      if (std::equal(lanes, lanes + 16, lanes + 16))
        continue;
      wave.fail("lanes 16-31 of " + getRegisterName(factor.reg + i) +
                " differ from lanes 0-15; on gfx11 they must hold a copy");
      return false;
    }
  return true;
}

void MatrixInstruction::execute(Wave &wave) const {
  if (isDuplicated && wave.group->options.hazards && !checkCopies(wave))
    return;
  // Nobody sees the last places of a sample, and they take long.
  bool isExact = !wave.group->options.sample;
  if (truncates && isExact)
    return multiplyTruncating(wave);
  // The products of these are not exact in f32, or not in its range.
  if (factors[0].element.bits >= 32 || (factors[0].scale && isExact))
    multiply<double>(wave);
  else
    multiply<float>(wave);
}

static std::optional<Element> parseElement(StringRef name, const Chip &chip) {
  const std::pair<StringRef, Element> elements[] = {
      {"f64", {Kind::F64, 64}},
      {"f32", {Kind::F32, 32}},
      {"xf32", {Kind::Xf32, 32}},
      {"f16", {Kind::F16, 16}},
      {"bf16", {Kind::BF16, 16}},
      {"i32", {Kind::Signed, 32}},
      {"i8", {Kind::Signed, 8}},
      {"iu8", {Kind::Unsigned, 8}},
      {"iu4", {Kind::Unsigned, 4}},
      {"fp8", {Kind::Mini, 8, &MiniFloat::getFp8(chip.hasFnuzFp8())}},
      {"bf8", {Kind::Mini, 8, &MiniFloat::getBf8(chip.hasFnuzFp8())}},
      {"fp6", {Kind::Mini, 6, &MiniFloat::getFp6()}},
      {"bf6", {Kind::Mini, 6, &MiniFloat::getBf6()}},
      {"fp4", {Kind::Mini, 4, &MiniFloat::getFp4()}}};
  for (const auto &[known, element] : elements)
    if (known == name)
      return element;
  return std::nullopt;
}

static unsigned getCycles(const MatrixInstruction &op, const Chip &chip) {
  Element element = op.factors[0].element;
  unsigned bits = std::max(element.bits, op.factors[1].element.bits);
  if (chip.is(Family::Rdna3))
    return bits == 4 ? 16 : 32;
  if (chip.is(Family::Rdna4))
    return bits == 16 ? 16 : 8;
  if (chip.is(Family::Gfx1250))
    return element.kind == Kind::Mini || bits == 16 ? 8 : 16;
  // At M = 16. M = 32 has half the k, and takes twice as long.
  unsigned cycles = 16;
  if (element.kind == Kind::F64)
    cycles = chip.is(Family::Cdna4) ? 64 : 32;
  else if (element.kind == Kind::F32 || chip.is(Family::Cdna1, Family::Cdna2) ||
           (op.numElements == 32 && bits == 8))
    cycles = 32;
  return cycles * op.m / 16;
}

static void layOut(MatrixInstruction &op, const Chip &chip, unsigned lanes) {
  unsigned groups = lanes / op.m, kGroups = op.isDuplicated ? 1 : groups;
  op.numElements = op.k / kGroups;
  for (Factor &factor : op.factors) {
    // A lane's k are one run, but for these, which have two. The order on
    // gfx1250 is disputed, but any gives the same sums if A and B share it.
    unsigned run = op.numElements;
    if ((op.numElements == 32 && factor.element.bits == 8) ||
        (chip.isGfx12() && factor.element.bits == 16))
      run /= 2;
    for (unsigned k = 0; k < op.k; ++k) {
      unsigned element = k % run + k / (run * kGroups) * run;
      factor.slices[k] = element * kMaxLanes + k / run % kGroups * op.m;
    }
  }
  op.numResults = op.m / groups;
  // Lane groups take turns with this many rows each.
  unsigned run = chip.isGfx12()                                   ? 8
                 : op.isDuplicated || op.result.kind == Kind::F64 ? 1
                                                                  : 4;
  for (unsigned e = 0; e < op.numResults; ++e)
    for (unsigned group = 0; group < groups; ++group)
      op.rows[e * groups + group] = (e / run * groups + group) * run + e % run;
  op.resultStep = op.isDuplicated ? 32 : op.result.bits;
}

static void takeWmmaModifiers(MatrixInstruction &op, Syntax &syntax) {
  unsigned low = syntax.takeBits("neg_lo"), high = syntax.takeBits("neg_hi");
  for (auto [i, factor] : enumerate(op.factors))
    if (factor.element.kind == Kind::F32)
      factor.negate = (low >> i & 1) << 31;
    else if (factor.element.kind != Kind::Unsigned)
      factor.negate = (low >> i & 1) << 15 | (high >> i & 1) << 31;
    else if (low >> i & 1)
      factor.element.kind = Kind::Signed;
  op.c.neg = low >> 2 & 1;
  op.c.abs = high >> 2 & 1;
  op.saturates = op.result.kind == Kind::Signed && syntax.takeFlag("clamp");
  if (op.result.bits != 16)
    return;
  if (op.isDuplicated)
    op.resultShift = syntax.takeBits("op_sel") & 4 ? 16 : 0;
  if (op.c.kind == Operand::Kind::Float) {
    auto value = static_cast<float>(op.c.real);
    op.c.kind = Operand::Kind::Integer;
    op.c.integer =
        int64_t(0x10001) *
        (op.result.kind == Kind::F16 ? toHalf(value) : toBFloat(value));
  }
}

static void takeMfmaModifiers(MatrixInstruction &op, Syntax &syntax) {
  unsigned negate = syntax.takeBits("neg");
  op.c.neg = negate >> 2 & 1;
  unsigned low = syntax.takeBits("op_sel"), high = syntax.takeBits("op_sel_hi");
  for (auto [i, factor] : enumerate(op.factors)) {
    factor.negate = (negate >> i & 1) << 31;
    factor.scaleByte = (low >> i & 1) + 2 * (high >> i & 1);
    if (syntax.operands.size() == 6)
      factor.scale = syntax.operands[4 + i];
  }
}

/// The types of A and B, from what follows the shape in the mnemonic.
static std::pair<StringRef, StringRef> takeFactorTypes(StringRef suffix,
                                                       Syntax &syntax) {
  suffix.consume_front("_");
  suffix.consume_back("_1k");
  auto [first, second] = suffix.split('_');
  if (suffix != "f8f6f4")
    return {first, second.empty() ? first : second};
  static constexpr const char *kFormats[] = {"fp8", "bf8", "fp6", "bf6",
                                             "fp4", "",    "",    ""};
  return {kFormats[syntax.takeInteger("cbsz").value_or(0) & 7],
          kFormats[syntax.takeInteger("blgp").value_or(0) & 7]};
}

InstructionPtr pumice::sim::decodeMatrix(Syntax &syntax, const Kernel &kernel) {
  const Chip &chip = *kernel.chip;
  StringRef name = syntax.mnemonic;
  bool isWmma = name.consume_front("v_wmma_");
  if (isWmma ? kernel.waveSize != 32 : !name.consume_front("v_mfma_"))
    return nullptr;
  name.consume_front("scale_");
  auto [resultName, rest] = name.split('_');
  auto op = std::make_unique<MatrixInstruction>();
  unsigned n = 0;
  if (rest.consumeInteger(10, op->m) || !rest.consume_front("x") ||
      rest.consumeInteger(10, n) || !rest.consume_front("x") ||
      rest.consumeInteger(10, op->k))
    return nullptr;
  auto [aName, bName] = takeFactorTypes(rest, syntax);
  auto a = parseElement(aName, chip), b = parseElement(bName, chip);
  auto result = parseElement(resultName, chip);
  if (!a || !b || !result || op->m < 16 || syntax.operands.size() < 4)
    return nullptr;
  // Scales, and factors of two widths, would need the true order of k.
  if (isWmma && (rest.contains("f8f6f4") || op->m != n))
    return nullptr;

  op->factors[0].element = *a;
  op->factors[1].element = *b;
  op->result = *result;
  op->isDuplicated = chip.isGfx11();
  op->flushes = a->bits == 16 && chip.flushesInDots();
  op->truncates = a->bits == 16 && chip.truncatesInDots();
  op->d = syntax.operands[0];
  op->c = syntax.operands[3];
  unsigned resultBits = op->isDuplicated ? 32 : result->bits;
  // An instruction of several blocks has more results than this.
  if (op->d.count * 32u * kernel.waveSize != op->m * n * resultBits)
    return nullptr;
  layOut(*op, chip, kernel.waveSize);
  for (auto [factor, operand] : zip(op->factors, drop_begin(syntax.operands))) {
    factor.reg = operand.reg;
    if (!operand.isVector() ||
        operand.count * 32u < op->numElements * factor.element.bits)
      return nullptr;
  }
  if (isWmma)
    takeWmmaModifiers(*op, syntax);
  else
    takeMfmaModifiers(*op, syntax);

  op->cycles = getCycles(*op, chip);
  op->tileSize = op->m;
  op->depth = op->k;
  op->factorBits = std::max(a->bits, b->bits);
  if (chip.is(Family::Rdna3, Family::Rdna4) || a->kind == Kind::F64 ||
      (a->kind == Kind::F32 && !chip.is(Family::Cdna1, Family::Cdna2)))
    op->rate = Rate::Exclusive;
  op->addWrite(op->d);
  for (const Operand &operand : drop_begin(syntax.operands))
    op->addRead(operand);
  return op;
}
