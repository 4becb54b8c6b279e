// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The scalar ALU. Its floating-point instructions are decoded as vector ones
// with a scalar destination.

#include "Isa/VectorOps.h"
#include "Numerics.h"
#include "Wave.h"

#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace pumice::sim;

namespace {
/// The sources are widened as their types say. `scc` is in and out.
struct Inputs {
  uint64_t a, b;
  bool &scc;

  int64_t signedA() const { return static_cast<int64_t>(a); }
  int64_t signedB() const { return static_cast<int64_t>(b); }

  /// These three return the result and set SCC from it.
  uint64_t carry(uint64_t result) const {
    scc = result >> 32;
    return result;
  }
  uint64_t overflow(int64_t result) const {
    scc = !isInt<32>(result);
    return result;
  }
  uint64_t choose(bool first) const {
    scc = first;
    return first ? a : b;
  }
};

using Function = uint64_t (*)(Inputs);

enum Flags : uint8_t {
  SetsScc = 1,
  /// SCC becomes whether the result is not zero.
  TestsResult = 2,
  ReadsScc = 4,
  /// The destination is also the first source.
  Updates = 8,
};

/// The signature is the destination, a colon and the sources: u and i are 32
/// bits, U and I are 64, and - is no destination.
struct ScalarOp {
  StringRef signature;
  unsigned flags;
  Function function;
};
using Table = StringMap<ScalarOp>;
} // namespace

#define OP(EXPRESSION) [](Inputs x) -> uint64_t { return EXPRESSION; }

static uint64_t extractField(uint64_t value, uint64_t control, unsigned bits,
                             bool isSigned) {
  unsigned offset = control & (bits - 1), width = control >> 16 & 127;
  value = isSigned ? static_cast<int64_t>(value) >> offset : value >> offset;
  if (width == 0 || width >= bits)
    return width ? value : 0;
  return isSigned ? SignExtend64(value, width)
                  : value & maskTrailingOnes<uint64_t>(width);
}

static void addArithmetic(Table &table) {
  table["add_u32"] = {"u:uu", SetsScc, OP(x.carry(x.a + x.b))};
  table["sub_u32"] = {"u:uu", SetsScc, OP(x.carry(x.a - x.b))};
  table["addc_u32"] = {"u:uu", SetsScc | ReadsScc,
                       OP(x.carry(x.a + x.b + x.scc))};
  table["subb_u32"] = {"u:uu", SetsScc | ReadsScc,
                       OP(x.carry(x.a - x.b - x.scc))};
  table["add_i32"] = {"u:ii", SetsScc,
                      OP(x.overflow(x.signedA() + x.signedB()))};
  table["sub_i32"] = {"u:ii", SetsScc,
                      OP(x.overflow(x.signedA() - x.signedB()))};
  table["addk_i32"] = {"u:ii", SetsScc | Updates, table["add_i32"].function};
  table["add_nc_u64"] = {"U:UU", 0, OP(x.a + x.b)};
  table["sub_nc_u64"] = {"U:UU", 0, OP(x.a - x.b)};
  table["mul_u64"] = {"U:UU", 0, OP(x.a * x.b)};
  table["mul_i32"] = {"u:uu", 0, OP(x.a * x.b)};
  table["mulk_i32"] = {"u:ii", Updates, OP(x.a * x.b)};
  table["mul_hi_u32"] = {"u:uu", 0, OP(x.a * x.b >> 32)};
  table["mul_hi_i32"] = {"u:ii", 0, OP(x.a * x.b >> 32)};
  table["lshl1_add_u32"] = {"u:uu", SetsScc, OP(x.carry(2 * x.a + x.b))};
  table["lshl2_add_u32"] = {"u:uu", SetsScc, OP(x.carry(4 * x.a + x.b))};
  table["lshl3_add_u32"] = {"u:uu", SetsScc, OP(x.carry(8 * x.a + x.b))};
  table["lshl4_add_u32"] = {"u:uu", SetsScc, OP(x.carry(16 * x.a + x.b))};
  table["min_u32"] = {"u:uu", SetsScc, OP(x.choose(x.a < x.b))};
  table["max_u32"] = {"u:uu", SetsScc, OP(x.choose(x.a > x.b))};
  table["min_i32"] = {"u:ii", SetsScc, OP(x.choose(x.signedA() < x.signedB()))};
  table["max_i32"] = {"u:ii", SetsScc, OP(x.choose(x.signedA() > x.signedB()))};
  table["abs_i32"] = {"u:i", TestsResult, OP(std::abs(x.signedA()))};
  table["absdiff_i32"] = {"u:ii", TestsResult,
                          OP(std::abs(SignExtend64<32>(x.a - x.b)))};
  table["sext_i32_i8"] = {"u:u", 0, OP(SignExtend64<8>(x.a))};
  table["sext_i32_i16"] = {"u:u", 0, OP(SignExtend64<16>(x.a))};
}

