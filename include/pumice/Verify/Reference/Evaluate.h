// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The reference evaluator. It interprets `migraphx` ops directly, in double
// precision, and shares nothing with the compiler but the dialect. For each
// element of each result it gives the interval that a correct kernel's value
// lies in; docs/numerics.md says what counts as correct.

#ifndef PUMICE_VERIFY_REFERENCE_EVALUATE_H
#define PUMICE_VERIFY_REFERENCE_EVALUATE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "pumice/Support/Npy.h"
#include "pumice/Verify/Reference/Interval.h"
#include "pumice/Verify/Reference/Pages.h"

namespace pumice::reference {

/// The most intervals that the evaluator holds at once, which is 1.5 GiB.
inline constexpr int64_t kMaxLiveElements = int64_t(1) << 26;

/// The most products in one contraction, which take minutes.
inline constexpr int64_t kMaxProducts = int64_t(1) << 37;

/// The one function of `module`, if it has only known ops and strided tensors
/// of known size. The rest of this library expects such a function.
llvm::Expected<mlir::func::FuncOp> getFunction(mlir::ModuleOp module);

/// Refuses, as unsupported, a function that is past the evaluator's limits.
/// This takes no time or memory to speak of.
llvm::Error checkEvaluable(mlir::func::FuncOp function);

struct EvaluateOptions {
  /// The number of parts of each last contraction that the kernel adds up in
  /// its results.
  int64_t splitK = 1;
  /// The chip that runs the kernel, as a launch file names it. Some have matrix
  /// instructions that are less exact than IEEE 754 asks.
  std::string arch;
  /// Whether the kernel was allowed to take an f32 product as three in bf16.
  bool splitsF32 = false;
  /// The memory that `migraphx.deref` reads.
  llvm::ArrayRef<Pool> pools = {};
};

/// One interval for each element of a result, in row-major order.
using Bounds = std::vector<Interval>;

/// `arguments` have the logical shapes of the function's, and hold only values
/// of their element types.
llvm::Expected<std::vector<Bounds>>
evaluate(mlir::func::FuncOp function, llvm::ArrayRef<NpyArray> arguments,
         const EvaluateOptions &options = {});

} // namespace pumice::reference

#endif // PUMICE_VERIFY_REFERENCE_EVALUATE_H
