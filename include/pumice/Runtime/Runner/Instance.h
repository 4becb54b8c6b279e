// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A module and its kernel at the sizes of one run.

#ifndef PUMICE_RUNTIME_RUNNER_INSTANCE_H
#define PUMICE_RUNTIME_RUNNER_INSTANCE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "pumice/Runtime/LaunchFile.h"

namespace pumice {

struct Instance {
  /// It is static, and the reference can evaluate it.
  mlir::func::FuncOp function;
  LaunchFile launch;
  /// Holds the function, unless that is the original.
  mlir::OwningOpRef<mlir::ModuleOp> module;

  /// `sizes` are words such as `rows=100`. The arrays at `inputs`, if any, give
  /// the lengths that they show, and all else is typical or packed.
  static llvm::Expected<Instance> get(mlir::ModuleOp module,
                                      const LaunchFile &launch,
                                      llvm::ArrayRef<std::string> sizes = {},
                                      llvm::ArrayRef<std::string> inputs = {});
};

} // namespace pumice

#endif // PUMICE_RUNTIME_RUNNER_INSTANCE_H
