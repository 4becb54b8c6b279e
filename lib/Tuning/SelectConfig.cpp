// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tuning/Passes.h"

#include "pumice/Conversion/Passes.h"
#include "pumice/Dialect/Tile/Transforms/LdsPlan.h"
#include "pumice/Dialect/Tile/Transforms/Passes.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Tuning/ConfigModel.h"
#include "llvm/ADT/ScopeExit.h"

namespace pumice {
#define GEN_PASS_DEF_SELECTCONFIG
#include "pumice/Tuning/Passes.h.inc"
} // namespace pumice

using namespace pumice;

void pumice::addTilingPasses(OpPassManager &passes,
                             const SelectConfigOptions &options) {
  passes.addPass(createRockTile());
  if (options.narrowLoads)
    passes.addPass(tile::createNarrowRedundantLoads());
  passes.addPass(tile::createHoistInvariants());
  passes.addPass(tile::createAssignLayouts());
  passes.addPass(tile::createRemoveLayoutConversions({options.layoutPolicy}));
  passes.addPass(tile::createLowerReductions());
  passes.addPass(tile::createStageThroughLds());
  passes.addPass(tile::createPipeline());
}

namespace {
struct SelectConfigPass : pumice::impl::SelectConfigBase<SelectConfigPass> {
  using Base::Base;

  FailureOr<int64_t> getLdsBytes(const PerfConfig &config);
  LogicalResult select();

  void runOnOperation() override {
    if (failed(select()))
      signalPassFailure();
  }
};
} // namespace

FailureOr<int64_t> SelectConfigPass::getLdsBytes(const PerfConfig &config) {
  // A nested pipeline can run only on an op inside the pass's own.
  func::FuncOp kernel = getOperation(), copy = kernel.clone();
  kernel.front().push_front(copy);
  llvm::scope_exit eraseCopy([&] { copy.erase(); });
  copy->setAttr(rock::kPerfConfigAttr,
                StringAttr::get(&getContext(), config.str()));
  OpPassManager passes(func::FuncOp::getOperationName());
  addTilingPasses(passes, {layoutPolicy, narrowLoads});
  if (failed(runPipeline(passes, copy)))
    return failure();
  return tile::LdsPlan::get(copy).bytes;
}

LogicalResult SelectConfigPass::select() {
  func::FuncOp kernel = getOperation();
  FailureOr<SmallVector<Problem, 1>> problems = Problem::find(kernel);
  if (failed(problems))
    return failure();
  FailureOr<Machine> machine = Machine::get(kernel);
  if (failed(machine))
    return failure();
  const Problem &largest =
      *llvm::max_element(*problems, [](const Problem &a, const Problem &b) {
        return a.contractions.size() < b.contractions.size();
      });

  auto given = kernel->getAttrOfType<StringAttr>(rock::kPerfConfigAttr);
  bool isGiven = given && !given.empty();
  llvm::Expected<PerfConfig> wished =
      isGiven ? PerfConfig::parse(given.getValue())
              : rankConfigs(largest, *machine).front();
  if (!wished)
    return emitFailure(kernel.getLoc(), wished.takeError());

  PerfConfig config = *wished;
  while (true) {
    auto overflows = [&](const Problem &problem) {
      return !estimateConfig(TilingPlan::get(problem, *machine, config),
                             *machine)
                  .fitsRegisters;
    };
    const Problem *overflowing = find_if(*problems, overflows);
    bool lacksRegisters = overflowing != problems->end();
    std::optional<PerfConfig> smaller =
        shrinkConfig(TilingPlan::get(lacksRegisters ? *overflowing : largest,
                                     *machine, config),
                     lacksRegisters);
    if (!smaller)
      break;
    if (!lacksRegisters) {
      FailureOr<int64_t> bytes = getLdsBytes(config);
      if (failed(bytes))
        return failure();
      if (*bytes <= machine->target->family.ldsBytes)
        break;
    }
    config = *smaller;
  }
  if (isGiven && config != *wished)
    emitRemark(kernel.getLoc(), "the config does not fit ")
        << machine->target->chip << ", so it was shrunk to " << config.str();
  kernel->setAttr(rock::kPerfConfigAttr,
                  StringAttr::get(&getContext(), config.str()));
  return success();
}
