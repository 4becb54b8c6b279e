// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The second route to a code object: thread code as HIP C++, and clang.

#ifndef PUMICE_TARGET_HIP_HIP_H
#define PUMICE_TARGET_HIP_HIP_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "pumice/Support/MLIR.h"

namespace pumice {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pumice/Target/Hip/Passes.h.inc"

/// One HIP C++ file for the kernel of a module that `tile-to-thread` has made.
/// Failures are reported as diagnostics.
FailureOr<std::string> printHipSource(ModuleOp module);

/// Whether the HIP route can run here: the error is "unavailable" if clang or
/// the device library cannot be found.
llvm::Error checkHipCompiler();

} // namespace pumice

#endif // PUMICE_TARGET_HIP_HIP_H
