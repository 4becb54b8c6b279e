// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Picks the kernel out of a file that holds more, as hand-written tests do.

#ifndef PUMICE_DRIVER_SELECTKERNEL_H
#define PUMICE_DRIVER_SELECTKERNEL_H

#include "mlir/IR/BuiltinOps.h"

namespace pumice {

/// Leaves one function in `module`: that called `name`, or without a name the
/// only one marked `rock.kernel`. If it is in a nested module, that takes the
/// place of `module`. Failures are reported, and the error has no text.
llvm::Error selectKernel(mlir::OwningOpRef<mlir::ModuleOp> &module,
                         llvm::StringRef name);

} // namespace pumice

#endif // PUMICE_DRIVER_SELECTKERNEL_H
