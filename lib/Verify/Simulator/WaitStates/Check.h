// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Hardware leaves some dependencies between nearby instructions to software,
// which must keep the two apart with s_nop, v_nop or a wait. This checks that
// it has, on every path from the kernel's entry and without running any. See
// docs/wait-states.md.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_CHECK_H
#define PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_CHECK_H

#include "Isa/Program.h"

namespace pumice::sim::waits {

/// A line for each instruction that meets an erratum or comes too soon.
std::vector<std::string> findMissing(const Program &program,
                                     const Kernel &kernel, bool allowsSlack);

/// The same as an error, which lists the first few.
llvm::Error check(const Program &program, const Kernel &kernel,
                  bool allowsSlack);

} // namespace pumice::sim::waits

#endif // PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_CHECK_H
