// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Prints the CPU milliseconds from a module's text to its code object: in
// process, warm, with a new context each time, and the best of three.

#include "mlir/Parser/Parser.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Driver/Pipelines.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>
#include <ctime>

using namespace pumice;

static bool compile(StringRef text, const CompileOptions &options) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
  return module &&
         !llvm::errorToBool(compileKernel(*module, options).takeError());
}

int main(int argc, char **argv) {
  if (argc < 3 || argc > 4) {
    llvm::errs() << "usage: pumice-compile-time MODULE ARCH [CONFIG]\n";
    return 1;
  }
  auto file = llvm::MemoryBuffer::getFile(argv[1]);
  if (!file) {
    llvm::errs() << "cannot read " << argv[1] << ": "
                 << file.getError().message() << "\n";
    return 1;
  }
  CompileOptions options{{}, argv[2], argc > 3 ? argv[3] : ""};
  double best = INFINITY;
  // The first run warms up.
  for (int run = 0; run < 4; ++run) {
    std::clock_t start = std::clock();
    if (!compile((*file)->getBuffer(), options))
      return 1;
    if (run > 0)
      best = std::min(best, 1e3 * static_cast<double>(std::clock() - start) /
                                CLOCKS_PER_SEC);
  }
  llvm::outs() << llvm::format("%.1f\n", best);
  return 0;
}
