// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_PRIORITIES_H
#define PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_PRIORITIES_H

#include "pumice/Dialect/Thread/IR/ThreadBuilder.h"
#include "pumice/Target/Target.h"

namespace pumice::thread {

/// The older of two waves issues first, so it runs ahead and then idles at the
/// barrier, while nothing fills the gaps of the other. If a wave lowers its
/// priority as it nears the barrier, whichever is behind catches up.
/// Expects the ops of `loopBody` in their final order.
void keepWavesAbreast(Block &loopBody, ThreadBuilder &b, const Simd &simd);

} // namespace pumice::thread

#endif // PUMICE_LIB_DIALECT_THREAD_TRANSFORMS_PRIORITIES_H
