// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `pumice wait-states`: checks AMDGPU code objects without running them.

#include "Commands.h"

#include "pumice/Support/Error.h"
#include "pumice/Support/InputFile.h"
#include "pumice/Support/OutputFile.h"
#include "pumice/Verify/Simulator/WaitStates.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;

static Error runWaitStates();
static Command command("wait-states",
                       "Check code objects for missing wait states",
                       "pumice wait-states gemm.hsaco", runWaitStates);

static cl::list<std::string> paths(cl::Positional, cl::OneOrMore,
                                   cl::desc("<code object>..."),
                                   cl::sub(command));
static OutputFlag
    outputFlag(command, "Where the report goes (default: standard output)");
static cl::opt<bool> allowSlack(
    "allow-slack",
    cl::desc("Allow what AMD's own kernels rely on, as 'pumice sim' does"),
    cl::sub(command), cl::cat(getOptionCategory()));

static Error runWaitStates() {
  if (Error error = checkOutputFiles(outputFlag.getPath(), paths))
    return error;
  std::string text;
  size_t kernels = 0, findings = 0;
  for (const std::string &path : paths) {
    auto code = readInputFile(path, "code object", /*maxMiB=*/512);
    if (!code)
      return code.takeError();
    Expected<sim::WaitStateReport> report = sim::checkWaitStates(
        arrayRefFromStringRef((*code)->getBuffer()), allowSlack);
    if (!report)
      return withPlace(path, report.takeError());
    for (const std::string &finding : report->findings)
      text += path + ": " + finding + "\n";
    kernels += report->kernels;
    findings += report->findings.size();
  }
  std::string summary =
      utostr(findings) + (findings == 1 ? " hazard in " : " hazards in ") +
      utostr(kernels) + (kernels == 1 ? " kernel" : " kernels");
  if (Error error = writeOutputFile(outputFlag.getPath(),
                                    findings ? text : summary + "\n"))
    return error;
  return findings ? invalid(summary) : Error::success();
}
