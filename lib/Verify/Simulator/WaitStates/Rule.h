// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A row of a wait-state table. It reads as the ISA guides put it:
//
//   Rule("dpp-source", Gfx9, kGuide)
//       .first({Valu, VectorWrite}).second({Dpp, DppSource}).needs(2)
//
// is "VALU writes VGPR, then a DPP op reads that VGPR: 2 wait states". If both
// sides have roles, the rule is about a register that they share.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_RULE_H
#define PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_RULE_H

#include "WaitStates/Operation.h"

namespace pumice::sim::waits {

/// A set of `ChipGroup`s. Code for a generic target is in several.
using ChipGroups = uint16_t;
enum ChipGroup : ChipGroups {
  Gfx906 = 1 << 0,
  Gfx908 = 1 << 1,
  Gfx90a = 1 << 2,
  Gfx942 = 1 << 3,
  Gfx950 = 1 << 4,
  Gfx101x = 1 << 5,
  Gfx103x = 1 << 6,
  Gfx110x = 1 << 7,
  Gfx115x = 1 << 8,
  /// Any gfx11 chip, if the kernel is wave64.
  Gfx11Wave64 = 1 << 9,
  Gfx120x = 1 << 10,
  Gfx1250 = 1 << 11,

  Gfx9 = Gfx906 | Gfx908 | Gfx90a | Gfx942 | Gfx950,
};

/// The instructions that can stand on one side of a rule.
struct Pattern {
  Kinds kinds = 0;
  Roles roles = 0;
  Kinds except = 0;
  /// How the name starts.
  llvm::StringLiteral prefix = "";

  bool matches(const Operation &op) const {
    return op.is(kinds) && !op.is(except) && op.name.starts_with(prefix);
  }
};

constexpr Pattern named(llvm::StringLiteral prefix, Roles roles = 0) {
  return {AnyKind, roles, 0, prefix};
}

/// What passes the time between the two instructions.
enum class Clock : uint8_t {
  /// Every instruction is one, and s_nop N is N + 1.
  WaitStates,
  ValuInstructions,
  SgprWrites,
  /// Only an instruction that clears the hazard helps.
  None,
};

/// Two instructions that fit a rule's patterns, and the path between them.
struct Match {
  const Operation &first, &second;
  /// Those of `first` that the rule is about.
  Registers registers;
  unsigned elapsed, needed;
  /// The last instruction that `through` asks for, and the time before it.
  const Operation *through;
  unsigned beforeThrough;
};

class Rule {
  // Constant evaluation needs this defined before its callers.
  template <typename T>
  constexpr Rule &set(T &field, T value) {
    field = value;
    return *this;
  }

public:
  using Condition = bool (*)(const Match &);
  using Clears = bool (*)(const Operation &, Registers);
  using Stall = unsigned (*)(const Operation &first, const Operation &op,
                             unsigned elapsed);

  constexpr Rule(llvm::StringLiteral name, ChipGroups chips,
                 llvm::StringLiteral source)
      : name(name), chips(chips), source(source) {}

  constexpr Rule &first(Pattern pattern) { return set(earlier, pattern); }
  constexpr Rule &second(Pattern pattern) { return set(later, pattern); }
  /// An instruction that must lie between the two; at most two, in order.
  /// Its roles are for EXEC. The last counts until its result is overwritten.
  constexpr Rule &through(Pattern pattern) {
    return set(between[numBetween++], pattern);
  }
  /// The first instruction's SGPRs count only if such an instruction has used
  /// them before. With `isForever`, the use covers an aligned pair and outlasts
  /// writes.
  constexpr Rule &onceUsedBy(Pattern pattern, bool isForever) {
    staysArmed = isForever;
    return set(arming, pattern);
  }
  /// Limits the rule to hazards on these registers.
  constexpr Rule &about(Registers some) { return set(registers, some); }
  constexpr Rule &when(Condition holds) { return set(condition, holds); }

  constexpr Rule &needs(uint8_t count, Clock unit = Clock::WaitStates) {
    return needsByPasses({count, count, count, count}, unit);
  }
  /// For a first instruction of 2, 4, 8 and 16 passes.
  constexpr Rule &needsByPasses(std::array<uint8_t, 4> counts,
                                Clock unit = Clock::WaitStates) {
    clock = unit;
    return set(needed, counts);
  }
  /// Hardware asks for less than the guides. It holds up some instructions
  /// between the two, by `extra` wait states, and a pair is a hazard only if it
  /// meets `narrower`.
  constexpr Rule &withSlack(Stall extra, Condition narrower = nullptr) {
    condition = narrower;
    return set(stall, extra);
  }
  constexpr Rule withoutSlack() const {
    return stall ? Rule(*this).withSlack(nullptr) : *this;
  }
  /// This many transcendentals between the two are enough as well.
  constexpr Rule &orTranscendentals(uint8_t count) {
    return set(transcendentals, count);
  }
  /// The hazard ends with an instruction for which `test` holds. The message
  /// suggests `example`, or else nops.
  constexpr Rule &clearedBy(Clears test, llvm::StringRef example = "") {
    cure = example;
    return set(clears, test);
  }

  unsigned getNeeded(const Operation &op) const {
    return needed[op.passes ? llvm::Log2_32(op.passes) - 1 : 0];
  }

  llvm::StringRef name;
  ChipGroups chips;
  llvm::StringRef source, cure;
  Pattern earlier, later, arming;
  std::array<Pattern, 2> between;
  Registers registers = {0, UINT16_MAX};
  uint8_t numBetween = 0, transcendentals = 0;
  bool staysArmed = false;
  Condition condition = nullptr;
  Clears clears = nullptr;
  Stall stall = nullptr;
  Clock clock = Clock::None;
  std::array<uint8_t, 4> needed = {1, 1, 1, 1};
};

/// The fields of s_waitcnt_depctr, which gfx12 calls s_wait_alu.
enum DependencyCounter : uint16_t {
  SaSdst = 0x0001,
  VaVcc = 0x0002,
  VmVsrc = 0x001c,
  VaSdst = 0x0e00,
  VaVdst = 0xf000,
};

/// Whether `op` waits until all these counters are zero.
inline bool drains(const Operation &op, unsigned counters) {
  return op.is(Control) && !(op.immediate & counters) &&
         (op.name == "s_waitcnt_depctr" || op.name == "s_wait_alu");
}

llvm::ArrayRef<Rule> getGfx9Rules();
llvm::ArrayRef<Rule> getMfmaRules();
llvm::ArrayRef<Rule> getRdnaRules();
llvm::ArrayRef<Rule> getGfx1250Rules();

} // namespace pumice::sim::waits

#endif // PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_RULE_H
