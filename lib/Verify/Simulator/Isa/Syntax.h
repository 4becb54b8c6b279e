// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An instruction as LLVM prints it, taken apart.
//
// LLVM installs no operand tables for AMDGPU, and the operands of an MCInst
// differ between encodings. The printed text is regular, so decoders use that.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_SYNTAX_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_SYNTAX_H

#include "Isa/Registers.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace pumice::sim {

struct Operand {
  enum class Kind : uint8_t { Off, Register, Integer, Literal, Float };

  Kind kind = Kind::Off;
  uint16_t reg = 0, count = 0;
  /// An inline integer, or the bits of a literal. A literal of 64 bits needs no
  /// widening, so it counts as an Integer.
  int64_t integer = 0;
  /// An inline float.
  double real = 0;
  bool neg = false, abs = false, sext = false;
  /// The high half, as in v1.h.
  bool high = false;

  static Operand makeRegister(unsigned reg, unsigned count = 1) {
    return {Kind::Register, uint16_t(reg), uint16_t(count)};
  }
  static Operand makeInteger(int64_t value) {
    return {Kind::Integer, 0, 0, value};
  }

  bool isRegister() const { return kind == Kind::Register; }
  bool isVector() const { return isRegister() && reg >= kVgpr0; }
  bool isOff() const { return kind == Kind::Off; }

  /// The bits of a constant, for an operation of this width.
  uint32_t getBits32() const;
  uint64_t getBits64() const;
};

/// A decoder takes the modifiers that it understands. An instruction with any
/// left over is refused, so that none is ignored by accident.
class Syntax {
public:
  /// `text` must outlive the result.
  explicit Syntax(llvm::StringRef text, uint32_t firstWord = 0);

  /// Without the suffix that names the encoding.
  llvm::StringRef mnemonic;
  llvm::SmallVector<Operand, 6> operands;
  bool isSdwa = false;
  /// An operand, such as a special register, is missing from `operands`.
  bool isIncomplete = false;
  /// For fields that are printed symbolically.
  uint32_t firstWord;

  /// The text after the colon, which is empty for a flag.
  std::optional<llvm::StringRef> take(llvm::StringRef name);
  bool takeFlag(llvm::StringRef name) { return take(name).has_value(); }
  std::optional<int64_t> takeInteger(llvm::StringRef name);
  llvm::SmallVector<unsigned, 8> takeList(llvm::StringRef name);
  /// A list such as op_sel:[1,0,1], with the first item in bit 0.
  unsigned takeBits(llvm::StringRef name, unsigned otherwise = 0);
  void takeAll() { modifiers.clear(); }

  bool hasModifiers() const { return !modifiers.empty(); }

private:
  llvm::SmallVector<std::pair<llvm::StringRef, llvm::StringRef>, 4> modifiers;
};

/// Such as "v12" or "vcc_lo".
std::string getRegisterName(unsigned reg);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_SYNTAX_H
