// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Target/WaveSize/WaveSize.h"

namespace pumice {
#define GEN_PASS_DEF_CHECKWAVESIZE
#include "pumice/Target/WaveSize/Passes.h.inc"
} // namespace pumice

using namespace pumice;

static LogicalResult checkLanes(Operation *op, ValueRange values,
                                const Target &target) {
  for (Value value : values) {
    const LinearLayout *layout = tile::getLayout(value);
    if (layout && layout->lanes.size() != target.getLaneBits())
      return op->emitOpError("is written for waves of ")
             << (1U << layout->lanes.size()) << " lanes, but those of "
             << target.chip << " have " << target.family.waveSize
             << "; compile the original module for " << target.chip;
  }
  return success();
}

namespace {
struct CheckWaveSizePass : pumice::impl::CheckWaveSizeBase<CheckWaveSizePass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    FailureOr<Arch> arch = rock::getArch(kernel);
    if (failed(arch))
      return signalPassFailure();
    const Target &target = *arch->target;
    WalkResult result = kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
      return WalkResult(
          success(succeeded(checkLanes(op, op->getOperands(), target)) &&
                  succeeded(checkLanes(op, op->getResults(), target))));
    });
    if (result.wasInterrupted())
      return signalPassFailure();

    Operation *laneOp = findLaneOp(kernel);
    if (!laneOp)
      return kernel->setAttr(kAnyWaveSizeAttr, UnitAttr::get(&getContext()));
    kernel->removeAttr(kAnyWaveSizeAttr);
    if (explain)
      emitRemark(laneOp->getLoc())
          << laneOp->getName() << " ties the kernel to waves of "
          << target.family.waveSize << " lanes";
  }
};
} // namespace
