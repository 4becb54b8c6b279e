// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_TOOLS_PUMICE_COMMANDS_H
#define PUMICE_TOOLS_PUMICE_COMMANDS_H

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace pumice {

/// One verb of the `pumice` tool. Each is a static object in its own file,
/// beside its options.
class Command : public llvm::cl::SubCommand {
public:
  using Action = llvm::Error (*)();

  Command(llvm::StringRef name, llvm::StringRef description, Action action);

  /// The command that the command line names, or null.
  static const Command *getSelected();

  /// A Failure with an empty text has been reported already.
  llvm::Error run() const { return action(); }

private:
  Action action;
};

/// The category of all options that `--help` shows.
llvm::cl::OptionCategory &getOptionCategory();

} // namespace pumice

#endif // PUMICE_TOOLS_PUMICE_COMMANDS_H
