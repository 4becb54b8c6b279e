// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compares a kernel's results with the reference's bounds.

#ifndef PUMICE_RUNTIME_RUNNER_VERIFY_H
#define PUMICE_RUNTIME_RUNNER_VERIFY_H

#include "pumice/Verify/Reference/Evaluate.h"

namespace pumice {

struct Verdict {
  int64_t elements = 0, wrong = 0;
  /// Elements that any number would have matched, and so were not checked.
  int64_t unbounded = 0;
  /// For each result that is wrong: how often, and the first few places.
  std::string details;
};

Verdict compareResults(mlir::func::FuncOp function,
                       llvm::ArrayRef<NpyArray> results,
                       llvm::ArrayRef<reference::Bounds> bounds);

} // namespace pumice

#endif // PUMICE_RUNTIME_RUNNER_VERIFY_H
