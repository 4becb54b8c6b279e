// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The three pipelines, and the registration of all that they need.

#ifndef PUMICE_DRIVER_PIPELINES_H
#define PUMICE_DRIVER_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "pumice/Tuning/Passes.h"

namespace pumice {

void registerDialects(DialectRegistry &registry);

/// Pumice's passes and pipelines, and the upstream passes that they use.
void registerPasses();

/// `migraphx` to `rock`. It needs no target.
void addHighLevelPipeline(OpPassManager &passes);

/// `rock` to `tile`, with layouts, LDS offsets and barriers.
void addKernelPipeline(OpPassManager &passes,
                       const SelectConfigOptions &options = {});

/// `tile` to a `tile.binary`. It is the three below, and `thread-to-binary`.
void addBackendPipeline(OpPassManager &passes);
void addThreadPasses(OpPassManager &passes);
void addControlFlowPasses(OpPassManager &passes);

} // namespace pumice

#endif // PUMICE_DRIVER_PIPELINES_H
