// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What Pumice refuses of a valid `migraphx` function.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CHECKS_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CHECKS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace pumice::migraphx {

/// Reports the first type, op, result or size that cannot be compiled.
mlir::LogicalResult checkFunction(mlir::func::FuncOp function);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CHECKS_H
