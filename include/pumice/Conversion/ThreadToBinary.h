// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_CONVERSION_THREADTOBINARY_H
#define PUMICE_CONVERSION_THREADTOBINARY_H

#include "mlir/IR/BuiltinOps.h"
#include "pumice/Target/CodeGen.h"

namespace pumice {

/// The code of a module that holds one kernel in the `llvm` dialect. Failures
/// are reported as diagnostics.
mlir::FailureOr<std::string> translateKernel(mlir::ModuleOp module,
                                             CodeForm form);

} // namespace pumice

#endif // PUMICE_CONVERSION_THREADTOBINARY_H
