// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_TARGET_CODEGEN_LINK_H
#define PUMICE_LIB_TARGET_CODEGEN_LINK_H

#include "llvm/Support/Error.h"

namespace pumice {

/// Links one relocatable object into a code object.
llvm::Expected<std::string> linkCodeObject(llvm::StringRef object);

} // namespace pumice

#endif // PUMICE_LIB_TARGET_CODEGEN_LINK_H
