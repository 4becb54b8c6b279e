// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_TOOLS_FATALERRORS_H
#define PUMICE_TOOLS_FATALERRORS_H

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

namespace pumice {

/// LLVM aborts on an instruction that the chip lacks. In thread code that a
/// user wrote or edited, that is invalid input and no crash of the tool.
inline void blameFatalErrorsOnInput(const char *tool) {
  llvm::install_fatal_error_handler(
      [](void *name, const char *reason, bool) {
        llvm::WithColor::error(llvm::errs(), static_cast<const char *>(name))
            << "LLVM cannot go on with this input: " << reason
            << "\nIf it is thread code, check that it was made for the chip in "
               "its rock.arch.\n";
        llvm::sys::RunInterruptHandlers();
        llvm::sys::Process::Exit(1, /*NoCleanup=*/true);
      },
      const_cast<char *>(tool));
}

} // namespace pumice

#endif // PUMICE_TOOLS_FATALERRORS_H
