// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/Syntax.h"

#include "Memory.h"
#include "Numerics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace pumice::sim;

uint32_t Operand::getBits32() const {
  return kind == Kind::Float ? asBits(static_cast<float>(real)) : integer;
}

uint64_t Operand::getBits64() const {
  return kind == Kind::Float ? std::bit_cast<uint64_t>(real) : integer;
}

static std::optional<Operand> parseNamed(StringRef text) {
  auto reg = Operand::makeRegister;
  auto constant = [](uint64_t value) {
    return Operand::makeInteger(static_cast<int64_t>(value));
  };
  return StringSwitch<std::optional<Operand>>(text)
      .Case("off", Operand())
      .Case("vcc", reg(kVcc, 2))
      .Case("vcc_lo", reg(kVcc, 1))
      .Case("vcc_hi", reg(kVcc + 1, 1))
      .Case("exec", reg(kExec, 2))
      .Case("exec_lo", reg(kExec, 1))
      .Case("exec_hi", reg(kExec + 1, 1))
      .Case("flat_scratch", reg(kFlatScratch, 2))
      .Case("flat_scratch_lo", reg(kFlatScratch, 1))
      .Case("flat_scratch_hi", reg(kFlatScratch + 1, 1))
      .Case("m0", reg(kM0, 1))
      .Case("src_scc", reg(kScc, 1))
      .Case("null", reg(kNull, 1))
      .Case("src_shared_base", constant(GlobalMemory::kSharedAperture))
      .Case("src_private_base", constant(GlobalMemory::kPrivateAperture))
      .Default(std::nullopt);
}

static std::optional<Operand> parseRegister(StringRef text) {
  unsigned base = 0, limit = 256;
  if (text.consume_front("v")) {
    base = kVgpr0;
    limit = kAgpr0 - kVgpr0;
  } else if (text.consume_front("a")) {
    base = kAgpr0;
  } else if (text.consume_front("ttmp")) {
    base = kTtmp0;
    limit = 16;
  } else if (text.consume_front("s")) {
    limit = kVcc;
  } else {
    return std::nullopt;
  }
  bool high = text.consume_back(".h");
  text.consume_back(".l");
  auto [from, to] = text.trim("[]").split(':');
  unsigned first = 0, last = 0;
  if (from.getAsInteger(10, first) ||
      (to.empty() ? from : to).getAsInteger(10, last) || last >= limit)
    return std::nullopt;
  Operand operand = Operand::makeRegister(base + first, last - first + 1);
  operand.high = high;
  return operand;
}

static std::optional<Operand> parseNumber(StringRef text, bool isWide) {
  Operand operand;
  if (uint64_t bits = 0; !text.getAsInteger(0, bits) && !isUInt<32>(bits))
    return Operand::makeInteger(static_cast<int64_t>(bits));
  if (!text.getAsInteger(0, operand.integer))
    operand.kind = text.contains('x') && !isWide ? Operand::Kind::Literal
                                                 : Operand::Kind::Integer;
  else if (text.contains('.') && !text.getAsDouble(operand.real))
    operand.kind = Operand::Kind::Float;
  else
    return std::nullopt;
  // 1 / (2 pi) is printed a last place short of the double that it stands for.
  if (operand.real > 0.159 && operand.real < 0.16)
    operand.real = std::bit_cast<double>(0x3fc45f306dc9c882ull);
  return operand;
}

static std::optional<Operand> parseOperand(StringRef text) {
  auto unwrap = [&](StringRef open, StringRef close) {
    return text.consume_front(open) && text.consume_back(close);
  };
  bool sext = unwrap("sext(", ")");
  bool neg = unwrap("neg(", ")") ||
             (text.size() > 1 && !isDigit(text[1]) && text.consume_front("-"));
  bool abs = unwrap("|", "|");
  // This marks a literal whose value could have been inline.
  unwrap("lit(", ")");
  bool isWide = unwrap("lit64(", ")");
  std::optional<Operand> operand = parseRegister(text);
  if (!operand)
    operand = parseNumber(text, isWide);
  if (!operand)
    operand = parseNamed(text);
  if (operand) {
    operand->sext = sext;
    operand->neg = neg;
    operand->abs = abs;
  }
  return operand;
}

/// Removes the next word from `text`. Brackets may hold commas and spaces.
static StringRef takeWord(StringRef &text) {
  text = text.ltrim(" \t,");
  size_t end = 0;
  for (int depth = 0; end < text.size(); ++end) {
    char c = text[end];
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth == 0 && (c == ' ' || c == ','))
      break;
  }
  StringRef word = text.take_front(end);
  text = text.drop_front(end);
  return word;
}

Syntax::Syntax(StringRef text, uint32_t firstWord)
    : mnemonic(takeWord(text)), firstWord(firstWord) {
  isSdwa = mnemonic.consume_back("_sdwa");
  for (StringRef suffix : {"_dpp", "_e32", "_e64"})
    mnemonic.consume_back(suffix);
  while (!text.empty()) {
    bool followsComma = text.starts_with(",");
    StringRef word = takeWord(text);
    if (std::optional<Operand> operand = parseOperand(word)) {
      operands.push_back(*operand);
      continue;
    }
    StringRef name =
        word.take_until([](char c) { return c == ':' || c == '('; });
    isIncomplete |= (followsComma || text.starts_with(",")) &&
                    name != "hwreg" && name != "gpr_idx";
    if (!name.empty())
      modifiers.emplace_back(name, word.substr(name.size()).trim(":()"));
  }
}

std::optional<StringRef> Syntax::take(StringRef name) {
  for (auto *it = modifiers.begin(); it != modifiers.end(); ++it)
    if (it->first == name) {
      StringRef value = it->second;
      modifiers.erase(it);
      return value;
    }
  return std::nullopt;
}

std::optional<int64_t> Syntax::takeInteger(StringRef name) {
  std::optional<StringRef> text = take(name);
  int64_t value = 0;
  if (text && !text->getAsInteger(0, value))
    return value;
  if (text)
    modifiers.emplace_back(name, *text);
  return std::nullopt;
}

SmallVector<unsigned, 8> Syntax::takeList(StringRef name) {
  SmallVector<unsigned, 8> items;
  for (char c : take(name).value_or(""))
    if (isDigit(c))
      items.push_back(c - '0');
  return items;
}

unsigned Syntax::takeBits(StringRef name, unsigned otherwise) {
  SmallVector<unsigned, 8> items = takeList(name);
  unsigned bits = 0;
  for (unsigned i = 0; i < items.size(); ++i)
    bits |= items[i] << i;
  return items.empty() ? otherwise : bits;
}

std::string pumice::sim::getRegisterName(unsigned reg) {
  if (reg >= kAgpr0)
    return "a" + utostr(reg - kAgpr0);
  if (reg >= kVgpr0)
    return "v" + utostr(reg - kVgpr0);
  if (reg == kVcc || reg == kVcc + 1)
    return reg == kVcc ? "vcc_lo" : "vcc_hi";
  if (reg == kExec || reg == kExec + 1)
    return reg == kExec ? "exec_lo" : "exec_hi";
  if (reg == kM0)
    return "m0";
  return reg >= kTtmp0 && reg < kM0 ? "ttmp" + utostr(reg - kTtmp0)
                                    : "s" + utostr(reg);
}
