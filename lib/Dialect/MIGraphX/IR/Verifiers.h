// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the dialect's verifiers share.

#ifndef PUMICE_LIB_DIALECT_MIGRAPHX_IR_VERIFIERS_H
#define PUMICE_LIB_DIALECT_MIGRAPHX_IR_VERIFIERS_H

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"

namespace pumice::migraphx::detail {

llvm::SmallVector<int64_t> getIntegers(mlir::ArrayAttr list);

/// Lengths as a type prints them, such as `2x?x3`.
std::string formatLengths(llvm::ArrayRef<int64_t> lengths);

/// Whether an operand or the result has a `?` length.
bool hasDynamicLengths(mlir::Operation *op);

/// Whether the two can be equal, with `?` matching any length.
bool lengthsAgree(llvm::ArrayRef<int64_t> a, llvm::ArrayRef<int64_t> b);

llvm::LogicalResult verifyResultLengths(mlir::Operation *op,
                                        llvm::ArrayRef<int64_t> expected);

} // namespace pumice::migraphx::detail

#endif // PUMICE_LIB_DIALECT_MIGRAPHX_IR_VERIFIERS_H
