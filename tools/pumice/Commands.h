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

  /// `example` is shell commands, which `--help` ends with. A command that has
  /// `words` gets there whatever is not one of its options, dashes or not.
  Command(llvm::StringRef name, llvm::StringRef description,
          llvm::StringRef example, Action action,
          std::vector<std::string> *words = nullptr);

  /// Null if there is none of that name.
  static const Command *find(llvm::StringRef name);

  llvm::StringRef getExample() const { return example; }

  /// Moves this command's words out of `arguments`, which start with the tool's
  /// name and the command's.
  void takeWords(llvm::SmallVectorImpl<const char *> &arguments) const;

  /// A Failure with an empty text has been reported already.
  llvm::Error run() const { return action(); }

private:
  llvm::StringRef example;
  Action action;
  std::vector<std::string> *words;
};

/// `arguments` start with the tool's name. Returns the exit status.
int runCommandLine(llvm::SmallVectorImpl<const char *> &arguments);

/// The words that start the tool in another process.
llvm::ArrayRef<std::string> getOwnCommand();

/// What `pumice batch` prints after each command, before its exit status.
inline constexpr llvm::StringRef kBatchStatus = "pumice: exit status ";

/// Pumice's and LLVM's.
llvm::StringRef getVersion();

/// The category of all options that `--help` shows.
llvm::cl::OptionCategory &getOptionCategory();

/// `--size`, as an option of one command.
class SizeFlag : public llvm::cl::list<std::string> {
public:
  SizeFlag(Command &command, llvm::StringRef description)
      : list("size", llvm::cl::desc(description),
             llvm::cl::value_desc("name=N,..."), llvm::cl::CommaSeparated,
             llvm::cl::sub(command), llvm::cl::cat(getOptionCategory())) {}
};

/// `--output` and `-o`, as an option of one command. `Option` is a list for a
/// command that takes several.
template <typename Option = llvm::cl::opt<std::string>>
class OutputFlag : public Option {
public:
  OutputFlag(Command &command, llvm::StringRef description,
             llvm::StringRef value = "file")
      : Option("output", llvm::cl::desc(description),
               llvm::cl::value_desc(value), llvm::cl::sub(command),
               llvm::cl::cat(getOptionCategory())),
        letter("o", llvm::cl::desc("The same as --output"),
               llvm::cl::aliasopt(*this), llvm::cl::NotHidden) {}

  /// For a command that prints to standard output by default.
  std::string getPath() const { return this->empty() ? "-" : this->getValue(); }

private:
  llvm::cl::alias letter;
};

} // namespace pumice

#endif // PUMICE_TOOLS_PUMICE_COMMANDS_H
