// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one place where a config is settled, for the tool, `pumice-opt` and the C
// API alike. A schedule says whether a config should fit. Only the LDS planner
// and LLVM know for sure, so each config is tried on a copy of the kernel.

#include "pumice/Driver/Passes.h"

#include "pumice/Dialect/Tile/Transforms/LdsPlan.h"
#include "pumice/Schedule/Estimate.h"
#include "pumice/Schedule/Kernel.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Target/RegisterUse.h"

namespace pumice {
#define GEN_PASS_DEF_TRYCONFIGS
#include "pumice/Driver/Passes.h.inc"
} // namespace pumice

using namespace pumice;

/// Drops what means nothing for `kernel`.
static PerfConfig dropUnusable(const Kernel &kernel, PerfConfig config) {
  config.isChained = any_of(
      kernel.graphs, [](const Graph &graph) { return graph.getProducer(); });
  if (!config.isChained)
    config.nPerBlockG1 = config.kPerBlockG1 = 0;
  if (none_of(kernel.graphs,
              [](const Graph &graph) { return graph.splitK.has_value(); }))
    config.splitKFactor = 1;
  if (config.numSplits > 1 &&
      none_of(kernel.getSchedules(config), [](const Schedule &schedule) {
        return schedule.merge.has_value();
      }))
    config.numSplits = 1;
  if (config.numSplits == 1)
    config.splitTiles = 0;
  return config;
}

/// Cuts tiles that are far too large down to the extents. The schedule is the
/// same for both configs.
static PerfConfig cutToExtents(const Kernel &kernel, PerfConfig config) {
  if (kernel.getNominalLdsBytes(config) <= kernel.getAvailableLdsBytes())
    return config;
  const Graph &graph = kernel.getLeading();
  const Contraction *leading = graph.getLeading(),
                    *producer = graph.getProducer();
  auto cut = [&](int64_t &tile, VariableSet dims) {
    int64_t covering = 1;
    for (const DimGroup &group : graph.groups)
      if (group.set & dims)
        covering *= static_cast<int64_t>(llvm::PowerOf2Ceil(group.extent));
    tile = std::min(tile, std::max<int64_t>(covering, 16));
  };
  cut(config.mPerBlock, graph.m);
  cut(config.nPerBlock, producer ? leading->getContracted() : graph.n);
  cut(config.nPerBlockG1, graph.n);
  cut(config.kPerBlock, (producer ? producer : leading)->getContracted());
  return config;
}

static bool usesScratch(ModuleOp module) {
  return any_of(module.getOps<tile::BinaryOp>(), [](tile::BinaryOp binary) {
    std::optional<RegisterUse> use =
        llvm::expectedToOptional(RegisterUse::read(binary.getObject()));
    return use && use->scratchBytes;
  });
}

static bool lacksLds(ModuleOp module, const Kernel &kernel) {
  return any_of(module.getOps<func::FuncOp>(), [&](func::FuncOp function) {
    return function->hasAttr(tile::kWavesAttr) &&
           tile::LdsPlan::get(function).bytes > kernel.getAvailableLdsBytes();
  });
}

namespace {
struct Attempt {
  enum class Outcome : uint8_t {
    Works,
    UsesScratch,
    LacksLds,
    /// Only in the trial, whose failures are not this pass's to report.
    FailsLater,
    Fails,
  };

  PerfConfig config;
  Outcome outcome = Outcome::Fails;
  /// What the passes have made of the kernel, unless they failed.
  OwningOpRef<ModuleOp> result = {};
  std::vector<Diagnostic> diagnostics = {};
  std::string error = {};

  bool compiles() const { return outcome <= Outcome::UsesScratch; }
};

class TryConfigsPass : public pumice::impl::TryConfigsBase<TryConfigsPass> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    for (const auto *list : {&passes, &trial})
      for (const OpPassManager &pipeline : *list)
        pipeline.getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }

private:
  LogicalResult runOn(ModuleOp module, ArrayRef<OpPassManager> pipelines);
  Attempt attempt(const Kernel &kernel, const PerfConfig &config,
                  bool checksScratch);
  Attempt attemptShrinking(const Kernel &kernel, PerfConfig config,
                           bool checksScratch);
  Attempt attemptFirstChoice(const Kernel &kernel, ArrayRef<PerfConfig> ranked,
                             std::optional<Attempt> first);
  Attempt attemptGiven(const Kernel &kernel, const PerfConfig &given);
  void adopt(func::FuncOp function, ModuleOp result);
  LogicalResult run();
};
} // namespace

