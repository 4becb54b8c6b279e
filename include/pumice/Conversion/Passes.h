// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that take a kernel from one stage to the next.

#ifndef PUMICE_CONVERSION_PASSES_H
#define PUMICE_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace pumice {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pumice/Conversion/Passes.h.inc"
} // namespace pumice

#endif // PUMICE_CONVERSION_PASSES_H
