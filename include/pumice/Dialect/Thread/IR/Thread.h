// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `thread` dialect.

#ifndef PUMICE_DIALECT_THREAD_IR_THREAD_H
#define PUMICE_DIALECT_THREAD_IR_THREAD_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pumice/Support/MLIR.h"

#include "pumice/Dialect/Thread/IR/ThreadDialect.h.inc"
#include "pumice/Dialect/Thread/IR/ThreadEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "pumice/Dialect/Thread/IR/ThreadAttrs.h.inc"

namespace pumice::thread {

inline constexpr StringLiteral kWorkAttr = "thread.work";
inline constexpr StringLiteral kSpareRegistersAttr = "thread.spare_registers";

/// Null if `op` has none.
inline WorkAttr getWork(Operation *op) {
  return cast_or_null<WorkAttr>(op->getDiscardableAttr(kWorkAttr));
}

} // namespace pumice::thread

#endif // PUMICE_DIALECT_THREAD_IR_THREAD_H
