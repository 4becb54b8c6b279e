// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_EFFECTS_H
#define PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_EFFECTS_H

#include "pumice/Dialect/Thread/IR/Thread.h"
#include "llvm/IR/LLVMContext.h"

namespace pumice::thread {

/// Judges the ops that have no `thread.work`.
class Effects {
public:
  /// Whether `op` itself may do more than compute its results, so that it can
  /// be neither erased nor moved. What is inside an `scf.for` or `scf.if` does
  /// not count.
  bool mayHaveEffect(Operation *op);

private:
  bool mayHaveEffect(StringRef intrinsic);

  llvm::LLVMContext context;
  DenseMap<Attribute, bool> ofIntrinsic;
};

} // namespace pumice::thread

#endif // PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_EFFECTS_H
