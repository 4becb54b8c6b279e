// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_TARGET_HIP_SOURCE_H
#define PUMICE_LIB_TARGET_HIP_SOURCE_H

#include "pumice/Target/ThreadKernel.h"

namespace pumice::hip {

struct Source {
  std::string text;
  /// The flags of clang that build it. Its first comment adds those for errata.
  std::vector<std::string> flags;
};

FailureOr<Source> printSource(ThreadKernel &kernel);

} // namespace pumice::hip

#endif // PUMICE_LIB_TARGET_HIP_SOURCE_H