static void addBits(Table &table) {
  auto addBoth = [&](const std::string &name, StringRef narrow, StringRef wide,
                     unsigned flags, Function function) {
    table[name + "_b32"] = {narrow, flags, function};
    table[name + "_b64"] = {wide, flags, function};
  };
  auto addLogic = [&](const std::string &name, Function function) {
    addBoth(name, "u:uu", "U:UU", TestsResult, function);
  };
  addLogic("and", OP(x.a & x.b));
  addLogic("or", OP(x.a | x.b));
  addLogic("xor", OP(x.a ^ x.b));
  addLogic("nand", OP(~(x.a & x.b)));
  addLogic("nor", OP(~(x.a | x.b)));
  addLogic("xnor", OP(~(x.a ^ x.b)));
  addLogic("andn1", OP(~x.a & x.b));
  addLogic("andn2", OP(x.a & ~x.b));
  addLogic("orn1", OP(~x.a | x.b));
  addLogic("orn2", OP(x.a | ~x.b));
  addBoth("not", "u:u", "U:U", TestsResult, OP(~x.a));
  addBoth("mov", "u:u", "U:U", 0, OP(x.a));
  addBoth("cselect", "u:uu", "U:UU", ReadsScc, OP(x.scc ? x.a : x.b));
  addBoth("cmov", "u:uu", "U:UU", ReadsScc | Updates, OP(x.scc ? x.b : x.a));
  addBoth("bcnt1_i32", "u:u", "u:U", TestsResult, OP(popcount(x.a)));
  addBoth("ff1_i32", "u:u", "u:U", 0, OP(x.a ? countr_zero(x.a) : -1));
  table["movk_i32"] = {"u:i", 0, OP(x.a)};
  table["cmovk_i32"] = {"u:ii", ReadsScc | Updates, OP(x.scc ? x.b : x.a)};
  table["bcnt0_i32_b32"] = {"u:u", TestsResult, OP(32 - popcount(x.a))};
  table["bcnt0_i32_b64"] = {"u:U", TestsResult, OP(64 - popcount(x.a))};
  table["flbit_i32_b32"] = {"u:u", 0, OP(x.a ? countl_zero(x.a) - 32 : -1)};
  table["flbit_i32_b64"] = {"u:U", 0, OP(x.a ? countl_zero(x.a) : -1)};
  table["flbit_i32"] = {"u:i", 0, OP(countSignBits(int32_t(x.a)))};
  table["flbit_i32_i64"] = {"u:I", 0, OP(countSignBits(x.signedA()))};
  table["brev_b32"] = {"u:u", 0, OP(reverseBits(x.a) >> 32)};
  table["brev_b64"] = {"U:U", 0, OP(reverseBits(x.a))};
  table["lshl_b32"] = {"u:uu", TestsResult, OP(x.a << x.b % 32)};
  table["lshl_b64"] = {"U:Uu", TestsResult, OP(x.a << x.b % 64)};
  table["lshr_b32"] = {"u:uu", TestsResult, OP(x.a >> x.b % 32)};
  table["lshr_b64"] = {"U:Uu", TestsResult, OP(x.a >> x.b % 64)};
  table["ashr_i32"] = {"u:iu", TestsResult, OP(x.signedA() >> x.b % 32)};
  table["ashr_i64"] = {"U:Iu", TestsResult, OP(x.signedA() >> x.b % 64)};
  table["bfm_b32"] = {"u:uu", 0, OP(((1ull << x.a % 32) - 1) << x.b % 32)};
  table["bfm_b64"] = {"U:uu", 0, OP(((1ull << x.a % 64) - 1) << x.b % 64)};
  table["bfe_u32"] = {"u:uu", TestsResult,
                      OP(extractField(x.a, x.b, 32, false))};
  table["bfe_i32"] = {"u:iu", TestsResult,
                      OP(extractField(x.a, x.b, 32, true))};
  table["bfe_u64"] = {"U:Uu", TestsResult,
                      OP(extractField(x.a, x.b, 64, false))};
  table["bfe_i64"] = {"U:Iu", TestsResult,
                      OP(extractField(x.a, x.b, 64, true))};
  table["bitset0_b32"] = {"u:uu", Updates, OP(x.a & ~(1ull << x.b % 32))};
  table["bitset0_b64"] = {"U:Uu", Updates, OP(x.a & ~(1ull << x.b % 64))};
  table["bitset1_b32"] = {"u:uu", Updates, OP(x.a | 1ull << x.b % 32)};
  table["bitset1_b64"] = {"U:Uu", Updates, OP(x.a | 1ull << x.b % 64)};
  table["bitcmp0_b32"] = {"-:uu", TestsResult, OP(~x.a >> x.b % 32 & 1)};
  table["bitcmp0_b64"] = {"-:Uu", TestsResult, OP(~x.a >> x.b % 64 & 1)};
  table["bitcmp1_b32"] = {"-:uu", TestsResult, OP(x.a >> x.b % 32 & 1)};
  table["bitcmp1_b64"] = {"-:Uu", TestsResult, OP(x.a >> x.b % 64 & 1)};
  table["pack_ll_b32_b16"] = {"u:uu", 0, OP((x.a & 0xffff) | x.b << 16)};
  table["pack_lh_b32_b16"] = {"u:uu", 0, OP((x.a & 0xffff) | x.b >> 16 << 16)};
  table["pack_hl_b32_b16"] = {"u:uu", 0, OP(x.a >> 16 | x.b << 16)};
  table["pack_hh_b32_b16"] = {"u:uu", 0, OP(x.a >> 16 | x.b >> 16 << 16)};
}

