// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_FIRSTREADS_H
#define PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_FIRSTREADS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace pumice::thread {

/// A wait counts the reads that may stay in flight, and at the top of a loop it
/// must suit the first trip too. So the reads for that trip come last before
/// the loop, and in the order of those that replace them.
void orderFirstReads(mlir::scf::ForOp loop);

} // namespace pumice::thread

#endif // PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_FIRSTREADS_H
