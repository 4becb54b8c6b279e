// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_TARGET_CODEGEN_PTX_H
#define PUMICE_LIB_TARGET_CODEGEN_PTX_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace pumice {

/// Rewrites what LLVM's NVPTX back end cannot compile, once the device library
/// is inlined.
llvm::Error adaptToPtx(llvm::Module &module);

/// Writes each integer `max` and `min` as a comparison and a selection. ptxas
/// 12.9 and 13.0 lose a negation when they fuse two of them, and can crash on
/// one of 16 bits. They turn the new form back into one instruction, but not if
/// the selection is untyped and an operand is a signed result, such as a
/// negation's. LLVM would always turn it back, so this works on the text.
///
/// Also keeps ptxas from unrolling loops, which are already unrolled as far as
/// is good for them. It can unroll one until it spills, and then read a
/// register that it never set.
std::string avoidPtxasBugs(llvm::StringRef ptx);

} // namespace pumice

#endif // PUMICE_LIB_TARGET_CODEGEN_PTX_H
