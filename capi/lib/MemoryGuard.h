// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_CAPI_MEMORYGUARD_H
#define PUMICE_CAPI_MEMORYGUARD_H

#include "mlir/IR/Operation.h"

namespace pumice {

/// Starts the text of each failure for want of memory.
inline constexpr llvm::StringLiteral kOutOfMemory = "out of memory";

/// Runs `action`, which works on `op`. If memory is short or runs out, reports
/// that to the context's handler and is false.
///
/// A context in which memory ran out is abandoned, since its tables may be half
/// changed: no other action runs in it, and nothing of it is destroyed.
bool guardMemory(mlir::Operation *op, llvm::function_ref<void()> action);
bool isAbandoned(mlir::MLIRContext *context);

} // namespace pumice

#endif // PUMICE_CAPI_MEMORYGUARD_H
