// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernel is compiled once for its config and code object. Then the tiling
// passes run again with that config, while their remarks are collected.

#include "pumice/Driver/Explain/Explanation.h"

#include "mlir/IR/Remarks.h"
#include "pumice/Dialect/Tile/Transforms/LdsPlan.h"
#include "pumice/Dialect/Tile/Transforms/Remarks.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Schedule/Machine.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Target/RegisterUse.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace pumice;
using llvm::formatv;

static std::string getPlace(Location loc) {
  auto file = loc->findInstanceOf<FileLineColLoc>();
  return file ? formatv("{0}:{1}", file.getLine(), file.getColumn()).str() : "";
}

namespace {
/// Lives as long as the context does.
struct Listener : remark::detail::MLIRRemarkStreamerBase {
  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    Explanation::Note &note =
        notes[remark.getCategoryName().str()].emplace_back();
    note.place = getPlace(remark.getLocation());
    note.isDetail = remark.getRemarkName() == tile::kCandidateRemark;
    for (const remark::detail::Remark::Arg &argument : remark.getArgs()) {
      auto attr = dyn_cast_or_null<tile::LayoutAttr>(argument.getAttribute());
      if (!attr) {
        note.text += argument.val;
        continue;
      }
      unsigned index = find(layouts, attr.getValue()) - layouts.begin();
      if (index == layouts.size())
        layouts.push_back(attr.getValue());
      note.layouts.emplace_back(argument.key, index);
    }
  }

  /// By category.
  std::map<std::string, std::vector<Explanation::Note>> notes;
  std::vector<LinearLayout> layouts;
};
} // namespace

static Explanation::Section
makeSection(StringRef title, std::initializer_list<std::string> lines) {
  Explanation::Section section{title.str(), {}};
  for (const std::string &line : lines)
    section.notes.emplace_back().text = line;
  return section;
}

static Explanation::Section describeConfig(const LaunchFile &launch) {
  std::string config = launch.perfConfig.value_or("");
  return makeSection(
      "Config",
      {config.empty() ? "none: the module is tiled already" : config,
       formatv("{0} workgroups of {1} waves of {2} lanes", launch.grid[0],
               launch.block[0] / launch.waveSize, launch.waveSize)});
}

static Explanation::Section describeWorkspace(const LaunchFile &launch) {
  if (!launch.workspaceBytes)
    return makeSection("Workspace", {});
  return makeSection(
      "Workspace",
      {formatv("{0} of {1} bytes, in global memory that the code object owns",
               launch.workspaceBytes, rock::kMaxWorkspaceBytes),
       "two launches of one loaded code object must not overlap; "
       "--no-workspace lifts that"});
}

static Explanation::Section describeOccupancy(const RegisterUse &use,
                                              const LaunchFile &launch,
                                              const Target &target) {
  constexpr unsigned kSimds = 4;
  unsigned waves = launch.block[0] / launch.waveSize;
  unsigned wavesPerSimd = target.getWavesPerSimd(use.vector);
  unsigned workgroups = wavesPerSimd * kSimds / waves;
  StringRef limit =
      wavesPerSimd < target.family.maxWavesPerSimd ? "registers" : "wave slots";
  unsigned lds = launch.ldsBytes.value_or(0);
  if (lds && target.family.unitLdsBytes / lds < workgroups) {
    workgroups = target.family.unitLdsBytes / lds;
    limit = "LDS";
  }
  return makeSection(
      "Registers and occupancy",
      {formatv("{0} vector and {1} scalar registers; {2} spilled, {3} bytes of "
               "scratch",
               use.vector, use.scalar, use.spilled, use.scratchBytes),
       formatv("workgroups on a {0}: {1}, limited by {2}; waves on a SIMD: {3}",
               target.family.cusPerUnit > 1 ? "pair of compute units"
                                            : "compute unit",
               workgroups, limit,
               llvm::divideCeil(workgroups * waves, kSimds))});
}

static void describeLds(func::FuncOp kernel, Explanation &explanation) {
  tile::LdsPlan plan = tile::LdsPlan::get(kernel);
  explanation.ldsBytes = plan.bytes;
  double numOps = 1;
  kernel.walk([&](Operation *) { ++numOps; });
  stable_sort(plan.buffers,
              [](const auto &a, const auto &b) { return a.first < b.first; });
  for (tile::LdsPlan::Buffer &planned : plan.buffers) {
    tile::LdsType type = planned.alloc.getType();
    Explanation::LdsBuffer &buffer = explanation.buffers.emplace_back();
    buffer.place = getPlace(planned.alloc.getLoc());
    buffer.offset = planned.offset;
    buffer.bytes = planned.bytes;
    buffer.begin = std::min(planned.first, planned.last) / numOps;
    buffer.end = (planned.last + 1) / numOps;
    buffer.elementBits = type.getElementType().getIntOrFloatBitWidth();
    if (std::optional<ArrayRef<int32_t>> swizzle = planned.alloc.getSwizzle())
      buffer.swizzle.assign(swizzle->begin(), swizzle->end());
    llvm::raw_string_ostream(buffer.text)
        << type.getStages() << " x " << type.getSize() << " x "
        << type.getElementType();
    kernel.walk([&](tile::LdsLoadOp load) {
      if (load.getBuffer() != planned.alloc.getResult() || buffer.map)
        return;
      buffer.map = load.getMap().getValue();
      buffer.text += ", read as " + tile::describeTile(load);
    });
  }
}

