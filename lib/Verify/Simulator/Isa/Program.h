// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The code of a kernel, decoded once and shared by all workgroups.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_PROGRAM_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_PROGRAM_H

#include "Isa/Instruction.h"

namespace pumice::sim {

struct Program {
  /// In address order. The last one stands for running off the end. Whatever
  /// cannot be simulated is an error only if it is executed.
  std::vector<InstructionPtr> instructions;
  uint32_t entry = 0;
  /// The Effect bits of all the instructions.
  unsigned effects = 0;

  static llvm::Expected<Program> decode(const Kernel &kernel);

  /// The index of the instruction that starts at `address`.
  std::optional<uint32_t> find(uint64_t address) const;

  /// Where control can go after instruction `index`, computed jumps aside.
  llvm::SmallVector<uint32_t, 2> getSuccessors(uint32_t index) const;

  /// Whether some path leads from instruction `from` to `to`.
  bool reaches(uint32_t from, uint32_t to) const;
};

/// Such as "'s_barrier' at gemm+0x1c".
std::string describe(const Instruction &instruction, const Kernel &kernel);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_PROGRAM_H
