// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `pumice selftest`: verifies and times built-in problems on a device. Each
// step is a command that a user could type, so a failure is reproduced by the
// very command that failed.

#include "../DeviceFlag.h"
#include "../ProgressBar.h"
#include "Problems.h"
#include "Report.h"
#include "Supervisor.h"

#include "pumice/Support/Error.h"
#include "pumice/Support/InputFile.h"
#include "pumice/Support/OutputFile.h"
#include "pumice/Target/Target.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

static Error selftest();

static Command
    command("selftest", "Check Pumice on a device, and write a report",
            "pumice selftest --arch gfx1201 --only gemm-f16,layer-norm",
            selftest);
static DeviceFlag deviceFlag(command);
static OutputFlag
    outputFlag(command,
               "Where the report goes (default: pumice-selftest.json)");
static cl::opt<std::string> archFlag(
    "arch", cl::value_desc("name"),
    cl::desc("The chip to compile for (default: the GPU's, or gfx942)"),
    cl::sub(command), cl::cat(getOptionCategory()));
static cl::list<std::string>
    onlyFlag("only", cl::value_desc("names"), cl::CommaSeparated,
             cl::desc("The problems to run (default: all)"), cl::sub(command),
             cl::cat(getOptionCategory()));
static cl::opt<unsigned>
    timeoutFlag("timeout", cl::value_desc("seconds"), cl::init(60),
                cl::desc("After how long a step counts as hung (default: 60)"),
                cl::sub(command), cl::cat(getOptionCategory()));

/// After so many in a row, the GPU is taken to need a reset.
static constexpr unsigned kMostHangs = 3;

namespace {
class Selftest {
public:
  Selftest(Report &report, StringRef reportPath, StringRef arch,
           StringRef folder)
      : report(report), reportPath(reportPath), arch(arch), folder(folder),
        supervisor(folder, timeoutFlag) {}

  Error run(const Problem &problem);

private:
  /// The start of a command on the problem's module.
  CommandLine begin(StringRef verb, StringRef device) const {
    return {verb.str(), folder + "/" + name + ".mlir",
            "--arch",   arch,
            "--device", device.str()};
  }
  Report::Step describe(CommandLine line) const {
    for (std::string &word : line)
      if (word.starts_with(folder))
        word.erase(0, folder.size() + 1);
    return {name, "pumice " + join(line, " "), module};
  }
  /// `take` gets each command that ends well.
  Error runAll(ArrayRef<CommandLine> lines,
               llvm::function_ref<void(const CommandLine &)> take);
  /// What a `pumice tune` with these flags reports; nothing if it fails.
  Expected<std::string> tune(StringRef device, const CommandLine &flags);
  Error verify();
  Error time();

  Report &report;
  std::string reportPath, arch, folder;
  Supervisor supervisor;
  /// Of the current problem.
  std::string name, module;
  unsigned hangs = 0;
};
} // namespace

static StringRef getOutcome(const Ending &ending) {
  if (ending.kind != Ending::Kind::Exited)
    return ending.kind == Ending::Kind::Hung ? "hung" : "crashed";
  if (ending.status == static_cast<int>(FailureKind::Invalid))
    return "failed";
  return ending.status == static_cast<int>(FailureKind::Unsupported)
             ? "unsupported"
             : "unavailable";
}

static Error write(const Report &report, StringRef path) {
  return writeOutputFile(path, [&](raw_ostream &os) { report.print(os); });
}

Error Selftest::runAll(ArrayRef<CommandLine> lines,
                       llvm::function_ref<void(const CommandLine &)> take) {
  while (!lines.empty()) {
    // A kernel can stop the whole machine.
    report.running.clear();
    for (const CommandLine &line : lines)
      report.running.push_back(describe(line));
    if (Error error = write(report, reportPath))
      return error;
    Expected<std::vector<Ending>> endings = supervisor.runSome(lines);
    if (!endings)
      return endings.takeError();
    for (const Ending &ending : *endings) {
      const CommandLine &line = lines.consume_front();
      if (ending.isGood())
        take(line);
      else
        report.failures.push_back(
            {describe(line), getOutcome(ending), ending.output});
      if (is_contained(line, report.deviceKind))
        hangs = ending.kind == Ending::Kind::Hung ? hangs + 1 : 0;
      if (hangs == kMostHangs)
        return invalid(formatv("{0} steps in a row hung; reset the GPU, or "
                               "raise --timeout",
                               kMostHangs));
      if (ending.status == static_cast<int>(FailureKind::Unavailable))
        return unavailable("the device has gone");
    }
  }
  return Error::success();
}

Expected<std::string> Selftest::tune(StringRef device,
                                     const CommandLine &flags) {
  std::string path = folder + "/tuned";
  CommandLine line = begin("tune", device);
  append_range(line, flags);
  append_values(line, "-o", path);
  bool isGood = false;
  if (Error error = runAll(line, [&](const CommandLine &) { isGood = true; }))
    return error;
  if (!isGood)
    return "";
  auto tuned = readInputFile(path, "tuning report", /*maxMiB=*/64);
  if (!tuned)
    return tuned.takeError();
  return (*tuned)->getBuffer().str();
}