static void addComparisons(Table &table) {
  // Widened, 32-bit values of either sign compare rightly as signed ones.
  std::pair<std::string, Function> comparisons[] = {
      {"eq", OP(x.a == x.b)},
      {"lg", OP(x.a != x.b)},
      {"lt", OP(x.signedA() < x.signedB())},
      {"le", OP(x.signedA() <= x.signedB())},
      {"gt", OP(x.signedA() > x.signedB())},
      {"ge", OP(x.signedA() >= x.signedB())}};
  for (const auto &[name, function] : comparisons)
    for (std::string prefix : {"cmp_", "cmpk_"}) {
      table[prefix + name + "_u32"] = {"-:uu", TestsResult, function};
      table[prefix + name + "_i32"] = {"-:ii", TestsResult, function};
    }
  table["cmp_eq_u64"] = {"-:UU", TestsResult, OP(x.a == x.b)};
  table["cmp_lg_u64"] = {"-:UU", TestsResult, OP(x.a != x.b)};
}

#undef OP

/// gfx11 and gfx12 renamed these; the table has the gfx9 names.
static std::string getOldName(StringRef name) {
  static constexpr std::pair<StringLiteral, StringLiteral> kRenamed[] = {
      {"add_co_ci", "addc"},
      {"sub_co_ci", "subb"},
      {"_co_", "_"},
      {"_not0", "n1"},
      {"_not1", "n2"},
      {"ctz_", "ff1_"},
      {"clz_i32_u", "flbit_i32_b"},
      {"cls_", "flbit_"}};
  std::string old = name.str();
  for (auto [now, before] : kRenamed)
    if (size_t at = old.find(now); at != std::string::npos)
      old.replace(at, now.size(), before);
  return old;
}

static const ScalarOp *findScalarOp(StringRef name) {
  static const Table table = [] {
    Table table;
    addArithmetic(table);
    addBits(table);
    addComparisons(table);
    return table;
  }();
  auto it = table.find(name);
  return it == table.end() ? nullptr : &it->second;
}

static uint64_t read(const Wave &wave, const Operand &operand, char type) {
  if (type == 'u')
    return wave.get32(operand);
  if (type == 'i' || (type == 'I' && operand.kind == Operand::Kind::Literal))
    return SignExtend64<32>(wave.get32(operand));
  return wave.get64(operand);
}

