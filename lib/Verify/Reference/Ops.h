// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The meaning of each family of ops. docs/numerics.md states the errors that
// they admit.

#ifndef PUMICE_LIB_VERIFY_REFERENCE_OPS_H
#define PUMICE_LIB_VERIFY_REFERENCE_OPS_H

#include "Chips.h"
#include "Tensor.h"

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Verify/Reference/Format.h"
#include "pumice/Verify/Reference/Pages.h"

namespace pumice::reference {

Tensor evaluateLiteral(migraphx::LiteralOp op);
Tensor evaluateUnpack(migraphx::UnpackOp op, const Tensor &input);
Tensor evaluateConcat(migraphx::ConcatOp op, llvm::ArrayRef<Tensor> inputs);
Tensor evaluateGather(migraphx::GatherOp op, const Tensor &data,
                      const Tensor &indices);
Tensor evaluateDeref(migraphx::DerefOp op, const Tensor &addresses,
                     llvm::ArrayRef<Pool> pools);
Tensor evaluateElementwise(mlir::Operation *op, llvm::ArrayRef<Tensor> inputs);
Tensor evaluateReduction(mlir::Operation *op, const Tensor &input);

/// The number of products in each sum of a contraction.
int64_t getDepth(mlir::Operation *contraction);

/// How a kernel computes a contraction.
struct Accumulation {
  MatrixUnit unit;
  /// What adding partial sums in the output's type may lose, relative to a
  /// typical one of them; 0 unless the kernel splits K.
  double splitError = 0;
};

/// An operand of a contraction, as the matrix unit reads it.
struct Factor {
  Tensor elements;
  /// These are whole rows of probabilities. A key at which they are all 0 does
  /// not reach the result, even if the other factor is NaN there.
  bool dropsMaskedKeys = false;
};

/// Rounds and scales operand `side` of `op`, into a tensor of its own.
Factor prepareFactor(mlir::Operation *op, llvm::ArrayRef<Tensor> operands,
                     unsigned side, const MatrixUnit &unit);

Tensor evaluateContraction(mlir::Operation *op, const Factor &lhs,
                           const Factor &rhs, const Accumulation &accumulation);

/// The most that a sum can lose by `roundings` roundings in any order, if no
/// partial sum exceeds `largest`.
inline double getSumError(const Format &format, int64_t roundings,
                          double largest) {
  // In f64 the reference's own sum loses as much as the kernel's.
  double unit = format.bits == 64 ? 0x1p-52 : 0x1p-24;
  double growth = static_cast<double>(roundings) * unit;
  return largest * growth * (growth < 1 ? 1 + growth : std::exp(growth));
}

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_OPS_H
