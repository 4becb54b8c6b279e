// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tuning/Passes.h"

#include "pumice/Conversion/Passes.h"
#include "pumice/Dialect/Tile/Transforms/LdsPlan.h"
#include "pumice/Dialect/Tile/Transforms/Passes.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Tuning/ConfigModel.h"
#include "pumice/Tuning/Kernel.h"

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

/// Drops what means nothing for `kernel`, and cuts tiles that are far too large
/// down to its extents. Tiling gives the same for both configs.
static PerfConfig adapt(const TunableKernel &kernel, PerfConfig config) {
  config.isChained = any_of(kernel.problems, [](const Problem &problem) {
    return problem.getInner() != nullptr;
  });
  if (!config.isChained)
    config.nPerBlockG1 = 0;
  if (none_of(kernel.problems, [](const Problem &problem) {
        return problem.sharedDepth && !problem.sharedReduction;
      }))
    config.splitKFactor = 1;
  if (kernel.getWrittenLdsBytes(config) <= kernel.getAvailableLdsBytes())
    return config;

  const Problem &problem = kernel.getLeading();
  const Contraction *main = problem.getMain(), *inner = problem.getInner();
  auto cut = [&](int64_t &tile, VariableSet dims) {
    int64_t covering = 1;
    for (const DimGroup &group : problem.groups)
      if (group.set & dims)
        covering *= static_cast<int64_t>(llvm::PowerOf2Ceil(group.extent));
    tile = std::min(tile, std::max<int64_t>(covering, 16));
  };
  cut(config.mPerBlock, problem.m);
  cut(config.nPerBlock, inner ? main->getContracted() : problem.n);
  cut(config.nPerBlockG1, problem.n);
  cut(config.kPerBlock, (inner ? inner : main)->getContracted());
  return config;
}

namespace {
class SelectConfigPass
    : public pumice::impl::SelectConfigBase<SelectConfigPass> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager passes(func::FuncOp::getOperationName());
    addTilingPasses(passes, {layoutPolicy, narrowLoads});
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(select()))
      signalPassFailure();
  }

private:
  OwningOpRef<func::FuncOp> tileCopy(const PerfConfig &config);
  OwningOpRef<func::FuncOp> shrinkToFit(const TunableKernel &kernel,
                                        PerfConfig &config);
  LogicalResult select();
};
} // namespace

OwningOpRef<func::FuncOp> SelectConfigPass::tileCopy(const PerfConfig &config) {
  // A nested pipeline can run only on an op inside the pass's own, and a
  // function verifies only inside a module.
  func::FuncOp kernel = getOperation(), copy = kernel.clone();
  OwningOpRef<ModuleOp> holder = ModuleOp::create(kernel.getLoc());
  holder->push_back(copy);
  kernel.front().push_front(*holder);
  copy->setAttr(rock::kPerfConfigAttr,
                StringAttr::get(&getContext(), config.str()));
  OpPassManager passes(func::FuncOp::getOperationName());
  addTilingPasses(passes, {layoutPolicy, narrowLoads});
  if (failed(runPipeline(passes, copy)))
    return {};
  copy->remove();
  return copy;
}

/// Gives the kernel as tiled with the final `config`. If even the smallest
/// needs too much LDS, the planner's pass is left to say so.
OwningOpRef<func::FuncOp>
SelectConfigPass::shrinkToFit(const TunableKernel &kernel, PerfConfig &config) {
  const Machine &machine = kernel.machine;
  while (true) {
    const Problem *overflowing =
        find_if(kernel.problems, [&](const Problem &problem) {
          return !estimateConfig(TilingPlan::get(problem, machine, config),
                                 machine)
                      .fitsRegisters;
        });
    bool lacksRegisters = overflowing != kernel.problems.end();
    std::optional<PerfConfig> smaller = shrinkConfig(
        TilingPlan::get(lacksRegisters ? *overflowing : kernel.getLeading(),
                        machine, config),
        lacksRegisters);
    if (!smaller)
      return tileCopy(config);
    if (!lacksRegisters &&
        kernel.getWrittenLdsBytes(config) <= kernel.getAvailableLdsBytes()) {
      OwningOpRef<func::FuncOp> tiled = tileCopy(config);
      if (!tiled ||
          tile::LdsPlan::get(*tiled).bytes <= kernel.getAvailableLdsBytes())
        return tiled;
    }
    config = *smaller;
  }
}

LogicalResult SelectConfigPass::select() {
  func::FuncOp function = getOperation();
  FailureOr<TunableKernel> kernel = TunableKernel::get(function);
  if (failed(kernel))
    return failure();
  Location loc = function.getLoc();
  StringRef chip = kernel->machine.target->chip;

  PerfConfig config;
  OwningOpRef<func::FuncOp> tiled;
  auto given = function->getAttrOfType<StringAttr>(rock::kPerfConfigAttr);
  std::optional<std::string> refusal;
  if (given && !given.empty()) {
    llvm::Expected<PerfConfig> wished = PerfConfig::parse(given.getValue());
    if (!wished)
      return emitFailure(loc, wished.takeError());
    if (given.getValue().contains("scheduleHint"))
      emitWarning(loc, "the config's scheduleHint has no effect; drop it");
    config = adapt(*kernel, *wished);
    {
      // A client has no second choice, so a config may not be why it fails.
      MutedDiagnostics muted(&getContext());
      if (!(tiled = shrinkToFit(*kernel, config)))
        refusal = muted.getError().text;
    }
    PerfConfig same = *wished;
    same.isChained = config.isChained;
    same.splitKFactor = config.splitKFactor;
    if (!config.isChained)
      same.nPerBlockG1 = 0;
    if (tiled && config.isChained != wished->isChained)
      emitRemark(loc, "the config is for another kind of kernel, so it was "
                      "read as ")
          << same.str();
    if (tiled && config.splitKFactor != wished->splitKFactor)
      emitRemark(loc, "this kernel cannot split its depth, so splitKFactor "
                      "became 1");
    if (tiled && config != same)
      emitRemark(loc, "the config does not fit ")
          << chip << ", so it was shrunk to " << config.str();
  }
  if (!tiled) {
    config = rankConfigs(kernel->getLeading(), kernel->machine).front();
    if (!(tiled = shrinkToFit(*kernel, config)))
      return failure();
    if (refusal)
      emitRemark(loc, "the config was replaced by ")
          << config.str() << ", because " << *refusal;
  }

  if (keepTiles) {
    function.getBody().takeBody(tiled->getBody());
    function->setAttrs((*tiled)->getAttrDictionary());
  } else {
    function->setAttr(rock::kPerfConfigAttr,
                      (*tiled)->getAttr(rock::kPerfConfigAttr));
  }
  return success();
}
