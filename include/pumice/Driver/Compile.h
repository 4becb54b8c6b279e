// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From a `migraphx` module to a code object and the way to launch it.

#ifndef PUMICE_DRIVER_COMPILE_H
#define PUMICE_DRIVER_COMPILE_H

#include "mlir/IR/BuiltinOps.h"
#include "pumice/Dialect/Tile/Transforms/LayoutPolicy.h"
#include "pumice/Runtime/LaunchFile.h"

namespace pumice {

/// How thread code becomes a code object: by LLVM in this process, or as HIP
/// source by clang.
enum class Route : uint8_t { LLVM, Hip };

struct CompileOptions {
  /// An arch or a product, which overrides the module's unless empty.
  std::string arch;
  /// Overrides the module's `perf_config`, unless empty.
  std::string perfConfig;
  tile::LayoutPolicy layoutPolicy = tile::LayoutPolicy::Cost;
  bool narrowLoads = true;
  Route route = Route::LLVM;
};

struct CompiledKernel {
  std::string codeObject;
  /// Its `args` are the function's arguments, then its results. `hsaco` is
  /// empty.
  LaunchFile launch;
};

/// The forms that a kernel passes through, in order. Each route has only its
/// own forms after `Thread`.
enum class Stage : uint8_t { Rock, Tile, Thread, Hip, LLVM, Assembly };

// Both functions leave `module` as it is and report through the diagnostics of
// its context. The error that they return has the right kind, and text only if
// the HIP route lacks a tool.

llvm::Expected<CompiledKernel> compileKernel(mlir::ModuleOp module,
                                             const CompileOptions &options);

/// The text of the kernel at `stage`.
llvm::Expected<std::string> printKernel(mlir::ModuleOp module, Stage stage,
                                        const CompileOptions &options);

} // namespace pumice

#endif // PUMICE_DRIVER_COMPILE_H
