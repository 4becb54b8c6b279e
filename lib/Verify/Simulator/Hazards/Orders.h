// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A chip promises no order of its workgroups, and a kernel may be launched
// again. This runs a launch, and then as much of it in another order as it
// takes to find a kernel that counts on one.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_ORDERS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_ORDERS_H

#include "Runner.h"

namespace pumice::sim {

/// Like runWorkgroups, with the checks between workgroups that `options` asks
/// for. The counters, the traces and the outputs are those of one launch.
llvm::Expected<Counters> runAndCheck(const Dispatch &dispatch,
                                     const Options &options,
                                     llvm::ArrayRef<uint64_t> ids,
                                     const Traces &traces);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_ORDERS_H
