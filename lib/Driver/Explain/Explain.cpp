// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernel is compiled once for its config and code object. Then the tiling
// passes run again with that config, while their remarks are collected.

#include "pumice/Driver/Explain/Explanation.h"

#include "Speed.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Remarks.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Dialect/Tile/Transforms/Remarks.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Schedule/Estimate.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Target/RegisterUse.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <map>

using namespace pumice;
using llvm::formatv;

using Section = Explanation::Section;
using tile::countOf;

namespace {
/// Lives as long as the context does.
struct Listener : remark::detail::MLIRRemarkStreamerBase {
  explicit Listener(Places places) : places(std::move(places)) {}

  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    Explanation::Note &note =
        notes[remark.getCategoryName().str()].emplace_back();
    note.place = places.get(remark.getLocation());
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

  Places places;
  /// By category.
  std::map<std::string, std::vector<Explanation::Note>> notes;
  std::vector<LinearLayout> layouts;
};
} // namespace

static Section describeConfig(const LaunchFile &launch) {
  std::string config = launch.perfConfig.value_or("");
  Section section = {"Config", ""};
  section.add(config.empty() ? "none: the module is tiled already" : config);
  section.add(formatv(
      "{0} of {1} of {2} lanes", countOf(launch.grid[0], "workgroup"),
      countOf(launch.block[0] / launch.waveSize, "wave"), launch.waveSize));
  return section;
}

static Section describeWorkspace(const LaunchFile &launch) {
  Section section = {"Workspace", ""};
  if (!launch.workspaceBytes)
    return section;
  section.add(
      formatv("{0} of {1} bytes, in global memory that the code object owns",
              launch.workspaceBytes, rock::kMaxWorkspaceBytes));
  section.add("two launches of one loaded code object must not overlap; "
              "--no-workspace lifts that");
  return section;
}

static Section describeOccupancy(const RegisterUse &use,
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
  Section section = {"Registers and occupancy", ""};
  section.add(formatv(
      "{0} vector and {1} scalar registers; {2} spilled, {3} bytes of scratch",
      use.vector, use.scalar, use.spilled, use.scratchBytes));
  section.add(formatv(
      "a {0} has room for {1}, limited by {2}; that is {3} on a SIMD",
      target.family.cusPerUnit > 1 ? "pair of compute units" : "compute unit",
      countOf(workgroups, "workgroup"), limit,
      countOf(llvm::divideCeil(workgroups * waves, kSimds), "wave")));
  return section;
}

static llvm::Expected<sim::Stats> simulate(const CompiledKernel &compiled,
                                           func::FuncOp kernel) {
  sim::Options options;
  options.hazards = false;
  if (FailureOr<Machine> machine = Machine::get(kernel); succeeded(machine))
    options.computeUnits = machine->getStatedCUs();
  return sampleLaunch(compiled.launch,
                      llvm::arrayRefFromStringRef(compiled.codeObject),
                      options);
}

static std::optional<double> timeWithoutConfig(const ModuleInput &input,
                                               func::FuncOp kernel) {
  CompileOptions options = input.getOptions();
  if (std::exchange(options.perfConfig, "").empty())
    return std::nullopt;
  MutedDiagnostics muted(kernel.getContext());
  std::optional<CompiledKernel> compiled =
      expectedToOptional(compileKernel(input.getModule(), options));
  if (!compiled)
    return std::nullopt;
  std::optional<sim::Stats> stats =
      expectedToOptional(simulate(*compiled, kernel));
  return stats ? std::optional(stats->modelledMicroseconds) : std::nullopt;
}

static FailureOr<Section> describeSchedule(func::FuncOp kernel,
                                           const Places &places) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (failed(printSchedule(kernel, os)))
    return failure();
  Section section = {"Schedule", "The kernel's loops, from the grid inward."};
  SetVector<unsigned> sourceLines;
  // The first line is the config.
  for (StringRef line :
       drop_begin(llvm::split(StringRef(text).rtrim(), '\n'))) {
    unsigned number = 0;
    if (!line.split("(line ").second.consumeInteger(10, number) &&
        sourceLines.insert(number))
      section.notes.push_back({places.getLine(number), ""});
    // The user knows neither the dimensions of `rock` nor its flat buffers.
    if (line.starts_with("axis "))
      line = line.rsplit(':').first;
    auto [before, after] = line.split("argument ");
    if (!after.consumeInteger(10, number))
      section.listing += (before + places.getBuffer(number).name + after).str();
    else
      section.listing += line;
    section.listing += '\n';
  }
  return section;
}

