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

namespace pumice::reference {

Tensor evaluateLiteral(migraphx::LiteralOp op);
Tensor evaluateUnpack(migraphx::UnpackOp op, const Tensor &input);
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

Tensor evaluateContraction(mlir::Operation *op, llvm::ArrayRef<Tensor> operands,
                           const Accumulation &accumulation);

/// The most that a sum can lose by `roundings` roundings in any order, if no
/// partial sum exceeds `largest`.
inline double getSumError(const Format &format, int64_t roundings,
                          double largest) {
  // In f64 the reference's own sum loses as much as the kernel's.
  double unit = format.bits == 64 ? 0x1p-52 : 0x1p-24;
  double growth = static_cast<double>(roundings) * unit;
  return largest * growth * (growth < 1 ? 1 + growth : std::exp(growth));
}

/// A row-major tensor seen as rows that a softmax normalises: [outer, length,
/// inner].
struct Rows {
  int64_t outer = 1, length = 1, inner = 1;
  bool operator==(const Rows &) const = default;
};

/// A softmax: its own op, or the ops that MIGraphX spells it with.
struct Softmax {
  mlir::Value scores;
  Rows rows;
};

/// Matches an op that gives `exp(scores - max(scores))`.
std::optional<Softmax> matchExponentials(mlir::Operation *op);
/// Matches an op that gives the normalised exponentials.
std::optional<Softmax> matchSoftmax(mlir::Operation *op);

// Both return row-major tensors of the lengths of `op`'s result.
Tensor evaluateExponentials(mlir::Operation *op, const Tensor &scores,
                            const Rows &rows);
Tensor evaluateSoftmax(mlir::Operation *op, const Tensor &scores,
                       const Rows &rows);

/// Admits that a probability is rounded to `format` at any scale of its row.
Interval roundProbability(const Format &format, const Interval &probability);

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_OPS_H
