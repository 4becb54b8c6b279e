// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The instructions that a wave could reach from the kernel's entry, whatever
// its branches decide, and the order in which it could reach them.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_FLOWGRAPH_H
#define PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_FLOWGRAPH_H

#include "Isa/Program.h"
#include "WaitStates/Operation.h"

namespace pumice::sim::waits {

struct FlowGraph {
  struct Node {
    Operation op;
    llvm::SmallVector<uint32_t, 2> successors;
    /// Whether several paths meet here. Every loop has such a node.
    bool isJoin = false;
  };

  FlowGraph(const Program &program, const Kernel &kernel);

  /// The first is the entry.
  std::vector<Node> nodes;
};

} // namespace pumice::sim::waits

#endif // PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_FLOWGRAPH_H
