// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_TARGET_CODEGEN_PTX_H
#define PUMICE_LIB_TARGET_CODEGEN_PTX_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace pumice {

/// Rewrites what LLVM's NVPTX back end cannot compile, once the device library
/// is inlined.
llvm::Error adaptToPtx(llvm::Module &module);

} // namespace pumice

#endif // PUMICE_LIB_TARGET_CODEGEN_PTX_H
