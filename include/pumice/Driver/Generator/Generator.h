// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes the `migraphx` module for a problem that is given as one line of
// flags: from rocMLIR's problem lists, a tuning key, or MIOpenDriver.
// docs/generator.md lists the flags.

#ifndef PUMICE_DRIVER_GENERATOR_GENERATOR_H
#define PUMICE_DRIVER_GENERATOR_GENERATOR_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace pumice {

/// The module's text. It is for `arch`, a chip or a product; if that is empty,
/// for the card that a tuning key names, or else for gfx942.
llvm::Expected<std::string> generateModule(llvm::StringRef line,
                                           llvm::StringRef arch,
                                           llvm::raw_ostream &remarks);

} // namespace pumice

#endif // PUMICE_DRIVER_GENERATOR_GENERATOR_H
