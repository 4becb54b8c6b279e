// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes MLIR's names, and the LLVM containers that it re-exports, visible in
// namespace pumice.

#ifndef PUMICE_SUPPORT_MLIR_H
#define PUMICE_SUPPORT_MLIR_H

#include "mlir/Support/LLVM.h"

namespace pumice {
using namespace mlir;
} // namespace pumice

#endif // PUMICE_SUPPORT_MLIR_H
