// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `pumice batch`: many commands in one process. A GPU's driver can take a
// hundred times as long to start as a small kernel takes to compile and check.

#include "Commands.h"

#include "pumice/Support/Error.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/WithColor.h"

#include <iostream>

using namespace llvm;
using namespace pumice;

static Error batch();

static Command command("batch", "Run a command for each line of standard input",
                       "echo 'gen -t f16 -m 64 -o gemm.mlir' | pumice batch",
                       batch);

/// These would take the batch's own input, or end its process.
static bool isForbidden(StringRef word) {
  StringRef flag = word.ltrim('-');
  return word.starts_with("-") &&
         (flag.empty() || flag == "h" || flag.starts_with("help") ||
          flag == "version");
}

static int runLine(SmallVectorImpl<const char *> &arguments) {
  const char **word = Command::find(arguments[1]) == &command
                          ? &arguments[1]
                          : find_if(arguments, isForbidden);
  if (word != arguments.end()) {
    WithColor::error(errs(), "pumice")
        << "'" << *word << "' cannot be used in a batch; name a file for '-', "
        << "or run the command on its own\n";
    return static_cast<int>(FailureKind::Invalid);
  }
  cl::ResetAllOptionOccurrences();
  return runCommandLine(arguments);
}

/// Each command's output ends with a line that gives its exit status.
static Error batch() {
  constexpr std::streamsize kMaxMiB = 1;
  std::vector<char> text((kMaxMiB << 20) + 1);
  bool hasFailed = false;
  size_t number = 1;
  for (; std::cin.getline(text.data(), std::ssize(text)); ++number) {
    StringRef line(text.data(), std::cin.gcount() - !std::cin.eof());
    if (line.contains('\0'))
      return invalid("line " + Twine(number) + " of the batch has a zero " +
                     "byte; save it as UTF-8 text");
    line.consume_front("\xEF\xBB\xBF");
    BumpPtrAllocator memory;
    StringSaver saver(memory);
    SmallVector<const char *> arguments = {"pumice"};
    cl::TokenizeGNUCommandLine(line, saver, arguments);
    if (arguments.size() == 1 || arguments[1][0] == '#')
      continue;
    int status = runLine(arguments);
    hasFailed |= status != 0;
    outs() << kBatchStatus << status << "\n";
    outs().flush();
  }
  if (std::cin.gcount() > 0)
    return unsupported("line " + Twine(number) + " of the batch has over " +
                       Twine(kMaxMiB) + " MiB, which is the limit; give each " +
                       "command a line of its own");
  return hasFailed ? invalid("") : Error::success();
}
