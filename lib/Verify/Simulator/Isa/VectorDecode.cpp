// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns the text of a vector ALU instruction into the parts that execute it.

#include "Isa/VectorAlu.h"
#include "Wave.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace pumice::sim;

const VectorOp *pumice::sim::findVectorOp(StringRef name) {
  static const VectorOpTable table = [] {
    VectorOpTable table;
    addIntegerOps(table);
    addFloatOps(table);
    return table;
  }();
  static constexpr std::pair<StringLiteral, StringLiteral> kRenamed[] = {
      {"_nc_", "_"},
      {"_num_", "_"},
      {"add_co_ci", "addc_co"},
      {"sub_co_ci", "subb_co"},
      {"subrev_co_ci", "subbrev_co"},
      {"mad_co_", "mad_"},
      {"dot2acc", "dot2c"},
      {"clz_i32_u32", "ffbh_u32"},
      {"ctz_i32_b32", "ffbl_b32"},
      {"cls_i32", "ffbh_i32"},
      {"cvt_pk_rtz", "cvt_pkrtz"},
      {"cvt_floor", "cvt_flr"},
      {"cvt_nearest", "cvt_rpi"},
      {"dx9_zero", "legacy"}};
  if (auto it = table.find(name); it != table.end())
    return &it->second;
  std::string old = name.str();
  for (auto [now, before] : kRenamed)
    if (size_t at = old.find(now); at != std::string::npos)
      old.replace(at, now.size(), before);
  auto it = table.find(old);
  return it == table.end() ? nullptr : &it->second;
}

static bool isFloatType(char type) { return StringRef("hbfd").contains(type); }

/// Gives a constant the bits that it has as `type`.
static Field makeField(Operand operand, char type, bool high = false) {
  bool isFloat = operand.kind == Operand::Kind::Float;
  bool isLiteral = operand.kind == Operand::Kind::Literal;
  if (isFloat && getTypeBits(type) == 16) {
    auto value = static_cast<float>(operand.real);
    operand.kind = Operand::Kind::Integer;
    operand.integer = type == 'b' ? asBits(value) >> 16 : toHalf(value);
  } else if (isLiteral && type == 'd') {
    operand.integer <<= 32;
  } else if (isLiteral && type == 'I') {
    operand.integer = SignExtend64<32>(operand.integer);
  }
  Field field = {operand, type};
  if (high || operand.high) {
    field.shift = 16;
    field.bits = 16;
  }
  return field;
}

/// One of the two 16-bit or 32-bit elements of a packed operand.
static Field makeElement(Operand operand, char type, bool second, bool negate) {
  operand.neg ^= negate;
  bool isFloat = operand.kind == Operand::Kind::Float;
  if (getTypeBits(type) == 16) {
    if (isFloat && !isFloatType(type))
      operand = Operand::makeInteger(operand.getBits32());
    return makeField(operand, type, second);
  }
  if (operand.isRegister()) {
    operand.reg += second;
    operand.count = 1;
  } else if (second) {
    operand.kind = Operand::Kind::Integer;
    operand.integer = isFloat ? 0 : operand.integer >> 32;
  }
  return {operand, type};
}

static Field makeHalfResult(const Operand &operand, char type, bool high) {
  return {operand, type,    uint8_t(high || operand.high ? 16 : 0),
          16,      nullptr, true};
}

/// Takes an SDWA selector such as src0_sel:WORD_1.
static void takeSelector(Syntax &syntax, const Twine &name, Field &field) {
  StringRef text = syntax.take(name.str()).value_or("DWORD");
  if (text == "DWORD")
    return;
  field.bits = text.starts_with("BYTE") ? 8 : 16;
  field.shift = field.bits * (text.back() - '0');
}

