// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the cache bits of an access, and the instructions that control the
// caches, mean for other workgroups. The source is the code sequences of
// AMDGPUUsage, "Memory Model". The simulator itself has no caches.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_CACHEPOLICY_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_CACHEPOLICY_H

#include "Isa/Instruction.h"

namespace pumice::sim {

class CachePolicy {
public:
  /// Takes its modifiers from `syntax`.
  CachePolicy(Syntax &syntax, const Chip &chip);

  /// Whether it asks an atomic for the old value.
  bool returnsOldValue() const { return returns; }
  /// The Effect bits of an access with this policy.
  unsigned getEffects(Access access) const;
  /// Null unless `name`, without its address space, writes back or invalidates.
  InstructionPtr decodeFence(llvm::StringRef name) const;

private:
  const Chip &chip;
  bool returns = false;
  /// The scope is at least that of a workgroup on several CUs, or of the chip.
  bool leavesCu = false, isAgentWide = false;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_CACHEPOLICY_H
