// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A real kv-cache holds garbage past its length, and 0 times NaN is NaN. Seeded
// inputs put NaN there, so that a kernel which masks only the scores fails.

#ifndef PUMICE_LIB_VERIFY_REFERENCE_CACHE_H
#define PUMICE_LIB_VERIFY_REFERENCE_CACHE_H

#include "SoftmaxForms.h"
#include "Tensor.h"

#include "pumice/Support/Npy.h"

namespace pumice::reference {

/// What a function does with one element of memory. The later one wins.
enum class Reading : uint8_t { Unread, PastLength, Used };

/// The keys and values of each softmax that a length masks and that feeds a dot
/// along its own axis.
class KvCaches {
public:
  KvCaches(mlir::func::FuncOp function, llvm::ArrayRef<NpyArray> arguments);

  /// Notes in `readings` what becomes of the elements of `value`. `origins`
  /// holds each one's place in `readings` plus 1, or 0 if it has none.
  void follow(mlir::Value value, const Tensor &origins,
              llvm::MutableArrayRef<Reading> readings) const;

  /// Overwrites with NaN the elements that are only read past a length.
  void spoilArguments(llvm::MutableArrayRef<NpyArray> arrays) const;

  /// Whether results hold something for each key, as when probabilities are
  /// returned. Such a kernel may read all pages.
  bool returnsScores() const { return hasReturnedScores; }

private:
  void addAttention(mlir::Operation *dot, const SoftmaxForms &forms);
  std::optional<Tensor> evaluate(mlir::Value value) const;

  mlir::func::FuncOp function;
  llvm::ArrayRef<NpyArray> arguments;
  /// For an operand that holds keys or values, 1 wherever a query attends.
  llvm::DenseMap<mlir::OpOperand *, Tensor> attended;
  bool hasReturnedScores = false;
};

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_CACHE_H
