// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// ROCm's math library, ocml. Its bitcode is built into Pumice.

#ifndef PUMICE_LIB_TARGET_CODEGEN_DEVICELIBRARY_H
#define PUMICE_LIB_TARGET_CODEGEN_DEVICELIBRARY_H

#include "pumice/Target/Target.h"
#include "llvm/IR/Module.h"

namespace pumice {

/// Defines the functions that `module` only declares, ready to be inlined.
/// Returns whether there were any.
llvm::Expected<bool> linkDeviceLibrary(llvm::Module &module);

} // namespace pumice

#endif // PUMICE_LIB_TARGET_CODEGEN_DEVICELIBRARY_H