/// s_and_saveexec and its kin: EXEC = op(source, EXEC).
static InstructionPtr makeExecUpdate(const ScalarOp &op, Syntax &syntax,
                                     bool savesOld) {
  Operand result = syntax.operands[0], source = syntax.operands[1];
  char type = op.signature[0];
  unsigned count = type == 'U' ? 2 : 1;
  InstructionPtr instruction =
      makeInstruction(Unit::Scalar, [=, function = op.function](Wave &wave) {
        Operand exec = Operand::makeRegister(kExec);
        bool unused = false;
        uint64_t old = read(wave, exec, type);
        wave.setScalar(kExec, count,
                       function({read(wave, source, type), old, unused}));
        uint64_t now = read(wave, exec, type);
        wave.setScalar(result.reg, count, savesOld ? old : now);
        wave.scalars[kScc] = now != 0;
      });
  instruction->addRead(source);
  instruction->addRead(kExec, count);
  instruction->addWrite(result);
  instruction->addWrite(kExec, count);
  instruction->addWrite(kScc);
  return instruction;
}

/// s_movrels and s_movreld, which add M0 to the number of a register.
static InstructionPtr makeRelativeMove(Syntax &syntax, bool movesSource) {
  Operand result = syntax.operands[0], source = syntax.operands[1];
  InstructionPtr instruction = makeInstruction(Unit::Scalar, [=](Wave &wave) {
    Operand from = source, to = result;
    Operand &moved = movesSource ? from : to;
    if (uint64_t(moved.reg) + wave.scalars[kM0] + to.count > kVcc)
      return wave.fail("m0 indexes past the scalar registers");
    moved.reg += wave.scalars[kM0];
    wave.setScalar(to.reg, to.count,
                   read(wave, from, to.count == 2 ? 'U' : 'u'));
  });
  instruction->addRead(source);
  instruction->addRead(kM0);
  instruction->addWrite(result);
  return instruction;
}

InstructionPtr pumice::sim::decodeScalar(Syntax &syntax, const Kernel &) {
  if (!syntax.mnemonic.starts_with("s_") || syntax.operands.size() < 2)
    return nullptr;
  std::string name = getOldName(syntax.mnemonic.drop_front(2));
  if (StringRef(name).starts_with("movrel") && name[7] == '_')
    return makeRelativeMove(syntax, name[6] == 's');
  for (StringRef infix : {"_saveexec", "_wrexec"})
    if (size_t at = name.find(infix); at != std::string::npos) {
      const ScalarOp *op = findScalarOp(name.erase(at, infix.size()));
      return op ? makeExecUpdate(*op, syntax, infix == "_saveexec") : nullptr;
    }
  const ScalarOp *op = findScalarOp(name);
  if (!op)
    return nullptr;

  char type = op->signature[0];
  StringRef types = op->signature.drop_front(2);
  ArrayRef<Operand> sources = syntax.operands;
  Operand result = type == '-' ? Operand::makeRegister(kNull) : sources[0];
  if (type != '-' && !(op->flags & Updates))
    sources = sources.drop_front();
  if (sources.size() != types.size())
    return nullptr;
  Operand a = sources.front(), b = sources.back();
  // The instructions with a k hold a 16-bit constant.
  if (StringRef(name).split('_').first.ends_with("k") && types.back() == 'i') {
    b = Operand::makeInteger(SignExtend64<16>(b.integer));
    a = sources.size() == 1 ? b : a;
  }

  InstructionPtr instruction = makeInstruction(Unit::Scalar, [=](Wave &wave) {
    bool scc = wave.scalars[kScc];
    uint64_t value = op->function(
        {read(wave, a, types.front()), read(wave, b, types.back()), scc});
    if (type == 'u')
      value = Lo_32(value);
    wave.setScalar(result.reg, type == 'U' ? 2 : 1, value);
    wave.scalars[kScc] = op->flags & TestsResult ? value != 0 : scc;
  });
  for (const Operand &source : sources)
    instruction->addRead(source);
  instruction->addWrite(result);
  if (op->flags & ReadsScc)
    instruction->addRead(kScc);
  if (op->flags & (SetsScc | TestsResult))
    instruction->addWrite(kScc);
  return instruction;
}
