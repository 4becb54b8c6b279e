// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What Pumice refuses of a valid `migraphx` function.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CHECKS_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CHECKS_H

#include "pumice/Dialect/MIGraphX/Analysis/Sizes.h"

namespace pumice::migraphx {

/// Reports the first type, op, result or size that cannot be compiled.
LogicalResult checkFunction(func::FuncOp function);

/// Likewise, for what follows from its dynamic lengths and strides.
LogicalResult checkSizes(func::FuncOp function, const Sizes &sizes);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CHECKS_H