/// The relations for which a comparison holds.
static std::optional<unsigned> parsePredicate(StringRef name) {
  constexpr unsigned kOrdered = Less | Equal | Greater, kAll = 15;
  bool negated = name != "ne" && name.consume_front("n");
  auto set = StringSwitch<std::optional<unsigned>>(name)
                 .Case("f", 0)
                 .Case("lt", Less)
                 .Case("eq", Equal)
                 .Case("le", Less | Equal)
                 .Case("gt", Greater)
                 .Cases({"lg", "ne"}, Less | Greater)
                 .Case("ge", Greater | Equal)
                 .Case("o", kOrdered)
                 .Case("u", Unordered)
                 .Cases({"t", "tru"}, kAll)
                 .Default(std::nullopt);
  return set && negated ? *set ^ kAll : set;
}

namespace {
/// Appends the parts of one operation. Each method returns false if the
/// operation is not known.
class PartBuilder {
public:
  PartBuilder(const Kernel &kernel, bool isScalar)
      : kernel(kernel), isScalar(isScalar) {}

  /// `name` is the mnemonic without its prefix.
  bool add(StringRef name, Syntax &syntax);

  InstructionPtr finish(std::optional<LaneShuffle> shuffle) {
    auto instruction = std::make_unique<VectorInstruction>(
        parts, kernel.waveSize, shuffle, isScalar);
    instruction->rate = rate;
    instruction->writesExec = writesExec;
    if (writesExec)
      instruction->addWrite(getMask(kExec));
    return instruction;
  }

private:
  bool addPlain(StringRef name, Syntax &syntax, unsigned constant = 0);
  bool addComparison(StringRef name, Syntax &syntax);
  bool addPacked(StringRef name, Syntax &syntax);
  bool addMixed(StringRef name, Syntax &syntax);
  bool addNarrowConversion(StringRef name, Syntax &syntax);
  bool addSwap(char type, Syntax &syntax);

  const VectorOp *findOp(StringRef name, Syntax &syntax, Part &part);
  void placeResult(const VectorOp &op, bool high, Syntax &syntax, Field &field);
  Field makeNarrowField(const Operand &operand, StringRef type) const;
  Operand getMask(unsigned reg) const {
    return Operand::makeRegister(reg, kernel.waveSize / 32);
  }

  const Kernel &kernel;
  bool isScalar;
  SmallVector<Part, 2> parts;
  Rate rate = Rate::Full;
  bool writesExec = false;
};
} // namespace

/// Also takes the output modifiers, since a clamp can select the operation.
const VectorOp *PartBuilder::findOp(StringRef name, Syntax &syntax,
                                    Part &part) {
  const VectorOp *op = findVectorOp(name);
  if (op && isFloatType(op->signature[0])) {
    part.clamp = syntax.takeFlag("clamp");
    part.multiplier =
        static_cast<float>(syntax.takeInteger("mul").value_or(1)) /
        static_cast<float>(syntax.takeInteger("div").value_or(1));
  } else if (syntax.takeFlag("clamp")) {
    op = findVectorOp((name + "_clamp").str());
  }
  if (op) {
    part.function = op->function;
    rate = std::max(rate, op->rate);
  }
  return op;
}

void PartBuilder::placeResult(const VectorOp &op, bool high, Syntax &syntax,
                              Field &field) {
  if (syntax.isSdwa) {
    takeSelector(syntax, "dst_sel", field);
    StringRef unused = syntax.take("dst_unused").value_or("");
    field.keepsRest = unused == "UNUSED_PRESERVE";
    field.operand.sext = unused == "UNUSED_SEXT";
  } else if (getTypeBits(field.type) == 16 && !isScalar &&
             (kernel.chip->isRdna() || high ||
              (op.flags & VectorOp::KeepsOtherHalf))) {
    field = makeHalfResult(field.operand, field.type, high);
  }
}

