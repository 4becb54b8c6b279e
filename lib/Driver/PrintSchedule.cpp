// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Passes.h"

#include "pumice/Schedule/Kernel.h"

namespace pumice {
#define GEN_PASS_DEF_PRINTSCHEDULE
#include "pumice/Driver/Passes.h.inc"
} // namespace pumice

using namespace pumice;

LogicalResult pumice::printSchedule(func::FuncOp function, raw_ostream &os) {
  FailureOr<Kernel> kernel = Kernel::get(function);
  if (failed(kernel))
    return failure();
  FailureOr<PerfConfig> config = kernel->getConfig();
  if (failed(config))
    return failure();
  os << "config " << config->str() << '\n';
  for (const Schedule &schedule : kernel->getSchedules(*config))
    schedule.print(os);
  return success();
}

namespace {
struct PrintSchedulePass : pumice::impl::PrintScheduleBase<PrintSchedulePass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      llvm::errs() << "schedule of @" << function.getName() << '\n';
      if (failed(printSchedule(function, llvm::errs())))
        return signalPassFailure();
    }
    markAllAnalysesPreserved();
  }
};
} // namespace
