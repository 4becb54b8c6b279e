// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_SUPPORT_CURSOR_H
#define PUMICE_SUPPORT_CURSOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace pumice {

/// Visits the indices of a shape in row-major order, and keeps the offset that
/// they have under some strides.
class Cursor {
public:
  Cursor(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> strides,
         int64_t position = 0)
      : shape(shape), strides(strides), index(shape.size()) {
    for (size_t axis = shape.size(); position && axis-- > 0;) {
      index[axis] = position % shape[axis];
      position /= shape[axis];
      offset += index[axis] * strides[axis];
    }
  }

  int64_t getOffset() const { return offset; }
  llvm::ArrayRef<int64_t> getIndex() const { return index; }

  /// After the last index comes the first.
  void advance() {
    for (size_t axis = shape.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < shape[axis])
        return;
      offset -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }

private:
  /// Copies, as callers pass those of temporary tensors.
  llvm::SmallVector<int64_t> shape, strides, index;
  int64_t offset = 0;
};

} // namespace pumice

#endif // PUMICE_SUPPORT_CURSOR_H