bool PartBuilder::addPlain(StringRef name, Syntax &syntax, unsigned constant) {
  Part part;
  const VectorOp *op = findOp(name, syntax, part);
  if (!op)
    return false;
  StringRef types = StringRef(op->signature).drop_front(2);
  SmallVector<unsigned, 8> selects = syntax.takeList("op_sel");
  bool isHalfResult = getTypeBits(op->signature[0]) == 16;
  bool highResult = isHalfResult && !selects.empty() && selects.back();
  selects.resize(kMaxSources);

  ArrayRef<Operand> operands = syntax.operands;
  Operand result = operands.front();
  part.result = {result, op->signature[0]};
  placeResult(*op, highResult, syntax, part.result);
  unsigned numResults = op->maskFunction ? 2 : 1;
  SmallVector<Operand, 6> sources(operands.drop_front(numResults));
  if (op->flags & VectorOp::Accumulates) {
    selects[sources.size()] = highResult;
    sources.push_back(result);
  }

  unsigned next = 0;
  if (op->flags & VectorOp::SplitsHalves) {
    unsigned high = syntax.takeBits("op_sel_hi", 7);
    unsigned negLow = syntax.takeBits("neg_lo");
    unsigned negHigh = syntax.takeBits("neg_hi");
    for (; next < 2; ++next) {
      part.sources.push_back(makeElement(sources[next], types[0], selects[next],
                                         negLow >> next & 1));
      part.sources.push_back(makeElement(
          sources[next], types[0], high >> next & 1, negHigh >> next & 1));
    }
    sources[2].neg ^= negLow >> 2 & 1;
    types = types.take_back();
  }
  for (char type : types) {
    if (type == 'k' || type == 'l') {
      part.sources.push_back({Operand::makeInteger(constant), type});
    } else if (next < sources.size()) {
      part.sources.push_back(makeField(sources[next], type, selects[next]));
      takeSelector(syntax, "src" + Twine(next) + "_sel", part.sources.back());
      ++next;
    } else if (type == 'm') {
      part.sources.push_back({getMask(kVcc), type});
    } else {
      return false;
    }
  }
  parts.push_back(part);
  if (op->maskFunction && operands[1].reg != kNull)
    parts.push_back({op->maskFunction, part.sources, {operands[1], 'm'}});
  return next == sources.size();
}

bool PartBuilder::addComparison(StringRef name, Syntax &syntax) {
  auto [kind, rest] = name.split('_');
  auto [predicate, type] = rest.split('_');
  writesExec = kind == "cmpx";
  if (syntax.operands.size() == 2)
    syntax.operands.insert(syntax.operands.begin(),
                           Operand::makeRegister(isScalar ? kScc : kNull));
  if (predicate == "class")
    return addPlain(("cmp_" + rest).str(), syntax);
  std::optional<unsigned> relations = parsePredicate(predicate);
  return relations && addPlain(("cmp_" + type).str(), syntax, *relations);
}

bool PartBuilder::addPacked(StringRef name, Syntax &syntax) {
  unsigned selects[] = {syntax.takeBits("op_sel"),
                        syntax.takeBits("op_sel_hi", 7)};
  unsigned negates[] = {syntax.takeBits("neg_lo"), syntax.takeBits("neg_hi")};
  Part prototype;
  const VectorOp *op = findOp(name, syntax, prototype);
  if (!op)
    return false;
  char type = op->signature[0];
  StringRef types = StringRef(op->signature).drop_front(2);
  Operand result = syntax.operands.front();
  SmallVector<Operand, 6> sources(drop_begin(syntax.operands));
  if (op->flags & VectorOp::Accumulates)
    sources.push_back(result);
  bool isMove = name == "mov_b32";
  if (sources.size() != types.size() + isMove)
    return false;
  if (type == 'f')
    rate = Rate::Exclusive;
  // gfx12 reads only 32 bits of a scalar, and uses them for both elements.
  if (getTypeBits(type) == 32 && kernel.chip->isGfx12())
    for (auto [i, source] : enumerate(sources))
      if (!source.isVector())
        for (unsigned &select : selects)
          select &= ~(1u << i);

  for (unsigned half = 0; half < 2; ++half) {
    Part &part = parts.emplace_back(prototype);
    part.result = getTypeBits(type) == 16
                      ? makeHalfResult(result, type, half)
                      : makeElement(result, type, half, false);
    // The move takes each result from an operand of its own.
    if (isMove)
      part.sources.push_back(
          makeElement(sources[half], type, selects[0] >> half & 1, false));
    else
      for (unsigned i = 0; i < types.size(); ++i)
        part.sources.push_back(makeElement(sources[i], types[i],
                                           selects[half] >> i & 1,
                                           negates[half] >> i & 1));
  }
  return true;
}

