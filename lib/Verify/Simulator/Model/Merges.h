// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds how the workgroups of a launch merge their results: which of them take
// a ticket from which counter in the workspace, and what the last one does.
//
// A workgroup's body is what it does if it is the last nowhere. A counter's
// tail is what its last arrival does from then on, if it is not the last again:
//
//   body 0 --+
//            +-- counter A -- tail --+
//   body 1 --+                       +-- counter C -- tail
//   body 2 --+                       |
//            +-- counter B -- tail --+
//   body 3 --+
//
// A slice of each workgroup runs, in the order of their numbers. That shows the
// tails, but not whose they will be on a chip; see Arrivals.h.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MERGES_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MERGES_H

#include "Dispatch.h"
#include "Trace.h"

namespace pumice::sim {

struct Merges {
  /// A body or a tail.
  struct Task {
    /// The issue time of one wave.
    uint64_t length = 0;
    /// Those that it arrives at, by their index.
    llvm::SmallVector<uint32_t, 1> counters;
  };

  struct Counter {
    uint64_t address = 0;
    uint32_t arrivals = 0;
    /// They count in a compare-and-swap loop.
    bool compares = false;
    /// The workgroup that was last here, and its ticket.
    uint64_t workgroup = 0, lastTicket = 0;
    /// The counter whose tail that workgroup came from, and how many tails it
    /// had run.
    std::optional<uint32_t> previous;
    unsigned level = 0;
    Task tail;

    /// A lone arrival is the last in any order, so all it does is its body.
    bool hasTail() const { return arrivals > 1; }
  };

  /// Empty if no workgroup takes a ticket.
  static llvm::Expected<Merges> find(const Dispatch &dispatch,
                                     const Options &options);
  bool empty() const { return counters.empty(); }

  /// For each workgroup.
  std::vector<Task> bodies;
  std::vector<Counter> counters;
};

/// Neither writes anything.
llvm::Expected<WorkgroupTrace>
traceBody(const Dispatch &dispatch, const Options &options, uint64_t workgroup);
llvm::Expected<WorkgroupTrace> traceTail(const Dispatch &dispatch,
                                         const Options &options,
                                         const Merges &merges,
                                         uint32_t counter);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MERGES_H
