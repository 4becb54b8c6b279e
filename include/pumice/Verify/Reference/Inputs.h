// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Seeded inputs that make a check bite. Noise of one size would saturate
// activations, flatten softmaxes and feed logarithms negative numbers, so each
// argument gets values that suit what the function does with it.

#ifndef PUMICE_VERIFY_REFERENCE_INPUTS_H
#define PUMICE_VERIFY_REFERENCE_INPUTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "pumice/Support/Npy.h"

namespace pumice::reference {

/// The type in which elements of `elementType` travel in a .npy file.
DataType getArrayType(mlir::Type elementType);

/// An array for each argument, in logical shape. Elements that share a place in
/// memory are equal, and a kv-cache holds NaN past its length.
std::vector<NpyArray> makeInputs(mlir::func::FuncOp function, uint64_t seed);

} // namespace pumice::reference

#endif // PUMICE_VERIFY_REFERENCE_INPUTS_H
