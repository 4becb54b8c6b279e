// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the selftest runs.

#ifndef PUMICE_TOOLS_PUMICE_SELFTEST_PROBLEMS_H
#define PUMICE_TOOLS_PUMICE_SELFTEST_PROBLEMS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace pumice {

struct Problem {
  llvm::StringRef name;
  /// A line for the generator, or a module.
  llvm::StringRef source;

  /// Those are too large for the reference.
  bool isTimed() const { return name.starts_with("time-"); }
  llvm::Expected<std::string> getModule(llvm::StringRef arch) const;
};

llvm::ArrayRef<Problem> getProblems();

/// The first of a `ranked` tuning space, and after it the first with each
/// mechanism that those before it lack.
llvm::SmallVector<llvm::StringRef>
chooseConfigs(llvm::ArrayRef<llvm::StringRef> ranked);

} // namespace pumice

#endif // PUMICE_TOOLS_PUMICE_SELFTEST_PROBLEMS_H
