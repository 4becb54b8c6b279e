// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How a tiled kernel uses global memory and LDS.

#ifndef PUMICE_LIB_DRIVER_EXPLAIN_MEMORY_H
#define PUMICE_LIB_DRIVER_EXPLAIN_MEMORY_H

#include "Places.h"

namespace pumice {

/// The most that a lane reads or writes in one instruction.
inline constexpr int64_t kWidestAccessBytes = 16;

struct TensorAccess {
  /// Among the kernel's arguments.
  unsigned buffer;
  std::string text;
  /// Whether a lane holds enough for the widest access, but needs over twice
  /// as many instructions as that would.
  bool isScattered = false;
};

/// Each different access to an argument, in the order of the arguments.
std::vector<TensorAccess> findAccesses(func::FuncOp kernel,
                                       const Target &target);

void describeLds(func::FuncOp kernel, const Places &places,
                 Explanation &explanation);

} // namespace pumice

#endif // PUMICE_LIB_DRIVER_EXPLAIN_MEMORY_H
