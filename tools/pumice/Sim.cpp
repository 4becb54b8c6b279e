// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `pumice sim`: runs any AMDGPU code object from a launch file.

#include "Commands.h"
#include "ProgressBar.h"

#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/OutputFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace pumice;

static Error runSim();
static Command command("sim", "Run a launch file on the simulator",
                       "pumice sim gemm.json --sample", runSim);

static cl::opt<std::string> launchPath(cl::Positional, cl::Required,
                                       cl::desc("<launch file>"),
                                       cl::sub(command));
static cl::opt<bool>
    sample("sample",
           cl::desc("Run only the workgroups that the time model needs"),
           cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<std::string>
    statsPath("stats-json", cl::desc("Write the counters and modelled time"),
              cl::value_desc("file"), cl::sub(command),
              cl::cat(getOptionCategory()));
static OutputFlag
    savePath(command, "Write each output to NAME.npy in this folder", "folder");
static cl::alias saveAlias("save-outputs", cl::desc("The same as --output"),
                           cl::aliasopt(savePath), cl::NotHidden);
static cl::opt<bool>
    profile("profile", cl::desc("List each instruction's count and stalls"),
            cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<bool>
    noHazards("no-hazards",
              cl::desc("Do not check waits, barriers and where stores go"),
              cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<bool>
    noWaitStates("no-wait-states",
                 cl::desc("Check all hazards but missing wait states"),
                 cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<uint64_t> orderSeed(
    "order-seed",
    cl::desc(
        "Shuffles the workgroups of a kernel with a workspace (default: 0)"),
    cl::value_desc("n"), cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<uint64_t>
    stepLimit("step-limit", cl::desc("The most instructions for one wave"),
              cl::init(sim::Options().stepLimit), cl::value_desc("n"),
              cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<unsigned>
    threads("threads", cl::desc("Host threads (default: one for each core)"),
            cl::value_desc("n"), cl::sub(command),
            cl::cat(getOptionCategory()));
static cl::opt<unsigned> computeUnits(
    "compute-units", cl::desc("The chip's CUs (default: its usual product's)"),
    cl::value_desc("n"), cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<bool>
    warm("warm", cl::desc("Model buffers that start in the last-level cache"),
         cl::sub(command), cl::cat(getOptionCategory()));
static SizeFlag sizes(command, "Dynamic sizes (default: the launch file's)");
static cl::list<std::string>
    whatIfs("what-if",
            cl::desc("Model the time once more, with other constants"),
            cl::value_desc("name=value,..."), cl::sub(command),
            cl::cat(getOptionCategory()));

static Error reportChecks(ArrayRef<OutputCheck> checks, raw_ostream &os) {
  std::string wrong;
  for (const OutputCheck &check : checks)
    if (check.mismatches)
      raw_string_ostream(wrong)
          << (wrong.empty() ? "" : "; ") << "output '" << check.name
          << "' is wrong in " << check.mismatches << " of " << check.elements
          << " elements: " << check.firstMismatch;
    else
      os << "output '" << check.name << "' matches: " << check.elements
         << format(" elements, largest error %.3g\n", check.largestError);
  return wrong.empty() ? Error::success() : invalid(launchPath + ": " + wrong);
}

static Error writeFiles(const LaunchResult &result) {
  std::vector<std::string> paths;
  for (std::string name : make_first_range(result.outputs)) {
    // A name from the launch file must not lead out of the folder.
    std::ranges::replace(name, '/', '_');
    paths.push_back(savePath + "/" + name + ".npy");
  }
  paths.push_back(statsPath);
  if (Error error = checkOutputFiles(paths, result.filesRead))
    return error;
  for (auto [path, output] : zip(paths, result.outputs))
    if (Error error = writeNpy(output.second, path))
      return error;
  if (statsPath.empty())
    return Error::success();
  return writeOutputFile(
      statsPath, [&](raw_ostream &file) { result.stats.printJson(file); });
}

static Error runSim() {
  bool saves = !savePath.empty();
  if (saves && sample)
    return invalid("--sample computes no outputs; drop it or --output");
  if (savePath == "-")
    return invalid("each output is a file of its own; give --output a folder");
  if (saves)
    if (std::error_code code = sys::fs::create_directories(savePath))
      return invalid("cannot create '" + savePath + "': " + code.message());

  sim::Options options;
  options.hazards = !noHazards;
  options.waitStates = !noWaitStates;
  options.allowsSlack = true;
  options.orderSeed = orderSeed;
  options.stepLimit = stepLimit;
  options.sample = sample;
  options.profile = profile;
  options.threads = threads;
  options.computeUnits = computeUnits;
  options.warm = warm;
  options.whatIfs = whatIfs;
  ProgressBar progress("workgroups");
  options.progress = std::ref(progress);
  Expected<LaunchResult> result =
      runLaunchFile(launchPath, options, saves, sizes);
  progress.erase();
  if (!result)
    return result.takeError();

  // Standard output must stay valid JSON if that is where the stats go.
  raw_ostream &os = statsPath == "-" ? errs() : outs();
  const sim::Stats &stats = result->stats;
  if (profile)
    stats.printProfile(os);
  if (statsPath != "-") {
    stats.printTable(os);
    for (auto [changes, time] : zip(whatIfs, stats.whatIfMicroseconds))
      os << format("%.2f", time) << " microseconds with " << changes << '\n';
  }
  if (Error error = writeFiles(*result))
    return error;
  if (!sample && result->checks.empty())
    os << "no output was checked: the launch file names no expected values\n";
  return reportChecks(result->checks, os);
}
