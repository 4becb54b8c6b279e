// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "Tool.h"
#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace pumice;

static SmallVector<const Command *> &getCommands() {
  static SmallVector<const Command *> commands;
  return commands;
}

Command::Command(StringRef name, StringRef description, StringRef example,
                 Action action, std::vector<std::string> *words)
    : SubCommand(name, description), example(example), action(action),
      words(words) {
  getCommands().push_back(this);
}

const Command *Command::find(StringRef name) {
  for (const Command *command : getCommands())
    if (command->getName() == name)
      return command;
  return nullptr;
}

// LLVM's own sink would lose words to the options of its libraries.
void Command::takeWords(SmallVectorImpl<const char *> &arguments) const {
  if (!words)
    return;
  words->clear();
  SmallVector<const char *> rest(drop_begin(arguments, 2));
  arguments.truncate(2);
  for (bool isValue = false; const char *argument : rest) {
    StringRef word = argument;
    const cl::Option *option =
        word.starts_with("-") && !isValue
            ? OptionsMap.lookup(word.ltrim('-').split('=').first)
            : nullptr;
    if (option || isValue)
      arguments.push_back(argument);
    else
      words->emplace_back(word);
    isValue = option && !word.contains('=') &&
              option->getValueExpectedFlag() == cl::ValueRequired;
  }
}

static std::string formatExample(StringRef commands) {
  std::string text = "\nEXAMPLE:\n";
  for (StringRef line : split(commands, '\n'))
    text += ("  " + line + "\n").str();
  return text;
}

cl::OptionCategory &pumice::getOptionCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

StringRef pumice::getVersion() {
  return "Pumice " PUMICE_VERSION ", on LLVM " LLVM_VERSION_STRING;
}

int pumice::runCommandLine(SmallVectorImpl<const char *> &arguments) {
  const Command *command =
      arguments.size() > 1 ? Command::find(arguments[1]) : nullptr;
  if (command)
    command->takeWords(arguments);
  std::string example = formatExample(
      command ? command->getExample()
              : "pumice gen -t f16 -m 128 -n 96 -k 64 | pumice run - --verify");
  cl::extrahelp help(example);
  if (!cl::ParseCommandLineOptions(static_cast<int>(arguments.size()),
                                   arguments.data(),
                                   "A kernel compiler for AMD GPUs\n", &errs()))
    return static_cast<int>(FailureKind::Invalid);

  // A response file can name the command, too.
  for (const Command *candidate : getCommands())
    if (*candidate)
      command = candidate;
  Error error = command ? command->run()
                        : invalid("no command given; see 'pumice --help'");
  if (!error)
    return 0;
  FailureInfo failure = takeFailure(std::move(error));
  if (!failure.text.empty())
    WithColor::error(errs(), "pumice") << failure.text << "\n";
  return static_cast<int>(failure.kind);
}

static std::vector<std::string> ownCommand;

ArrayRef<std::string> pumice::getOwnCommand() { return ownCommand; }

int pumice::runTool(int argc, const char **argv,
                    std::vector<std::string> self) {
  ownCommand = std::move(self);
  if (ownCommand.empty())
    ownCommand = {sys::fs::getMainExecutable("pumice", nullptr)};
  InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(getOptionCategory());
  cl::SetVersionPrinter([](raw_ostream &os) { os << getVersion() << "\n"; });
  SmallVector<const char *> arguments(argv, argv + argc);
  return runCommandLine(arguments);
}
