// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From a `migraphx` module to a code object and the way to launch it.

#ifndef PUMICE_DRIVER_COMPILE_H
#define PUMICE_DRIVER_COMPILE_H

#include "mlir/IR/BuiltinOps.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Runtime/LaunchFile.h"
#include "pumice/Schedule/Kernel.h"

namespace pumice {

struct CompileOptions : PipelineOptions {
  /// An arch or a product, which overrides the module's unless empty.
  std::string arch = {};
  /// Overrides the module's `perf_config`, unless empty.
  std::string perfConfig = {};
};

struct CompiledKernel {
  std::string codeObject;
  /// Its `args` are the function's arguments, then its results. `hsaco` is
  /// empty.
  LaunchFile launch;
};

/// The texts that a kernel can be printed as.
enum class TextForm : uint8_t {
  Rock,
  Schedule,
  Tile,
  Thread,
  Hip,
  LLVM,
  Assembly
};

// Both functions leave `module` as it is and report through the diagnostics of
// its context. The error that they return has the right kind, and text only if
// the HIP route lacks a tool.

llvm::Expected<CompiledKernel> compileKernel(mlir::ModuleOp module,
                                             const CompileOptions &options);

llvm::Expected<std::string> printKernel(mlir::ModuleOp module, TextForm form,
                                        const CompileOptions &options);

/// Verifies `module`, and fuses it in place if it is still `migraphx`.
FailureOr<Kernel> lowerToKernel(mlir::ModuleOp module);

} // namespace pumice

#endif // PUMICE_DRIVER_COMPILE_H
