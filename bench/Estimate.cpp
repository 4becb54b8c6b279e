// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Evaluates the config model for `fit_costs.py`. Each line of the list holds a
// module, an arch and configs, separated by tabs. For each `CycleCosts` on
// standard input, this writes the estimated cycles of all those configs. Both
// are raw doubles.

#include "mlir/Parser/Parser.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Support/InputFile.h"
#include "pumice/Schedule/Estimate.h"
#include "llvm/Support/LineIterator.h"

#include <cstdio>
#include <deque>

using namespace pumice;

namespace {
struct Space {
  OwningOpRef<ModuleOp> module;
  std::optional<Kernel> kernel;
  std::vector<Schedule> plans;

  llvm::Error read(StringRef line, MLIRContext &context);
};
} // namespace

llvm::Error Space::read(StringRef line, MLIRContext &context) {
  SmallVector<StringRef> fields;
  line.split(fields, '\t');
  if (fields.size() < 2)
    return invalid("'" + line + "' has no arch");
  module = parseSourceFile<ModuleOp>(fields[0], &context);
  if (!module)
    return invalid("cannot parse " + fields[0]);
  for (auto function : module->getOps<func::FuncOp>())
    function->setAttr(rock::kArchAttr, StringAttr::get(&context, fields[1]));
  if (!(kernel = lowerToKernel(*module)))
    return invalid("cannot lower " + fields[0]);
  for (StringRef text : drop_begin(fields, 2)) {
    llvm::Expected<PerfConfig> config = PerfConfig::parse(text);
    if (!config)
      return config.takeError();
    plans.push_back(
        kernel->getSchedule(*config));
  }
  return llvm::Error::success();
}

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: pumice-estimate LIST\n";
    return 1;
  }
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::ExitOnError check("pumice-estimate: ");
  // Plans point into their space, which therefore must not move.
  std::deque<Space> spaces;
  auto list = check(readTextFile(argv[1], "list", /*maxMiB=*/64));
  for (llvm::line_iterator line(*list); !line.is_at_end(); ++line)
    check(spaces.emplace_back().read(*line, context));

  for (CycleCosts costs; std::fread(&costs, sizeof(costs), 1, stdin) == 1;) {
    for (const Space &space : spaces) {
      for (const Schedule &plan : space.plans) {
        double cycles =
            Estimate::get(plan, costs).cycles;
        std::fwrite(&cycles, sizeof(cycles), 1, stdout);
      }
    }
    std::fflush(stdout);
  }
  return 0;
}
