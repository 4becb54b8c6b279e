// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An array of intervals. Copies and views share their storage, so a broadcast
// or a transpose costs nothing.

#ifndef PUMICE_LIB_VERIFY_REFERENCE_TENSOR_H
#define PUMICE_LIB_VERIFY_REFERENCE_TENSOR_H

#include "mlir/IR/Operation.h"
#include "pumice/Support/Cursor.h"
#include "pumice/Verify/Reference/Interval.h"

#include <memory>
#include <vector>

namespace pumice::reference {

struct Tensor {
  llvm::SmallVector<int64_t> shape, strides;
  /// Points at the element whose indices are all 0.
  std::shared_ptr<Interval> data;

  /// A new row-major tensor.
  static Tensor allocate(llvm::ArrayRef<int64_t> shape);
  static Tensor splat(llvm::ArrayRef<int64_t> shape, const Interval &value);

  int64_t size() const;
  /// By offset, which in a row-major tensor is the element's number.
  Interval &operator[](int64_t offset) const { return data.get()[offset]; }

  /// This tensor if it is row-major, and otherwise a copy that is.
  Tensor toRowMajor() const;
  /// The same elements in row-major order, under other lengths.
  Tensor reshape(llvm::ArrayRef<int64_t> lengths) const;
  /// Repeated to `lengths` by NumPy's rule.
  Tensor stretch(llvm::ArrayRef<int64_t> lengths) const;
};

llvm::SmallVector<int64_t> getRowMajorStrides(llvm::ArrayRef<int64_t> shape);

/// The lengths of a broadcast's result, with 1 on each axis that it repeats its
/// input along.
llvm::SmallVector<int64_t> getUnrepeatedLengths(mlir::Operation *broadcast);

/// The result of a `migraphx::View` op.
Tensor applyView(mlir::Operation *view, const Tensor &input);

/// The tensor of `f` applied to the operands' elements at each index. An axis
/// along which every operand repeats is computed once.
Tensor mapElements(llvm::ArrayRef<Tensor> operands,
                   llvm::function_ref<Interval(const Interval *)> f);

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_TENSOR_H
