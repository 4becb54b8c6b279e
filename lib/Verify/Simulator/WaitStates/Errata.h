// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Hazards that need no second instruction, and that no wait cures.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_ERRATA_H
#define PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_ERRATA_H

#include "WaitStates/FlowGraph.h"

namespace pumice::sim::waits {

/// Calls `report` with each such instruction and what is wrong with it.
void findErrata(
    const FlowGraph &graph, const Kernel &kernel,
    llvm::function_ref<void(const Instruction &, llvm::StringRef)> report);

} // namespace pumice::sim::waits

#endif // PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_ERRATA_H
