// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceFlag.h"
#include "ModuleFlags.h"
#include "ProgressBar.h"

#include "pumice/Runtime/Runner/Instance.h"
#include "pumice/Runtime/Runner/Runner.h"
#include "pumice/Runtime/Runner/Verify.h"
#include "pumice/Schedule/Machine.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/OutputFile.h"
#include "pumice/Verify/Reference/Inputs.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

static Error run();

static Command
    command("run", "Compile a module and run its kernel",
            "pumice run gemm.mlir --arch MI300X --verify -o product.npy", run);
static ModuleFlags moduleFlags(command);

static cl::list<std::string>
    inputs("input", cl::value_desc("X.npy"),
           cl::desc("The next argument, in logical shape (default: seeded)"),
           cl::sub(command), cl::cat(getOptionCategory()));
static OutputFlag<cl::list<std::string>>
    outputs(command, "Where the next result goes", "Y.npy");
static cl::opt<bool> verify("verify",
                            cl::desc("Check the results against the reference"),
                            cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<uint64_t> seed("seed", cl::value_desc("N"),
                              cl::desc("The seed of the inputs (default: 0)"),
                              cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<uint64_t> orderSeed(
    "order-seed", cl::value_desc("N"),
    cl::desc(
        "Shuffles the workgroups of a kernel with a workspace (default: 0)"),
    cl::sub(command), cl::cat(getOptionCategory()));
static cl::opt<uint64_t>
    stepLimit("step-limit", cl::value_desc("N"),
              cl::desc("The instructions after which the simulator gives up"),
              cl::init(sim::Options().stepLimit), cl::sub(command),
              cl::cat(getOptionCategory()));
static cl::opt<bool>
    misalign("misalign", cl::desc("Align each buffer only to its elements"),
             cl::sub(command), cl::cat(getOptionCategory()));
static SizeFlag sizes(command,
                      "Dynamic sizes that no --input shows (default: typical)");
static DeviceFlag deviceFlag(command);
static RouteFlag route(command);
static cl::opt<std::string>
    statsPath("stats-json", cl::value_desc("FILE"),
              cl::desc("Write the simulator's counters and modelled cycles"),
              cl::sub(command), cl::cat(getOptionCategory()));

static Error writeFiles(const RunResult &result) {
  for (auto [path, array] : zip(outputs, result.results))
    if (Error error = writeNpy(array, path))
      return error;
  if (statsPath.empty())
    return Error::success();
  return writeOutputFile(statsPath, [&](raw_ostream &os) {
    result.report.stats.value_or(sim::Stats()).printJson(os);
  });
}

static Error verifyResults(mlir::func::FuncOp function,
                           const LaunchFile &launch, const Inputs &given,
                           ArrayRef<NpyArray> results, raw_ostream &os) {
  ProgressBar progress("");
  progress.show("Computing the reference...");
  reference::EvaluateOptions options = getEvaluateOptions(launch);
  options.pools = given.pools;
  auto bounds = reference::evaluate(function, given.arguments, options);
  progress.erase();
  if (!bounds)
    return bounds.takeError();
  Verdict verdict = compareResults(function, results, *bounds);
  if (verdict.wrong != 0)
    return invalid("the results differ from the reference" + verdict.details);
  if (verdict.elements && verdict.unbounded == verdict.elements)
    return unsupported("the reference can bound no element of the results for "
                       "these inputs; give others with --input or --seed");
  os << "The results match the reference: "
     << verdict.elements - verdict.unbounded << " elements checked";
  if (verdict.unbounded != 0)
    os << ", and " << verdict.unbounded << " that it cannot bound";
  os << ".\n";
  return Error::success();
}

/// Runs on `gpu`, or on a simulated chip of the kernel's target without one.
static Error runModule(const ModuleInput &input, std::optional<Gpu> gpu) {
  CompileOptions options = input.getOptions();
  options.route = route;
  Expected<CompiledKernel> kernel = compileKernel(input.getModule(), options);
  if (!kernel)
    return kernel.takeError();
  Expected<Instance> instance =
      Instance::get(input.getModule(), kernel->launch, sizes, inputs);
  if (!instance)
    return instance.takeError();
  mlir::func::FuncOp function = instance->function;
  const LaunchFile &launch = instance->launch;
  if (!outputs.empty() && outputs.size() != function.getNumResults())
    return invalid(formatv("the function has {0} results, but {1} outputs are "
                           "given; give one --output for each, or none",
                           function.getNumResults(), outputs.size()));
  if (Error error = checkRunnable(function))
    return error;
  if (verify)
    if (Error error = reference::checkEvaluable(function))
      return error;

  Expected<Inputs> given = getInputs(function, inputs, seed);
  if (!given)
    return given.takeError();
  ProgressBar progress("workgroups");
  sim::Options simulation;
  simulation.orderSeed = orderSeed;
  simulation.stepLimit = stepLimit;
  simulation.progress = std::ref(progress);
  if (FailureOr<Machine> machine =
          Machine::get(*rock::getOnlyFunction(input.getModule()));
      succeeded(machine))
    simulation.computeUnits = machine->getStatedCUs();
  Expected<std::unique_ptr<Device>> device =
      gpu ? std::move(gpu->device)
          : Device::openSimulator(launch.arch, simulation);
  if (!device)
    return device.takeError();
  Expected<RunResult> result =
      runOnDevice(**device, function, kernel->codeObject, launch,
                  given->arguments, {misalign, given->pools});
  progress.erase();
  if (!result)
    return result.takeError();
  if (Error error = writeFiles(*result))
    return error;

  bool isPiped = statsPath == "-" || is_contained(outputs, "-");
  raw_ostream &os = isPiped ? errs() : outs();
  if (launch.dynamic) {
    ListSeparator comma;
    os << "The sizes are ";
    for (auto [size, value] : zip(launch.dynamic->sizes, getSizes(launch)))
      os << comma << size.name << " = " << value;
    os << ".\n";
  }
  if (!launch.grid[0])
    os << "The results are empty, so nothing ran.\n";
  else if (gpu)
    os << formatv("Ran on {0} ({1}) in {2:F1} microseconds.\n", gpu->info.name,
                  gpu->info.arch, result->report.nanoseconds / 1000);
  else
    os << "Ran on a simulated " << launch.arch << " in "
       << result->report.stats->modelledCycles << " modelled cycles. That is "
       << result->report.stats->summarize() << ".\n";
  os.flush();
  if (!verify)
    return Error::success();
  return verifyResults(function, launch, *given, result->results, os);
}

static Error run() {
  std::vector<std::string> files = outputs;
  files.push_back(statsPath);
  std::vector<std::string> sources = inputs;
  sources.push_back(moduleFlags.getPath());
  if (Error error = checkOutputFiles(files, sources))
    return error;
  Expected<std::optional<Gpu>> gpu = deviceFlag.open();
  if (!gpu)
    return gpu.takeError();
  if (*gpu && !statsPath.empty())
    return invalid("--stats-json gives the simulator's counters; use it with "
                   "--device sim");
  if (*gpu && orderSeed.getNumOccurrences())
    return invalid("--order-seed orders the simulator's workgroups; use it "
                   "with --device sim");
  if (*gpu && stepLimit.getNumOccurrences())
    return invalid("--step-limit stops the simulator's waves; use it with "
                   "--device sim");
  auto input = moduleFlags.open(*gpu ? (*gpu)->info.arch : "");
  if (!input)
    return input.takeError();
  return runModule(**input, std::move(*gpu));
}
