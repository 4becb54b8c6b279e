// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_VERIFY_REFERENCE_EVALUATOR_H
#define PUMICE_LIB_VERIFY_REFERENCE_EVALUATOR_H

#include "Ops.h"

#include "pumice/Verify/Reference/Evaluate.h"

namespace pumice::reference {

/// Evaluates `targets`, and only what they need, in a function that passes
/// checkEvaluable. Only the last contraction has a split error.
llvm::Expected<llvm::SmallVector<Tensor>>
evaluateValues(mlir::func::FuncOp function, llvm::ArrayRef<NpyArray> arguments,
               mlir::ValueRange targets, const Accumulation &accumulation = {});

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_EVALUATOR_H
