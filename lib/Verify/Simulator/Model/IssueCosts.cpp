// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/IssueCosts.h"

using namespace llvm;
using namespace pumice::sim;

/// From gfx11 on a SIMD has a second ALU for the operations that VOPD can pair.
/// A pair is one instruction, and takes one cycle. A wave of 64 gives the
/// second ALU its upper half.
static bool canDualIssue(const Instruction &instruction, const Chip &chip) {
  static constexpr StringLiteral kOperations[] = {
      "v_add_f32",  "v_sub_f32",   "v_subrev_f32",  "v_mul_f32",
      "v_fmac_f32", "v_fmaak_f32", "v_fmamk_f32",   "v_max_",
      "v_min_",     "v_mov_b32",   "v_cndmask_b32", "v_dot2acc_f32"};
  return !chip.isGfx9() && !chip.isGfx10() &&
         any_of(kOperations, [&](StringRef name) {
           return StringRef(instruction.text).starts_with(name);
         });
}

static double getVectorCycles(const Instruction &instruction,
                              const Dispatch &dispatch,
                              const Constants &constants) {
  // RDNA runs a wave of 64 as two of 32.
  unsigned passes = dispatch.chip->isRdna() ? dispatch.kernel.waveSize / 32 : 1;
  switch (instruction.rate) {
  case Rate::Multiply:
    return passes * constants.multiplyBusy;
  case Rate::Wide:
    return passes * constants.wideBusy;
  case Rate::Transcendental:
    return passes * constants.transcendentalBusy;
  case Rate::Double:
    return passes * constants.doubleBusy;
  case Rate::Full:
  case Rate::Exclusive:
    break;
  }
  return (canDualIssue(instruction, *dispatch.chip) ? 1 : passes) *
         constants.issue;
}

static IssueCost getCost(const Instruction &instruction,
                         const Dispatch &dispatch, const Constants &constants) {
  auto make = [](double wave, double port, double sideUnit, double result) {
    return IssueCost{uint32_t(wave), uint32_t(port), uint32_t(sideUnit),
                     uint32_t(result)};
  };
  double slot = constants.issue;
  switch (instruction.unit) {
  case Unit::Matrix: {
    double busy = instruction.cycles;
    return make(
        slot, instruction.rate == Rate::Exclusive ? busy : constants.matrixHold,
        busy, busy + constants.matrixDelay);
  }
  case Unit::Vector: {
    double busy = getVectorCycles(instruction, dispatch, constants);
    bool isBeside =
        instruction.rate == Rate::Transcendental && dispatch.chip->isRdna();
    return make(slot, isBeside ? slot : busy, isBeside ? busy : 0,
                busy + constants.vectorDelay);
  }
  case Unit::Scalar:
    return make(slot, slot, 0, slot + constants.scalarDelay);
  case Unit::ScalarMemory:
    return make(slot, slot, 0, constants.l2Latency);
  case Unit::Lds:
  case Unit::Memory: {
    unsigned registers = 0;
    for (RegisterRange range : instruction.reads)
      registers += range.first >= kVgpr0 ? range.count : 0;
    double sending = std::max(slot, registers * constants.registerTransfer);
    return make(sending, sending, 0, 0);
  }
  case Unit::Hint:
    return make(slot * instruction.cycles, 0, 0, slot);
  default:
    return make(slot, 0, 0, slot);
  }
}

std::vector<IssueCost> pumice::sim::getIssueCosts(const Dispatch &dispatch,
                                                  const Constants &constants) {
  std::vector<IssueCost> costs;
  for (const InstructionPtr &instruction : dispatch.program.instructions)
    costs.push_back(getCost(*instruction, dispatch, constants));
  return costs;
}
