// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs a compiled kernel on arrays, as MIGraphX would launch it: one pointer
// for each argument and then each result, with results that start as garbage
// unless the kernel asks for zeros.

#ifndef PUMICE_RUNTIME_RUNNER_RUNNER_H
#define PUMICE_RUNTIME_RUNNER_RUNNER_H

#include "pumice/Runtime/Device/Device.h"
#include "pumice/Verify/Reference/Evaluate.h"

namespace pumice {

/// Refuses, as unsupported, a function whose arrays or buffers would be too
/// big.
llvm::Error checkRunnable(mlir::func::FuncOp function);

/// All the memory that a kernel reads.
struct Inputs {
  std::vector<NpyArray> arguments;
  std::vector<reference::Pool> pools;
};

/// Reads one .npy file for each argument of `function`. Without any `paths`,
/// the inputs are seeded.
llvm::Expected<Inputs> getInputs(mlir::func::FuncOp function,
                                 llvm::ArrayRef<std::string> paths,
                                 uint64_t seed);

struct RunOptions {
  /// Align each buffer only to its elements, which is all that MIGraphX does.
  bool misalign = false;
  llvm::ArrayRef<reference::Pool> pools = {};
};

struct RunResult {
  std::vector<NpyArray> results;
  LaunchReport report;
};

llvm::Expected<RunResult>
runOnDevice(const Device &device, mlir::func::FuncOp function,
            llvm::StringRef codeObject, const LaunchFile &launch,
            llvm::ArrayRef<NpyArray> arguments, const RunOptions &options = {});

/// What the reference must know of the way in which `launch` computes.
reference::EvaluateOptions getEvaluateOptions(const LaunchFile &launch);

} // namespace pumice

#endif // PUMICE_RUNTIME_RUNNER_RUNNER_H
