// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a module that is given for compiling holds, and whether it can be taken.

#ifndef PUMICE_LIB_DRIVER_INPUT_H
#define PUMICE_LIB_DRIVER_INPUT_H

#include "pumice/Driver/Compile.h"

namespace pumice {

/// The stage that `module` has reached; none for `migraphx`.
std::optional<Stage> getStage(mlir::ModuleOp module);

/// Reports a module that cannot be compiled with `options`, as far as that
/// shows before any pass has run. The error has no text.
llvm::Error checkInput(mlir::ModuleOp module, const CompileOptions &options);

} // namespace pumice

#endif // PUMICE_LIB_DRIVER_INPUT_H
