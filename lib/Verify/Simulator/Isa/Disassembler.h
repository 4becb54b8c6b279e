// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's disassembler, kept away from the words that would crash it.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_DISASSEMBLER_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_DISASSEMBLER_H

#include "CodeObject.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace pumice::sim {

struct Disassembled {
  uint64_t address;
  unsigned size;
  /// Empty for a word that is no instruction. VGPRs have their whole numbers.
  llvm::StringRef text;
  /// The operand of the s_set_vgpr_msb that gave those numbers their high bits.
  /// It is the nearest one above, which holds if branches keep to it.
  uint8_t vgprMsb;
};

/// Calls `visit` with each instruction.
llvm::Error disassemble(const Kernel &kernel,
                        llvm::function_ref<void(const Disassembled &)> visit);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_DISASSEMBLER_H
