// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the paths of a flow graph that break a rule.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_SEARCH_H
#define PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_SEARCH_H

#include "WaitStates/FlowGraph.h"
#include "WaitStates/Rule.h"

namespace pumice::sim::waits {

/// Calls `report` for each instruction that comes too soon after another. It
/// may do so more than once, but one call has the shortest path.
void search(const FlowGraph &graph, const Rule &rule,
            llvm::function_ref<void(const Match &)> report);

} // namespace pumice::sim::waits

#endif // PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_SEARCH_H