static Explanation::Section describeTime(const CompiledKernel &compiled,
                                         func::FuncOp kernel) {
  sim::Options options;
  options.hazards = false;
  if (FailureOr<Machine> machine = Machine::get(kernel); succeeded(machine))
    options.computeUnits = machine->getStatedCUs();
  llvm::Expected<sim::Stats> stats =
      sampleLaunch(compiled.launch,
                   llvm::arrayRefFromStringRef(compiled.codeObject), options);
  Explanation::Section section = {"Time", {{}}};
  section.notes[0].text =
      stats ? stats->summarize()
            : "not modelled: " + takeFailure(stats.takeError()).text;
  return section;
}

/// Takes a module to tiles with the config of `launch`. Gives its schedule,
/// unless it is tiled already.
static LogicalResult tileAgain(ModuleOp module, const LaunchFile &launch,
                               const CompileOptions &options,
                               std::vector<Explanation::Note> &schedule) {
  auto kernel = module.lookupSymbol<func::FuncOp>(launch.symbol);
  if (kernel->hasAttr(tile::kWavesAttr))
    return success();
  // The first compile has made all remarks that are meant for the user.
  MutedDiagnostics muted(module.getContext());
  if (!options.arch.empty())
    retarget(kernel, options.arch);
  kernel->setAttr(rock::kPerfConfigAttr, Builder(module).getStringAttr(
                                             launch.perfConfig.value_or("")));
  std::string text;
  llvm::raw_string_ostream os(text);
  FailureOr<Kernel> fused = lowerToKernel(module);
  if (failed(fused) || failed(printSchedule(fused->function, os)))
    return failure();
  // The first line is the config.
  for (StringRef line : drop_begin(llvm::split(StringRef(text).rtrim(), '\n')))
    schedule.emplace_back().text = line;

  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  addPasses(passes, Stage::Schedule, Stage::UnplacedTile, options);
  return passes.run(module);
}

llvm::Expected<Explanation>
pumice::explainKernel(ModuleOp module, const CompileOptions &options) {
  llvm::Expected<CompiledKernel> compiled = compileKernel(module, options);
  if (!compiled)
    return compiled.takeError();
  const LaunchFile &launch = compiled->launch;
  llvm::Expected<Arch> arch = parseArch(launch.arch);
  if (!arch)
    return arch.takeError();

  auto owned = std::make_unique<Listener>();
  Listener &listener = *owned;
  remark::RemarkCategories categories;
  categories.all = "";
  categories.analysis = ".*";
  Explanation::Section schedule = {"Schedule", {}, /*isPreformatted=*/true};
  OwningOpRef<ModuleOp> copy = module.clone();
  if (failed(remark::enableOptimizationRemarks(
          *module.getContext(), std::move(owned),
          std::make_unique<remark::RemarkEmittingPolicyAll>(), categories)) ||
      failed(tileAgain(*copy, launch, options, schedule.notes)))
    return invalid("");

  Explanation explanation;
  explanation.kernel = launch.symbol;
  explanation.target = arch->target;
  auto kernel = copy->lookupSymbol<func::FuncOp>(launch.symbol);
  explanation.sections = {describeTime(*compiled, kernel),
                          describeConfig(launch), schedule,
                          describeWorkspace(launch)};
  // PTX has no registers until it is assembled.
  if (!isPtx(launch.arch)) {
    llvm::Expected<RegisterUse> use = RegisterUse::read(compiled->codeObject);
    if (!use)
      return use.takeError();
    explanation.sections.push_back(
        describeOccupancy(*use, launch, *arch->target));
  }
  auto addRemarks = [&](StringRef title, StringRef category) {
    explanation.sections.push_back(
        {title.str(), std::move(listener.notes[category.str()])});
  };
  addRemarks("Narrowed loads", tile::kNarrowingRemarks);
  addRemarks("Layout conflicts", tile::kConflictRemarks);
  addRemarks("Remaining conversions", tile::kConversionRemarks);
  explanation.layouts = std::move(listener.layouts);
  describeLds(kernel, explanation);
  return explanation;
}