LogicalResult TryConfigsPass::runOn(ModuleOp module,
                                    ArrayRef<OpPassManager> pipelines) {
  // A nested pipeline can run only on an op inside the pass's own.
  getOperation()->getRegion(0).front().push_front(module);
  bool works = all_of(pipelines, [&](OpPassManager pipeline) {
    return succeeded(runPipeline(pipeline, module));
  });
  module->remove();
  return success(works);
}

Attempt TryConfigsPass::attempt(const Kernel &kernel, const PerfConfig &config,
                                bool checksScratch) {
  using Outcome = Attempt::Outcome;
  func::FuncOp function = kernel.function, copy = function.clone();
  copy->setAttr(rock::kArchAttr, rock::TargetAttr::get(
                                     &getContext(), rock::getArchName(function),
                                     *rock::getArch(function)));
  copy->setAttr(rock::kPerfConfigAttr,
                rock::ConfigAttr::get(&getContext(), config));
  OwningOpRef<ModuleOp> module = ModuleOp::create(function.getLoc());
  module->push_back(copy);

  Attempt attempt{config};
  auto judge = [&](ModuleOp module, ArrayRef<OpPassManager> pipelines,
                   Outcome failure) {
    MutedDiagnostics muted(&getContext());
    if (succeeded(runOn(module, pipelines))) {
      attempt.outcome =
          usesScratch(module) ? Outcome::UsesScratch : Outcome::Works;
    } else {
      attempt.outcome = lacksLds(module, kernel) ? Outcome::LacksLds : failure;
      attempt.error = muted.getError().text;
    }
    return muted.take();
  };
  attempt.diagnostics = judge(*module, *passes, Outcome::Fails);
  if (!attempt.compiles())
    return attempt;
  bool knowsLds = all_of(module->getOps<func::FuncOp>(), [](auto function) {
    return function->hasAttr(tile::kLdsBytesAttr);
  });
  if (!trial.empty() && (checksScratch || !knowsLds))
    judge(*OwningOpRef(module->clone()), *trial, Outcome::FailsLater);
  attempt.result = std::move(module);
  return attempt;
}

/// If even the smallest config does not fit, the passes are left to say so.
Attempt TryConfigsPass::attemptShrinking(const Kernel &kernel,
                                         PerfConfig config,
                                         bool checksScratch) {
  while (true) {
    Schedule culprit = kernel.getSchedule(config);
    bool lacksRegisters = false;
    bool fits =
        kernel.getNominalLdsBytes(config) <= kernel.getAvailableLdsBytes();
    for (Schedule &schedule : kernel.getSchedules(config)) {
      if (Estimate estimate = Estimate::get(schedule); !estimate.fits()) {
        std::tie(fits, lacksRegisters) =
            std::pair(false, !estimate.fitsRegisters);
        culprit = std::move(schedule);
        break;
      }
    }
    std::optional<PerfConfig> smaller = shrinkConfig(culprit, lacksRegisters);
    if (fits || !smaller)
      if (Attempt result = attempt(kernel, config, checksScratch);
          result.outcome != Attempt::Outcome::LacksLds || !smaller)
        return result;
    config = *smaller;
  }
}

/// Registers are only estimated. Where the best config spills, this tries the
/// best that should need clearly fewer, and in the end ever smaller ones.
Attempt TryConfigsPass::attemptFirstChoice(const Kernel &kernel,
                                           ArrayRef<PerfConfig> ranked,
                                           std::optional<Attempt> first) {
  constexpr int64_t kRegisterStep = 16, kMaxRankedTries = 6;
  bool checksScratch = !allowScratch;
  if (!first)
    first = attemptShrinking(kernel, ranked[0], checksScratch);
  // A split needs more LDS, and the smaller tiles that make room for it can
  // give too many loops.
  if (!first->compiles() && ranked[0].numSplits > 1) {
    ranked = ranked.drop_while(
        [](const PerfConfig &config) { return config.numSplits > 1; });
    if (!ranked.empty())
      first = attemptShrinking(kernel, ranked[0], checksScratch);
  }
  if (first->outcome != Attempt::Outcome::UsesScratch || !checksScratch)
    return std::move(*first);

  auto getRegisters = [&](const PerfConfig &config) {
    return Estimate::get(kernel.getSchedule(config)).registers;
  };
  SmallVector<PerfConfig> all(ranked);
  all.append(rankUnlikelyConfigs(kernel.getLeading(), kernel.machine));
  ranked = all;
  std::optional<PerfConfig> config = first->config;
  for (int64_t tries = 0;; ++tries) {
    int64_t limit = getRegisters(*config) - kRegisterStep;
    ranked = ranked.drop_while([&](const PerfConfig &other) {
      return tries >= kMaxRankedTries || getRegisters(other) > limit;
    });
    config = ranked.empty() ? shrinkConfig(kernel.getSchedule(*config),
                                           /*lacksRegisters=*/true)
                            : ranked.consume_front();
    if (!config)
      return std::move(*first);
    Attempt leaner = attemptShrinking(kernel, *config, checksScratch);
    if (leaner.outcome == Attempt::Outcome::Works)
      return leaner;
    config = leaner.config;
  }
}