/// An f32 multiply-add, any of whose operands may be an f16 or a bf16.
bool PartBuilder::addMixed(StringRef name, Syntax &syntax) {
  Part &part = parts.emplace_back();
  findOp("fma_f32", syntax, part);
  char half = name.ends_with("bf16") ? 'b' : 'h';
  unsigned high = syntax.takeBits("op_sel");
  unsigned isHalf = syntax.takeBits("op_sel_hi");
  for (auto [i, operand] : enumerate(drop_begin(syntax.operands)))
    part.sources.push_back(isHalf >> i & 1
                               ? makeField(operand, half, high >> i & 1)
                               : makeField(operand, 'f'));
  Operand result = syntax.operands.front();
  part.result =
      name.starts_with("fma_mix_f32")
          ? Field{result, 'f'}
          : makeHalfResult(result, half, name.starts_with("fma_mixhi"));
  return part.sources.size() == 3;
}

/// Element 0 of `operand`. The type is 0 for a name that is not known.
Field PartBuilder::makeNarrowField(const Operand &operand,
                                   StringRef type) const {
  bool fnuz = kernel.chip->hasFnuzFp8();
  if (type == "f32")
    return {operand, 'f'};
  if (type == "f16" || type == "bf16")
    return makeHalfResult(operand, type == "f16" ? 'h' : 'b', false);
  if (type == "fp4")
    return {operand, 'q', 0, 4, &MiniFloat::getFp4(), true};
  if (type == "fp8")
    return {operand, 'q', 0, 8, &MiniFloat::getFp8(fnuz), true};
  if (type == "bf8")
    return {operand, 'q', 0, 8, &MiniFloat::getBf8(fnuz), true};
  return {operand, 0};
}

/// cvt_[scalef32_][pk_]TO_FROM, where one type is an 8-bit or 4-bit float.
bool PartBuilder::addNarrowConversion(StringRef name, Syntax &syntax) {
  bool isScaled = name.consume_front("scalef32_");
  unsigned count = name.consume_front("pk_") ? 2 : 1;
  auto [toName, fromName] = name.split('_');
  Field to = makeNarrowField(syntax.operands[0], toName);
  Field from = makeNarrowField(syntax.operands[1], fromName);
  if (!to.type || !from.type)
    return false;

  // Which group of `count` elements of the register is meant.
  SmallVector<unsigned, 8> selects = syntax.takeList("op_sel");
  unsigned toGroup = syntax.operands[0].high, fromGroup = 0;
  if (!selects.empty()) {
    toGroup |= toName == "fp4" && selects.size() == 4
                   ? selects[2] + 2 * selects[3]
                   : selects.back();
    fromGroup = selects[0] + (from.bits * count == 8 ? 2 * selects[1] : 0);
  }
  if (from.type == 'q') {
    Field selected;
    takeSelector(syntax, "src0_sel", selected);
    unsigned byte = syntax.takeInteger("byte_sel").value_or(0);
    from.shift = selected.shift + 8 * byte +
                 (from.operand.high ? 16 : fromGroup * count * from.bits);
  }
  if (to.bits * count < 32)
    to.shift = toGroup * count * to.bits;

  StringRef step = !isScaled        ? "cvt_f32_f16"
                   : to.type == 'q' ? "over_scale"
                                    : "times_scale";
  for (unsigned i = 0; i < count; ++i) {
    Part &part = parts.emplace_back();
    part.function = findVectorOp(step)->function;
    part.result = to;
    if (to.type == 'f')
      part.result = makeElement(to.operand, 'f', i, false);
    else
      part.result.shift += i * to.bits;
    if (from.type == 'f') {
      part.sources.push_back({syntax.operands[1 + i], 'f'});
    } else {
      part.sources.push_back(from);
      part.sources.back().operand = makeField(from.operand, from.type).operand;
      part.sources.back().shift += i * from.bits;
    }
    if (isScaled)
      part.sources.push_back({syntax.operands.back(), 'u'});
  }
  return true;
}

