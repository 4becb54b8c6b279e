// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `pumice tune`: compiles a tuning space, times each kernel and names the best.

#include "DeviceFlag.h"
#include "ModuleFlags.h"
#include "ProgressBar.h"

#include "mlir/Parser/Parser.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Schedule/Estimate.h"
#include "pumice/Schedule/TuningSpace.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Support/OutputFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ThreadPool.h"

#include <mutex>

using namespace pumice;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
namespace cl = llvm::cl;

static Error tune();

static Command command("tune", "Find the fastest config for a module",
                       "pumice tune gemm.mlir --arch MI300X --space quick",
                       tune);
static ModuleFlags moduleFlags(command);
static DeviceFlag deviceFlag(command);
static OutputFlag
    outputFlag(command, "Where the report goes (default: standard output)");
static cl::opt<SpaceKind> spaceFlag(
    "space", cl::desc("Which configs to try"), cl::init(SpaceKind::Quick),
    cl::values(clEnumValN(SpaceKind::Quick, "quick",
                          "the model's best few (the default)"),
               clEnumValN(SpaceKind::Full, "full", "its best few dozen"),
               clEnumValN(SpaceKind::Exhaustive, "exhaustive", "all that fit")),
    cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<bool> listFlag("list",
                              cl::desc("Print the configs, and time none"),
                              cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<bool> keyFlag("key",
                             cl::desc("Print the tuning key, and time nothing"),
                             cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<bool> jsonFlag("json", cl::desc("Print the times as JSON"),
                              cl::sub(command), cl::cat(getOptionCategory()));
static SizeFlag sizeFlag(command,
                         "The dynamic sizes to time at (default: typical)");
static cl::opt<unsigned> threadsFlag(
    "threads",
    cl::desc("Configs to try at once (default and most: one for each core)"),
    cl::value_desc("n"), cl::sub(command), cl::cat(getOptionCategory()));

namespace {
struct Candidate {
  std::string config;
  /// Its place in the config model's ranking, from 1, and that model's time.
  size_t rank;
  double estimatedMicroseconds;
  double nanoseconds = INFINITY;
  /// On the simulator.
  std::optional<sim::Stats> stats = std::nullopt;
  std::optional<FailureInfo> failure = std::nullopt;
};
} // namespace

/// Nanoseconds. Kernels take turns, so that none slows another.
static Expected<double> timeOnGpu(const CompiledKernel &kernel,
                                  const Gpu &gpu) {
  static std::mutex turn;
  std::unique_lock lock(turn);
  // CUDA compiles PTX as it loads, which takes longer than all the rest.
  if (deviceFlag.getName() == "cuda")
    lock.unlock();
  auto loaded = gpu.device->load(kernel.codeObject, kernel.launch);
  if (!loaded)
    return loaded.takeError();
  if (!lock)
    lock.lock();
  Expected<LaunchReport> report = (*loaded)->time();
  if (!report)
    return report.takeError();
  return report->nanoseconds;
}

/// Times one launch: on `gpu`, or else in the model. Many threads call it at
/// once.
static Error timeKernel(CompiledKernel &kernel, const Machine &machine,
                        const std::optional<Gpu> &gpu, Candidate &candidate) {
  if (Error error =
          bindNamedSizes(kernel.launch, sizeFlag).moveInto(kernel.launch))
    return error;
  if (!kernel.launch.grid[0])
    return invalid("at these sizes the results are empty; give others");
  if (gpu)
    return timeOnGpu(kernel, *gpu).moveInto(candidate.nanoseconds);
  sim::Options options;
  options.threads = 1;
  options.computeUnits = machine.getStatedCUs();
  Expected<sim::Stats> stats = sampleLaunch(
      kernel.launch, llvm::arrayRefFromStringRef(kernel.codeObject), options);
  if (!stats)
    return stats.takeError();
  candidate.nanoseconds = 1000 * stats->modelledMicroseconds;
  candidate.stats = std::move(*stats);
  return Error::success();
}

/// Compiles in a context of its own, as each thread of a client does.
static Expected<CompiledKernel> compileText(StringRef text,
                                            const CompileOptions &options) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  MutedDiagnostics muted(&context);
  if (auto module = parseSourceString<ModuleOp>(text, &context)) {
    Expected<CompiledKernel> kernel = compileKernel(*module, options);
    if (kernel)
      return kernel;
    llvm::consumeError(kernel.takeError());
  }
  FailureInfo failure = muted.getError();
  return llvm::make_error<Failure>(failure.kind, failure.text);
}

static void timeAll(MutableArrayRef<Candidate> candidates,
                    const ModuleInput &input, const Machine &machine,
                    const std::optional<Gpu> &gpu) {
  std::string text;
  llvm::raw_string_ostream(text) << input.getModule();
  ProgressBar progress("configs");
  std::mutex progressMutex;
  size_t done = 0;
  progress(done, candidates.size());
  // Each thread holds a compile's memory, so more than the cores only harm.
  llvm::ThreadPoolStrategy threads = llvm::hardware_concurrency(threadsFlag);
  threads.Limit = true;
  llvm::DefaultThreadPool pool(threads);
  for (Candidate &candidate : candidates)
    pool.async([&] {
      CompileOptions options = input.getOptions();
      options.perfConfig = candidate.config;
      Expected<CompiledKernel> kernel = compileText(text, options);
      Error error = kernel ? timeKernel(*kernel, machine, gpu, candidate)
                           : kernel.takeError();
      if (error)
        candidate.failure = takeFailure(std::move(error));
      std::scoped_lock lock(progressMutex);
      progress(++done, candidates.size());
    });
  pool.wait();
}

/// Scripts take a config to be the rest of its line, so the modelled time has a
/// line of its own.
static void printTable(ArrayRef<Candidate> candidates, bool isModelled,
                       llvm::raw_ostream &os) {
  os << formatv("{0,15}  config\n",
                isModelled ? "modelled cycles" : "nanoseconds");
  for (const Candidate &candidate : candidates)
    if (candidate.failure)
      os << formatv("{0,15}  {1}: {2}\n", "failed", candidate.config,
                    candidate.failure->text);
    else if (const std::optional<sim::Stats> &stats = candidate.stats)
      os << formatv("{0,15}  {1}\n{2,17}  takes {3}\n", stats->modelledCycles,
                    candidate.config, "", stats->summarize());
    else
      os << formatv("{0,15:F0}  {1}\n", candidate.nanoseconds,
                    candidate.config);
}

static void printJson(ArrayRef<Candidate> candidates, llvm::raw_ostream &os) {
  llvm::json::OStream out(os, /*IndentSize=*/2);
  // A json::Value would print a double with 17 digits.
  auto addTime = [&](StringRef key, double microseconds) {
    if (!std::isfinite(microseconds))
      return;
    out.attributeBegin(key);
    out.rawValue(formatv("{0:F2}", microseconds).str());
    out.attributeEnd();
  };
  out.arrayBegin();
  for (const Candidate &candidate : candidates)
    out.object([&] {
      out.attribute("config", candidate.config);
      out.attribute("rank", candidate.rank);
      addTime("estimated_microseconds", candidate.estimatedMicroseconds);
      addTime(candidate.stats ? "modelled_microseconds"
                              : "measured_microseconds",
              candidate.nanoseconds / 1000);
      if (candidate.failure)
        out.attribute("error", llvm::json::fixUTF8(candidate.failure->text));
    });
  out.arrayEnd();
  os << "\n";
}

static Error writeReport(llvm::raw_ostream &os) {
  Expected<std::optional<Gpu>> gpu = deviceFlag.open();
  if (!gpu)
    return gpu.takeError();
  Expected<std::unique_ptr<ModuleInput>> input =
      moduleFlags.open(*gpu ? (*gpu)->info.arch : "");
  if (!input)
    return input.takeError();
  ModuleOp module = (*input)->getModule();
  const CompileOptions &options = (*input)->getOptions();
  OwningOpRef<ModuleOp> lowered = module.clone();
  FailureKind kind = FailureKind::Invalid;
  ScopedDiagnosticHandler noteKind(module.getContext(),
                                   [&](Diagnostic &diagnostic) {
                                     kind = getFailureKind(diagnostic);
                                     return failure();
                                   });
  FailureOr<Kernel> kernel = lowerToKernel(*lowered);
  if (failed(kernel))
    return llvm::make_error<Failure>(kind, "");
  std::optional<std::string> key = getTuningKey(*kernel);
  if (keyFlag) {
    if (!key)
      return unsupported("the module has no dot or convolution, so it has no "
                         "tuning key; tune it without --key");
    os << *key << "\n";
    if (!listFlag)
      return Error::success();
  }

  std::vector<Candidate> candidates;
  auto add = [&](const PerfConfig &config) {
    candidates.push_back(
        {config.str(), candidates.size() + 1,
         jsonFlag ? Estimate::get(kernel->getSchedule(config)).getMicroseconds()
                  : 0});
  };
  for_each(getTuningSpace(*kernel, spaceFlag), add);
  if (listFlag) {
    for (const Candidate &candidate : candidates)
      os << candidate.config << "\n";
    return Error::success();
  }
  // A config that the user has now is one to beat.
  if (!options.perfConfig.empty()) {
    Expected<PerfConfig> given = PerfConfig::parse(options.perfConfig);
    if (!given)
      return given.takeError();
    if (none_of(candidates, [&](const Candidate &candidate) {
          return candidate.config == given->str();
        }))
      add(*given);
  }
  timeAll(candidates, **input, kernel->machine, *gpu);
  // A winner among the configs that ran before the GPU went would mislead.
  for (const Candidate &candidate : candidates)
    if (candidate.failure &&
        candidate.failure->kind == FailureKind::Unavailable)
      return unavailable(candidate.failure->text);

  llvm::stable_sort(candidates, [](const Candidate &a, const Candidate &b) {
    return a.nanoseconds < b.nanoseconds;
  });
  if (std::optional<FailureInfo> failure = candidates[0].failure)
    return llvm::make_error<Failure>(
        failure->kind, "no config could be timed: " + failure->text);
  if (jsonFlag) {
    printJson(candidates, os);
    return Error::success();
  }
  printTable(candidates, /*isModelled=*/!*gpu, os);
  if (key)
    os << "key: " << *key << "\n";
  os << "winner: " << candidates[0].config << "\n";
  return Error::success();
}

static Error tune() {
  if (jsonFlag && (listFlag || keyFlag))
    return invalid("--json prints times, and --list and --key time nothing; "
                   "give one or the other");
  std::string path = outputFlag.getPath(), report;
  if (Error error = checkOutputFiles(path, moduleFlags.getPath()))
    return error;
  llvm::raw_string_ostream os(report);
  if (Error error = writeReport(os))
    return error;
  return writeOutputFile(path, report);
}
