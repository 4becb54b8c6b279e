// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's disassembler, kept away from the words that would crash it.

#ifndef PUMICE_LIB_SIMULATOR_ISA_DISASSEMBLER_H
#define PUMICE_LIB_SIMULATOR_ISA_DISASSEMBLER_H

#include "CodeObject.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace pumice::sim {

/// Calls `visit` with the address, size and text of each instruction. The text
/// is empty for a word that is none.
llvm::Error disassemble(
    const Kernel &kernel,
    llvm::function_ref<void(uint64_t, unsigned, llvm::StringRef)> visit);

} // namespace pumice::sim

#endif // PUMICE_LIB_SIMULATOR_ISA_DISASSEMBLER_H