Error Selftest::verify() {
  Expected<std::string> space =
      tune("sim", {"--list", "--space", "exhaustive"});
  if (!space)
    return space.takeError();
  SmallVector<StringRef> ranked;
  SplitString(*space, ranked);
  std::vector<CommandLine> lines;
  for (StringRef config : chooseConfigs(ranked))
    append_values(lines.emplace_back(begin("run", report.deviceKind)),
                  "--verify", "--perf-config", config.str());
  return runAll(lines, [&](const CommandLine &line) {
    report.passed.push_back({name, describe(line).command, ""});
  });
}

Error Selftest::time() {
  SmallVector<StringRef> devices = {report.deviceKind};
  if (report.deviceKind != "sim" &&
      !errorToBool(Device::openSimulator(arch).takeError()))
    devices.push_back("sim");
  for (StringRef device : devices) {
    // One at a time, so that the first to fail is the one to blame.
    CommandLine flags = {"--json", "--threads", device == "sim" ? "0" : "1"};
    Expected<std::string> text = tune(device, flags);
    if (!text)
      return text.takeError();
    if (text->empty())
      continue;
    Expected<json::Value> rows = json::parse(*text);
    if (!rows)
      return rows.takeError();
    bool hasFailed = false;
    for (json::Value &value : *rows->getAsArray()) {
      json::Object &row = *value.getAsObject();
      std::string config = row.getString("config")->str();
      if (std::optional<StringRef> error = row.getString("error");
          error && !std::exchange(hasFailed, true)) {
        CommandLine line = begin("tune", device);
        append_range(line, flags);
        report.failures.push_back(
            {describe(line), "failed", config + ": " + error->str()});
      }
      for (auto &[key, field] : row)
        report.times[name][config][key] = field;
    }
  }
  return Error::success();
}

Error Selftest::run(const Problem &problem) {
  name = problem.name;
  if (Error error = problem.getModule(arch).moveInto(module))
    return error;
  if (Error error = writeOutputFile(folder + "/" + name + ".mlir", module))
    return error;
  return problem.isTimed() ? time() : verify();
}

static Expected<SmallVector<Problem>> chooseProblems() {
  auto names = map_range(getProblems(), std::mem_fn(&Problem::name));
  for (const std::string &name : onlyFlag)
    if (!is_contained(names, name))
      return invalid("--only: there is no problem '" + name +
                     "'; choose from " + join(names, ", "));
  return filter_to_vector(getProblems(), [](const Problem &problem) {
    return onlyFlag.empty() || is_contained(onlyFlag, problem.name);
  });
}

static Expected<DeviceInfo> queryDevice() {
  Expected<std::optional<Gpu>> gpu = deviceFlag.open();
  if (!gpu)
    return gpu.takeError();
  if (*gpu)
    return (*gpu)->info;
  auto simulator =
      Device::openSimulator(archFlag.empty() ? "gfx942" : archFlag.getValue());
  if (!simulator)
    return simulator.takeError();
  return (*simulator)->query();
}

static Error runProblems(ArrayRef<Problem> problems, Report &report,
                         StringRef path) {
  SmallString<128> folder;
  if (std::error_code error =
          sys::fs::createUniqueDirectory("pumice-selftest", folder))
    return unavailable("cannot make a temporary folder: " + error.message() +
                       "; set TMPDIR to one that can be written");
  scope_exit remove([&] { (void)sys::fs::remove_directories(folder); });
  Selftest selftest(report, path,
                    archFlag.empty() ? report.device.arch : archFlag, folder);
  ProgressBar progress("problems");
  progress(0, problems.size());
  for (auto [index, problem] : enumerate(problems)) {
    if (Error error = selftest.run(problem))
      return error;
    progress(index + 1, problems.size());
  }
  return Error::success();
}

static Error selftest() {
  std::string path =
      outputFlag.empty() ? "pumice-selftest.json" : outputFlag.getValue();
  if (path == "-")
    return invalid("the report is written again after each step, so it needs "
                   "a file; name one with -o");
  if (!timeoutFlag)
    return invalid("--timeout must be at least 1 second");
  if (Error error = checkOutputFiles(path))
    return error;
  Expected<SmallVector<Problem>> problems = chooseProblems();
  if (!problems)
    return problems.takeError();
  Expected<DeviceInfo> device = queryDevice();
  if (!device)
    return device.takeError();
  if (Error error =
          parseArch(archFlag.empty() ? device->arch : archFlag).takeError())
    return error;

  Report report{deviceFlag.getName().str(), *device,
                "the selftest was interrupted"};
  FailureInfo stop{FailureKind::Invalid, ""};
  if (Error error = runProblems(*problems, report, path))
    stop = takeFailure(std::move(error));
  report.stopped = stop.text;
  if (Error error = write(report, path))
    return error;
  report.summarize(outs());
  outs() << "The report is " << path << ".\n";
  outs().flush();
  if (stop.text.empty() && report.failures.empty())
    return Error::success();
  return make_error<Failure>(stop.kind, stop.text);
}
