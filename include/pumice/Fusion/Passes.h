// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Fusion works on the `rock` dialect, so it serves any front end.

#ifndef PUMICE_FUSION_PASSES_H
#define PUMICE_FUSION_PASSES_H

#include "mlir/Pass/Pass.h"
#include "pumice/Dialect/Rock/IR/Rock.h"

namespace pumice {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pumice/Fusion/Passes.h.inc"
} // namespace pumice

#endif // PUMICE_FUSION_PASSES_H
