// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_TARGET_HIP_STATEMENTS_H
#define PUMICE_LIB_TARGET_HIP_STATEMENTS_H

#include "Declarations.h"

namespace pumice::hip {

/// The statements of `kernel`, whose arguments are the `void *` called `arg0`,
/// `arg1` and so on. The text is of no use if `declarations` has failed.
std::string printStatements(LLVM::LLVMFuncOp kernel,
                            Declarations &declarations);

} // namespace pumice::hip

#endif // PUMICE_LIB_TARGET_HIP_STATEMENTS_H
