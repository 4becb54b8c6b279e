// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs workgroups on several threads, with the outcome of running them in
// order: they take turns to read and update the outputs, and the error is that
// of the first to fail.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_RUNNER_H
#define PUMICE_LIB_VERIFY_SIMULATOR_RUNNER_H

#include "Hazards/GlobalLog.h"
#include "Trace.h"

#include <map>

namespace pumice::sim {

/// The workgroups that are to be traced.
using Traces = std::map<uint64_t, WorkgroupTrace *>;
/// Is given each workgroup's log, in the order of the run.
using LogCheck = llvm::function_ref<llvm::Error(uint64_t, GlobalLog &&)>;

/// Runs `ids`, or the whole grid if that is empty.
llvm::Expected<Counters> runWorkgroups(const Dispatch &dispatch,
                                       const Options &options,
                                       llvm::ArrayRef<uint64_t> ids,
                                       const Traces &traces,
                                       LogCheck check = nullptr);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_RUNNER_H
