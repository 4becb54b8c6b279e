// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A kernel may compute a softmax op by op, or in one sweep that skips its
// roundings. So each part of one has two sets of bounds. Its tensor is what
// other ops read. Its `Sweep` holds the unrounded values, for the contraction
// that rounds them at a scale of its own.

#ifndef PUMICE_LIB_VERIFY_REFERENCE_SOFTMAX_H
#define PUMICE_LIB_VERIFY_REFERENCE_SOFTMAX_H

#include "Ops.h"
#include "SoftmaxForms.h"

namespace pumice::reference {

/// Exponentials or probabilities, as a sweep in f32 gives them.
struct Sweep {
  struct Row {
    /// The bounds of the maximum. `terms` take it to be the upper one.
    Interval shift;
    /// The most that an exponential of 1 stands for in this row.
    double unit = 1;
    /// Every element has the same shift, which therefore cancels.
    bool isUniform = true;

    /// The most that the real maximum makes a term greater by.
    double getDrift() const;
  };

  /// Row-major.
  Tensor terms;
  std::vector<int32_t> rowOf;
  std::vector<Row> rows;

  Interval get(int64_t element) const;
};

/// What has been evaluated, and is still needed.
struct Values {
  llvm::DenseMap<mlir::Value, Tensor> tensors;
  llvm::DenseMap<mlir::Value, Sweep> sweeps;

  llvm::SmallVector<Tensor> lookUp(mlir::ValueRange values) const;
};

/// What the evaluation of an op reads.
struct Reads {
  llvm::SmallVector<mlir::Value> tensors, sweeps;
};

Reads getReads(mlir::Operation *op, const SoftmaxForms &forms);

/// Evaluates an op that has `Probabilities`.
std::pair<Tensor, Sweep> evaluateProbabilities(mlir::Operation *op,
                                               const SoftmaxForms &forms,
                                               const Values &values);

/// Evaluates a sum of exponentials.
Tensor evaluateOnlineSum(mlir::Operation *op, const SoftmaxForms &forms,
                         const Values &values);

/// Evaluates an op that shifts scores by its operand `side`.
Tensor evaluateSkippableShift(mlir::Operation *op, unsigned side,
                              llvm::ArrayRef<Tensor> inputs);

/// Adds to a contraction's operand what it would be in one sweep, if there can
/// be one.
void admitSweep(Factor &factor, mlir::OpOperand &operand,
                const SoftmaxForms &forms, const Values &values,
                const MatrixUnit &unit);

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_SOFTMAX_H
