// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_TARGET_BACKEND_HOPPERASYNC_H
#define PUMICE_LIB_TARGET_BACKEND_HOPPERASYNC_H

#include "pumice/Target/Backend.h"

namespace pumice::thread {

/// Call it at the start of `kernel`, which gets an argument for each tensor
/// map.
std::unique_ptr<AsyncOps> createHopperAsyncOps(ThreadBuilder &builder,
                                               LLVM::LLVMFuncOp kernel);

} // namespace pumice::thread

#endif // PUMICE_LIB_TARGET_BACKEND_HOPPERASYNC_H
