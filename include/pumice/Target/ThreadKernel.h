// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_TARGET_THREADKERNEL_H
#define PUMICE_TARGET_THREADKERNEL_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "pumice/Dialect/Rock/IR/Rock.h"
#include "pumice/Support/MLIR.h"
#include "pumice/Target/CodeGen.h"

namespace pumice {

/// A kernel after `tile-to-thread` and how to launch it, for either route to
/// its code object.
struct ThreadKernel {
  LLVM::LLVMFuncOp function;
  Arch arch;
  StringRef archName;
  std::string perfConfig;
  int64_t grid, block, ldsBytes, workspaceBytes;
  SmallVector<int64_t> zeroPrefill;
  bool anyWaveSize;
  /// Null if it has none.
  ArrayAttr tensorMaps;
  /// Null unless it takes sizes.
  rock::DynamicAttr dynamic;

  /// Reports a module without one.
  static FailureOr<ThreadKernel> find(ModuleOp module);

  StringRef getName() const { return LLVM::LLVMFuncOp(function).getName(); }

  /// Gives buffer atomics the device's scope, and descriptors the slack that
  /// the chip needs. Each way out of thread code calls this once, so that it
  /// also holds for thread code from a file.
  void secureBufferAccesses();

  /// Compiles it with LLVM. Failures are reported as diagnostics.
  FailureOr<std::string> translate(CodeForm form);

  /// Leaves the module with nothing but a `tile.binary` of `object`.
  void replaceByBinary(StringRef object);
};

/// Whether thread code may write it, and it outlives a launch.
bool isWorkspace(LLVM::GlobalOp global);

/// The code of a module that holds one kernel in the `llvm` dialect. Failures
/// are reported as diagnostics.
mlir::FailureOr<std::string> translateKernel(mlir::ModuleOp module,
                                             CodeForm form);

} // namespace pumice

#endif // PUMICE_TARGET_THREADKERNEL_H
