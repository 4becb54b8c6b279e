// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_VERIFY_REFERENCE_EVALUATOR_H
#define PUMICE_LIB_VERIFY_REFERENCE_EVALUATOR_H

#include "Ops.h"

#include "pumice/Verify/Reference/Evaluate.h"

namespace pumice::reference {

/// Puts the file, line and column of `op` before the message, if it has them.
llvm::Error at(mlir::Operation *op, llvm::Error error);

/// Evaluates `targets`, and only what they need, in a function that passes
/// checkEvaluable. A contraction that another follows has no split error.
llvm::Expected<llvm::SmallVector<Tensor>>
evaluateValues(mlir::func::FuncOp function, llvm::ArrayRef<NpyArray> arguments,
               mlir::ValueRange targets, const Accumulation &accumulation = {},
               llvm::ArrayRef<Pool> pools = {});

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_EVALUATOR_H