/// Takes a module to tiles with the config of the launch. Gives its schedule,
/// which is empty if it is tiled already.
static FailureOr<Section>
tileAgain(ModuleOp module, const CompileOptions &options, Findings &findings) {
  const LaunchFile &launch = findings.launch;
  auto kernel = module.lookupSymbol<func::FuncOp>(launch.symbol);
  if (kernel->hasAttr(tile::kWavesAttr))
    return Section{"Schedule", ""};
  // The first compile has made all remarks that are meant for the user.
  MutedDiagnostics muted(module.getContext());
  kernel->setAttr(rock::kPerfConfigAttr, Builder(module).getStringAttr(
                                             launch.perfConfig.value_or("")));
  FailureOr<Kernel> fused = lowerToKernel(module);
  if (failed(fused))
    return failure();
  FailureOr<Section> schedule =
      describeSchedule(fused->function, findings.places);
  FailureOr<PerfConfig> config = fused->getConfig();
  if (failed(schedule) || failed(config))
    return failure();
  double estimate =
      Estimate::get(fused->getSchedule(*config)).getMicroseconds();
  findings.estimatedMicroseconds = std::isfinite(estimate) ? estimate : 0;
  findings.isTunable = true;
  findings.forbidsWorkspace = !fused->getLeading().workspaceLimit;
  findings.cutsF32 = config->useBf16x3ForF32 == 1;
  fused->function.walk([&](Operation *op) {
    findings.hasAttention |= isa<rock::AttentionOp>(op);
    findings.hasCostlyOps |=
        isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(op) ||
        isa<math::MathDialect>(op->getDialect());
    findings.multipliesF32 |= rock::isContraction(op) &&
                              getElementTypeOrSelf(op->getOperand(1)).isF32();
  });

  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  addPasses(passes, Stage::Schedule, Stage::UnplacedTile, options);
  if (failed(passes.run(module)))
    return failure();
  return schedule;
}

static void addRemarks(Listener &listener, std::vector<Section> &sections) {
  auto add = [&](StringRef title, StringRef category, StringRef legend) {
    sections.push_back(
        {title.str(), legend.str(), std::move(listener.notes[category.str()])});
  };
  add("Narrowed loads", tile::kNarrowingRemarks, "");
  add("Remaining conversions", tile::kConversionRemarks,
      "Tiles that move between lanes or waves. An issue slot is the time that "
      "a "
      "wave needs for one simple instruction.");
  add("Layout conflicts", tile::kConflictRemarks,
      "Connected ops whose loads, products and stores each suit another "
      "layout.");
  sections.back().isFolded = true;
}

llvm::Expected<Explanation> pumice::explainKernel(const ModuleInput &input) {
  ModuleOp module = input.getModule();
  const CompileOptions &options = input.getOptions();
  if (!module.getOps<LLVM::LLVMFuncOp>().empty() ||
      !module.getOps<tile::BinaryOp>().empty())
    return invalid("this module is past the stages that can be explained; give "
                   "the one that it was lowered from");
  llvm::Expected<CompiledKernel> compiled = compileKernel(module, options);
  if (!compiled)
    return compiled.takeError();
  const LaunchFile &launch = compiled->launch;
  llvm::Expected<Arch> arch = parseArch(launch.arch);
  if (!arch)
    return arch.takeError();

  auto original = module.lookupSymbol<func::FuncOp>(launch.symbol);
  Places places(original, input.getSources());
  Explanation explanation;
  explanation.kernel = launch.symbol;
  explanation.target = arch->target;
  Findings findings = {launch, places};
  if (isPtx(launch.arch))
    explanation.summary = {
        "The simulator has no NVIDIA chip, so there is no roofline."};
  else if (llvm::Expected<sim::Stats> stats = simulate(*compiled, original))
    findings.stats = std::move(*stats);
  else
    explanation.summary = {"It could not be simulated: " +
                           takeFailure(stats.takeError()).text};
  if (findings.stats)
    findings.unconfiguredMicroseconds = timeWithoutConfig(input, original);

  auto owned = std::make_unique<Listener>(places);
  Listener &listener = *owned;
  remark::RemarkCategories categories;
  categories.all = "";
  categories.analysis = ".*";
  if (failed(remark::enableOptimizationRemarks(
          *module.getContext(), std::move(owned),
          std::make_unique<remark::RemarkEmittingPolicyAll>(), categories)))
    return invalid("");
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<Section> schedule = tileAgain(*copy, options, findings);
  if (failed(schedule))
    return invalid("");
  auto kernel = copy->lookupSymbol<func::FuncOp>(launch.symbol);

  std::vector<Section> &sections = explanation.sections;
  sections = {describeConfig(launch), *schedule, describeWorkspace(launch)};
  // PTX has no registers until it is assembled.
  if (!isPtx(launch.arch)) {
    llvm::Expected<RegisterUse> use = RegisterUse::read(compiled->codeObject);
    if (!use)
      return use.takeError();
    sections.push_back(describeOccupancy(*use, launch, *arch->target));
    findings.spilledRegisters = use->spilled;
  }
  findings.accesses = findAccesses(kernel, *arch->target);
  sections.push_back(
      {"Tensors",
       formatv("An instruction moves at most {0} bytes for each lane.",
               kWidestAccessBytes)});
  for (const TensorAccess &access : findings.accesses)
    sections.back().notes.push_back(
        {places.getBuffer(access.buffer), access.text});
  addRemarks(listener, sections);
  explanation.layouts = std::move(listener.layouts);
  describeLds(kernel, places, explanation);
  describeSpeed(findings, explanation);
  return explanation;
}
