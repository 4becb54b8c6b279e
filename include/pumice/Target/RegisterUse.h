// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The registers that LLVM gave a kernel, from its code object's metadata.

#ifndef PUMICE_TARGET_REGISTERUSE_H
#define PUMICE_TARGET_REGISTERUSE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace pumice {

struct RegisterUse {
  /// What a wave is charged: it includes the accumulation registers.
  unsigned vector;
  unsigned scalar, spilled, scratchBytes;

  static llvm::Expected<RegisterUse> read(llvm::StringRef codeObject);
};

} // namespace pumice

#endif // PUMICE_TARGET_REGISTERUSE_H
