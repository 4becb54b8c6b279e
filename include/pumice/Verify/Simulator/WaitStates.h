// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The simulator's check of wait states, for a code object that has no launch.

#ifndef PUMICE_VERIFY_SIMULATOR_WAITSTATES_H
#define PUMICE_VERIFY_SIMULATOR_WAITSTATES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace pumice::sim {

struct WaitStateReport {
  size_t kernels = 0;
  /// A line for each instruction that comes too soon after another.
  std::vector<std::string> findings;
};

/// Checks every kernel. It fails only if the code object cannot be read. For
/// `allowsSlack`, see Options.
llvm::Expected<WaitStateReport>
checkWaitStates(llvm::ArrayRef<uint8_t> codeObject, bool allowsSlack);

} // namespace pumice::sim

#endif // PUMICE_VERIFY_SIMULATOR_WAITSTATES_H
