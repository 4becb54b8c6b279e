// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `pumice batch`: many commands in one process. A GPU's driver can take a
// hundred times as long to start as a small kernel takes to compile and check.

#include "Commands.h"

#include "pumice/Support/Error.h"
#include "llvm/Support/StringSaver.h"

#include <iostream>

using namespace llvm;
using namespace pumice;

static Error batch();

static Command command("batch", "Run a command for each line of standard input",
                       "echo 'gen -t f16 -m 64 -o gemm.mlir' | pumice batch",
                       batch);

/// Each command's output ends with a line that gives its exit status.
static Error batch() {
  for (std::string line; std::getline(std::cin, line);) {
    BumpPtrAllocator memory;
    StringSaver saver(memory);
    SmallVector<const char *> arguments = {"pumice"};
    cl::TokenizeGNUCommandLine(line, saver, arguments);
    if (arguments.size() == 1)
      continue;
    if (Command::find(arguments[1]) == &command ||
        is_contained(arguments, StringRef("-")))
      return invalid("'" + line +
                     "' would read the batch's own input; name its files");
    cl::ResetAllOptionOccurrences();
    int status = runCommandLine(arguments);
    outs() << kBatchStatus << status << "\n";
    outs().flush();
  }
  return Error::success();
}
