// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A HIP file may be built by clang alone, where Pumice's workarounds do not
// run. These keep such a build clear of a family's errata as far as source and
// flags can.

#ifndef PUMICE_LIB_TARGET_HIP_ERRATA_H
#define PUMICE_LIB_TARGET_HIP_ERRATA_H

#include "pumice/Target/ThreadKernel.h"

namespace pumice::hip {

/// Tells a file that its compiler pads all that the chip needs.
inline constexpr StringLiteral kPadsMacro = "PUMICE_COMPILER_PADS";

/// Rewrites the patterns that clang 22 leaves short of wait states.
void avoidErrata(ThreadKernel &kernel);

/// Flags that turn off the instructions that clang 22 would misuse.
std::vector<std::string> getErrataFlags(const Family &family);

/// Whether the kernel is unsafe even so.
bool needsPaddingCompiler(const ThreadKernel &kernel);

} // namespace pumice::hip

#endif // PUMICE_LIB_TARGET_HIP_ERRATA_H
