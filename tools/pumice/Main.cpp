// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "pumice/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace pumice;

static SmallVector<const Command *> &getCommands() {
  static SmallVector<const Command *> commands;
  return commands;
}

Command::Command(StringRef name, StringRef description, Action action)
    : SubCommand(name, description), action(action) {
  getCommands().push_back(this);
}

const Command *Command::getSelected() {
  for (const Command *command : getCommands())
    if (*command)
      return command;
  return nullptr;
}

cl::OptionCategory &pumice::getOptionCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(getOptionCategory());
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "Pumice " PUMICE_VERSION ", on LLVM " LLVM_VERSION_STRING "\n";
  });
  cl::ParseCommandLineOptions(argc, argv, "A kernel compiler for AMD GPUs\n");

  const Command *command = Command::getSelected();
  Error error = command ? command->run()
                        : invalid("no command given; see 'pumice --help'");
  if (!error)
    return 0;
  FailureInfo failure = takeFailure(std::move(error));
  if (!failure.text.empty())
    WithColor::error(errs(), "pumice") << failure.text << "\n";
  return static_cast<int>(failure.kind);
}
