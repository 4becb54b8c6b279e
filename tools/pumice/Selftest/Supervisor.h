// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs commands of this tool in other processes. A kernel that faults or hangs
// can take its process along, or leave the GPU's driver unfit for the next.

#ifndef PUMICE_TOOLS_PUMICE_SELFTEST_SUPERVISOR_H
#define PUMICE_TOOLS_PUMICE_SELFTEST_SUPERVISOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace pumice {

/// The words after the tool's name.
using CommandLine = std::vector<std::string>;

/// How a command ended.
struct Ending {
  enum class Kind : uint8_t { Exited, Crashed, Hung };

  Kind kind;
  int status;
  /// Standard output and standard error.
  std::string output;

  bool isGood() const { return kind == Kind::Exited && status == 0; }
};

class Supervisor {
public:
  /// It keeps its files in `folder`, and gives each command `seconds`.
  Supervisor(llvm::StringRef folder, unsigned seconds)
      : folder(folder), seconds(seconds) {}

  /// Runs some of the first `commands` in one process: at least one, and none
  /// after one that fails.
  llvm::Expected<std::vector<Ending>>
  runSome(llvm::ArrayRef<CommandLine> commands) const;

private:
  std::string folder;
  unsigned seconds;
};

} // namespace pumice

#endif // PUMICE_TOOLS_PUMICE_SELFTEST_SUPERVISOR_H