/// A client has no second choice, so a config may not be why it fails.
Attempt TryConfigsPass::attemptGiven(const Kernel &kernel,
                                     const PerfConfig &given) {
  Location loc = func::FuncOp(kernel.function).getLoc();
  auto rank = [&] { return rankConfigs(kernel.getLeading(), kernel.machine); };
  PerfConfig usable = dropUnusable(kernel, given);
  // A client that does not tune passes the first entry of the tuning space, and
  // must get the kernel that no config would give.
  bool checksScratch = !allowScratch && !trial.empty() && rank()[0] == usable;
  Attempt result =
      attemptShrinking(kernel, cutToExtents(kernel, usable), checksScratch);
  if (!result.compiles()) {
    Attempt first = attemptFirstChoice(kernel, rank(), std::nullopt);
    if (!first.compiles())
      return result.result ? std::move(result) : std::move(first);
    emitRemark(loc, "the config was replaced by ")
        << first.config.str() << ", because " << result.error;
    return first;
  }
  if (result.outcome == Attempt::Outcome::UsesScratch)
    if (SmallVector<PerfConfig> ranked = rank(); ranked[0] == usable)
      result = attemptFirstChoice(kernel, ranked, std::move(result));

  if (usable.isChained != given.isChained)
    emitRemark(loc, "the config is for another kind of kernel, so it was "
                    "read as ")
        << usable.str();
  if (usable.splitKFactor != given.splitKFactor)
    emitRemark(loc, "this kernel cannot split K, so splitKFactor "
                    "became 1");
  if (usable.numSplits != given.numSplits)
    emitRemark(loc, "numSplits became 1, as ")
        << (kernel.getLeading().workspaceLimit
                ? "no reduction has several tiles and states that fit the "
                  "workspace"
                : "this kernel may have no workspace; that needs "
                  "rock.allow_workspace, and no switch that forbids it");
  if (result.config != usable)
    emitRemark(loc, "the config does not fit ")
        << kernel.machine.target->chip << ", so it was shrunk to "
        << result.config.str();
  return result;
}

/// Puts `result` in the place of `function`, with strings for its attributes.
void TryConfigsPass::adopt(func::FuncOp function, ModuleOp result) {
  Builder builder(&getContext());
  for (Operation &op : result.getOps()) {
    if (!op.hasAttr(rock::kArchAttr))
      continue;
    op.setAttr(rock::kArchAttr, builder.getStringAttr(rock::getArchName(&op)));
    op.setAttr(rock::kPerfConfigAttr,
               builder.getStringAttr(rock::getConfigText(&op)));
  }
  if (auto tiled = dyn_cast<func::FuncOp>(result.getBody()->front())) {
    function.getBody().takeBody(tiled.getBody());
    function->setAttrs(tiled->getAttrDictionary());
    return;
  }
  function->getBlock()->getOperations().splice(
      function->getIterator(), result.getBody()->getOperations());
  function.erase();
}

LogicalResult TryConfigsPass::run() {
  auto module = dyn_cast<ModuleOp>(getOperation());
  SmallVector<func::FuncOp> functions;
  if (module)
    llvm::append_range(functions, module.getOps<func::FuncOp>());
  else if (auto function = dyn_cast<func::FuncOp>(getOperation()))
    functions.push_back(function);

  for (func::FuncOp function : functions) {
    FailureOr<Kernel> kernel = Kernel::get(function);
    if (failed(kernel))
      return failure();
    FailureOr<std::optional<PerfConfig>> given = rock::getConfig(function);
    if (failed(given))
      return failure();
    if (StringRef(rock::getConfigText(function)).contains("scheduleHint"))
      emitWarning(function.getLoc(),
                  "the config's scheduleHint has no effect; drop it");
    Attempt result =
        given->has_value()
            ? attemptGiven(*kernel, **given)
            : attemptFirstChoice(
                  *kernel, rankConfigs(kernel->getLeading(), kernel->machine),
                  std::nullopt);
    for (Diagnostic &diagnostic : result.diagnostics)
      getContext().getDiagEngine().emit(std::move(diagnostic));
    if (!result.result)
      return failure();
    if (!module && result.result->getOps<func::FuncOp>().empty())
      return emitError(function.getLoc(), "these passes replace the function, "
                                          "so they must run on its module");
    adopt(function, *result.result);
  }
  return success();
}
