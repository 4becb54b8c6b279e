// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes within the `thread` stage.

#ifndef PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_H
#define PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "pumice/Dialect/Thread/IR/Thread.h"

namespace pumice::thread {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pumice/Dialect/Thread/Transforms/Passes.h.inc"
} // namespace pumice::thread

#endif // PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_H
