// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Evaluates an estimate for the scripts that fit its constants. Each line of
// the list holds a module, an arch and configs, separated by tabs. This writes
// the estimates of all those configs, first under the built-in constants, and
// then under each table on standard input, after the count of its constants.
// Both are raw doubles. For "traits" it prints a line for each config: its
// cycles, and the correction's inputs.

#include "pumice/Schedule/Estimate.h"
#include "mlir/Parser/Parser.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Schedule/Correction.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/InputFile.h"
#include "llvm/Support/LineIterator.h"

#include <cstdio>
#include <deque>

using namespace pumice;

namespace {
struct Space {
  OwningOpRef<ModuleOp> module;
  std::optional<Kernel> kernel;
  std::vector<Schedule> schedules;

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
  kernel = lowerToKernel(*module);
  if (!kernel)
    return invalid("cannot lower " + fields[0]);
  for (StringRef text : drop_begin(fields, 2)) {
    llvm::Expected<PerfConfig> config = PerfConfig::parse(text);
    if (!config)
      return config.takeError();
    schedules.push_back(kernel->getSchedule(*config));
  }
  return llvm::Error::success();
}

static double estimate(const Schedule &schedule, const CycleCosts *costs) {
  return (costs ? Estimate::get(schedule, *costs) : Estimate::get(schedule))
      .cycles;
}

static double estimate(const Schedule &schedule, const RegisterCosts *costs) {
  return estimateRegisters(schedule,
                           costs ? *costs : RegisterCosts::get(schedule));
}

template <typename Costs>
static void serve(const std::deque<Space> &spaces) {
  Costs costs = {};
  const Costs *given = nullptr;
  uint64_t count = 0;
  do {
    for (const Space &space : spaces) {
      for (const Schedule &schedule : space.schedules) {
        double result = estimate(schedule, given);
        std::fwrite(&result, sizeof(result), 1, stdout);
      }
    }
    std::fflush(stdout);
    given = &costs;
  } while (std::fread(&count, sizeof(count), 1, stdin) == 1 &&
           count * sizeof(double) <= sizeof(costs) &&
           std::fread(&costs, sizeof(double), count, stdin) == count);
}

static void printTraits(const Schedule &schedule) {
  Estimate estimate = Estimate::get(schedule);
  llvm::outs() << estimate.cycles;
  if (estimate.fits())
    for (double trait : getTraits(schedule, estimate))
      llvm::outs() << ' ' << trait;
  llvm::outs() << '\n';
}

int main(int argc, char **argv) {
  StringRef quantity = argc == 3 ? argv[1] : "";
  if (!is_contained({"cycles", "registers", "traits"}, quantity)) {
    llvm::errs() << "usage: pumice-estimate cycles|registers|traits LIST\n";
    return 1;
  }
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::ExitOnError check("pumice-estimate: ");
  // Schedules point into their space, which therefore must not move.
  std::deque<Space> spaces;
  auto list = check(readTextFile(argv[2], "list", /*maxMiB=*/64));
  for (llvm::line_iterator line(*list); !line.is_at_end(); ++line)
    check(spaces.emplace_back().read(*line, context));

  if (quantity == "cycles")
    serve<CycleCosts>(spaces);
  else if (quantity == "registers")
    serve<RegisterCosts>(spaces);
  else
    for (const Space &space : spaces)
      for_each(space.schedules, printTraits);
  return 0;
}
