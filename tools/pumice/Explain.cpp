// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleFlags.h"

#include "pumice/Driver/Explain/Explanation.h"
#include "pumice/Support/OutputFile.h"

using namespace llvm;
using namespace pumice;

static Error explain();

static Command command("explain",
                       "Say how fast a kernel is, why, and what would help",
                       "pumice explain gemm.mlir --html gemm.html", explain);
static ModuleFlags moduleFlags(command);
static OutputFlag outputFlag(command,
                             "Where the text goes (default: standard output)");
static cl::opt<std::string>
    htmlFlag("html", cl::desc("Write a web page with pictures, instead"),
             cl::value_desc("file"), cl::sub(command),
             cl::cat(getOptionCategory()));
static cl::opt<bool>
    layoutsFlag("layouts",
                cl::desc("Add each layout, and why it was chosen, to the text"),
                cl::sub(command), cl::cat(getOptionCategory()));

static Error explain() {
  std::string textPath = htmlFlag.empty() ? outputFlag.getPath() : outputFlag;
  if (Error error =
          checkOutputFiles({textPath, htmlFlag}, moduleFlags.getPath()))
    return error;
  Expected<std::unique_ptr<ModuleInput>> input = moduleFlags.open();
  if (!input)
    return input.takeError();
  Expected<Explanation> explanation = explainKernel(**input);
  if (!explanation)
    return explanation.takeError();
  if (!textPath.empty())
    if (Error error = writeOutputFile(textPath, [&](raw_ostream &os) {
          explanation->printText(os, layoutsFlag);
        }))
      return error;
  if (htmlFlag.empty())
    return Error::success();
  return writeOutputFile(htmlFlag,
                         [&](raw_ostream &os) { explanation->printHtml(os); });
}
