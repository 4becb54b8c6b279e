// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_CAPI_LIB_LASTERROR_H
#define PUMICE_CAPI_LIB_LASTERROR_H

#include "llvm/Support/Error.h"

namespace pumice {

/// Keeps the text of `error` for `pumiceLaunchGetError`, and returns its code.
int finish(llvm::Error error);

} // namespace pumice

#endif // PUMICE_CAPI_LIB_LASTERROR_H
