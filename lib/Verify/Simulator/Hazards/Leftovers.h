// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks that a launch does not depend on what an earlier one has left in the
// workspace. Words that are updated atomically must end as they were loaded.
// All other bytes may keep anything, so none may be read before it is written
// again.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_LEFTOVERS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_LEFTOVERS_H

#include "Hazards/GlobalLog.h"

namespace pumice::sim {

class Leftovers {
public:
  /// The code object must have a workspace.
  explicit Leftovers(const Dispatch &dispatch);

  /// Takes the workgroups in the order in which they ran.
  llvm::Error add(uint64_t workgroup, const GlobalLog &log);
  /// Comes after each launch.
  llvm::Error endLaunch();

  bool wasWritten() const { return written.any(); }

private:
  struct Update {
    uint64_t workgroup;
    Timeline::Event event;
  };

  const Dispatch &dispatch;
  const Region &workspace;
  /// For each byte: by any launch, and last by an earlier one.
  llvm::BitVector written, left;
  /// By the offset of a dword, the last atomic on it.
  llvm::DenseMap<uint32_t, Update> updates;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_LEFTOVERS_H
