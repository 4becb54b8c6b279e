// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `-dynamic`, for every kind of problem.
//
// The writers know only numbers. So the problem is written once more for each
// dynamic flag, with another value for it, and each number that then changes
// becomes a `?`.

#ifndef PUMICE_LIB_DRIVER_GENERATOR_DYNAMIC_H
#define PUMICE_LIB_DRIVER_GENERATOR_DYNAMIC_H

#include "ModuleWriter.h"

namespace pumice::gen {

/// Writes the problem of a line, and returns the kernel's name.
using WriteProblem = llvm::function_ref<llvm::Expected<StringRef>(
    ProblemLine &, ModuleWriter &)>;

/// The function for `line`. `flags` is the value of its `-dynamic`, and `kind`
/// the name that its kernel has when static. `blank` is copied for each try.
llvm::Expected<std::string> writeDynamic(const ProblemLine &line,
                                         StringRef flags, StringRef kind,
                                         const ModuleWriter &blank,
                                         StringRef attributes,
                                         WriteProblem write);

} // namespace pumice::gen

#endif // PUMICE_LIB_DRIVER_GENERATOR_DYNAMIC_H
