// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_SUPPORT_OVERLAP_H
#define PUMICE_SUPPORT_OVERLAP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace pumice {

/// Refuses, as unsupported, a result in which two elements share an address:
/// threads would race to write it. The message calls it `name`. It must have
/// elements, and span at most 2^56.
llvm::Error checkNoOverlap(llvm::StringRef name, llvm::ArrayRef<int64_t> shape,
                           llvm::ArrayRef<int64_t> strides);

} // namespace pumice

#endif // PUMICE_SUPPORT_OVERLAP_H