bool PartBuilder::addSwap(char type, Syntax &syntax) {
  for (unsigned i = 0; i < 2; ++i) {
    Operand to = syntax.operands[i];
    parts.push_back(
        {findVectorOp("mov_b32")->function,
         {makeField(syntax.operands[1 - i], type)},
         type == 'w' ? makeHalfResult(to, type, false) : Field{to, type}});
  }
  return true;
}

bool PartBuilder::add(StringRef name, Syntax &syntax) {
  if (syntax.operands.size() < 2)
    return false;
  // gfx1250 gives these the f32 form of a constant, whose bf16 is the high half
  // (llvm#183487).
  if (kernel.chip->is(Family::Gfx1250) && name.contains("bf16"))
    for (Operand &operand : syntax.operands)
      if (operand.kind == Operand::Kind::Float) {
        operand.integer = operand.getBits32();
        operand.kind = Operand::Kind::Integer;
      }
  if (name.starts_with("cmp"))
    return addComparison(name, syntax);
  if (name.consume_front("pk_"))
    return addPacked(name, syntax);
  if (name.starts_with("fma_mix"))
    return addMixed(name, syntax);
  if (name.starts_with("swap_b"))
    return addSwap(name == "swap_b16" ? 'w' : 'u', syntax);
  if ((name.contains("fp") || name.contains("bf8")) &&
      name.consume_front("cvt_"))
    return addNarrowConversion(name, syntax);
  if (name == "cvt_hi_f32_f16") {
    syntax.operands[1].high = true;
    name = "cvt_f32_f16";
  }
  if (name.starts_with("dot2") && name.contains("_f32_")) {
    StringRef flavour = kernel.chip->flushesInDots()     ? "_flushing"
                        : kernel.chip->truncatesInDots() ? "_truncating"
                                                         : "";
    return addPlain((name + flavour).str(), syntax);
  }
  if (name.contains("_i32_iu"))
    return addPlain(name, syntax, syntax.takeBits("neg_lo"));
  return addPlain(name, syntax, syntax.takeInteger("bitop3").value_or(0));
}

InstructionPtr pumice::sim::decodeVector(Syntax &syntax, const Kernel &kernel) {
  StringRef name = syntax.mnemonic;
  if (name == "v_nop")
    return makeInstruction(Unit::Vector, [](Wave &) {});
  bool isScalarUnit = (name.contains("_f16") || name.contains("_f32")) &&
                      name.consume_front("s_");
  bool isScalar = isScalarUnit || name.consume_front("v_s_");
  if (!isScalar && !name.consume_front("v_"))
    return nullptr;
  PartBuilder builder(kernel, isScalar);
  if (!builder.add(name, syntax))
    return nullptr;
  InstructionPtr instruction = builder.finish(takeLaneShuffle(syntax));
  if (isScalarUnit)
    instruction->unit = Unit::Scalar;
  return instruction;
}

InstructionPtr pumice::sim::decodeDualVector(Syntax &x, Syntax &y,
                                             const Kernel &kernel) {
  PartBuilder builder(kernel, /*isScalar=*/false);
  for (Syntax *half : {&x, &y}) {
    StringRef name = half->mnemonic;
    if (!name.consume_front("v_dual_") || !builder.add(name, *half) ||
        half->hasModifiers())
      return nullptr;
  }
  return builder.finish(std::nullopt);
}
