// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How much of the host's memory the tensors of one launch may take.

#ifndef PUMICE_SUPPORT_MEMORYBUDGET_H
#define PUMICE_SUPPORT_MEMORYBUDGET_H

#include "pumice/Support/DataType.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace pumice {

/// Each tensor is held twice: as an array in its logical shape, and as a
/// strided buffer whose pages cost nothing until they are touched.
class MemoryBudget {
public:
  static constexpr uint64_t kMaxArrayMiB = 512;
  static constexpr uint64_t kMaxSpanGiB = 64;
  static constexpr uint64_t kMaxTouchedGiB = 4;

  // Each fails as unsupported once a limit is passed, with a text that says
  // which.

  llvm::Error addArray(DataType type, llvm::ArrayRef<int64_t> shape);
  /// A buffer of which all is touched.
  llvm::Error addBuffer(uint64_t bytes);
  /// A buffer of which only the elements are. `strides` count elements.
  llvm::Error addBuffer(uint64_t bytes, unsigned elementBits,
                        llvm::ArrayRef<int64_t> shape,
                        llvm::ArrayRef<int64_t> strides);

private:
  uint64_t arrayBytes = 0, touchedBytes = 0;
};

} // namespace pumice

#endif // PUMICE_SUPPORT_MEMORYBUDGET_H
