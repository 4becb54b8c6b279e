// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Tile/Transforms/LdsPlan.h"
#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "pumice/Support/Diagnostics.h"

namespace pumice::tile {
#define GEN_PASS_DEF_PLANLDS
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

LdsPlan LdsPlan::get(func::FuncOp kernel) {
  DenseMap<Operation *, std::pair<unsigned, unsigned>> spans;
  unsigned time = 0;
  kernel->walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      spans[op].first = ++time;
    spans[op].second = time;
  });

  LdsPlan plan;
  kernel.walk([&](LdsAllocOp alloc) {
    Buffer buffer{alloc, 0, alloc.getType().getBytes(), time, 0};
    // A buffer that a loop uses but does not make is live throughout the loop.
    SmallVector<Operation *> users(alloc->getUsers());
    for (Operation *view : alloc->getUsers())
      if (isa<LdsViewOp>(view))
        llvm::append_range(users, view->getUsers());
    for (Operation *user : users) {
      auto [first, last] =
          spans[alloc->getBlock()->findAncestorOpInBlock(*user)];
      buffer.first = std::min(buffer.first, first);
      buffer.last = std::max(buffer.last, last);
    }
    plan.buffers.push_back(buffer);
  });

  // The largest first, each into the lowest gap.
  stable_sort(plan.buffers, [](const Buffer &a, const Buffer &b) {
    return a.bytes > b.bytes;
  });
  for (auto [index, buffer] : enumerate(plan.buffers)) {
    SmallVector<std::pair<int64_t, int64_t>> taken;
    for (const Buffer &other : ArrayRef(plan.buffers).take_front(index))
      if (other.first <= buffer.last && buffer.first <= other.last)
        taken.emplace_back(other.offset, other.offset + other.bytes);
    sort(taken);
    int64_t alignment = buffer.alloc.getAlignment();
    for (auto [begin, end] : taken)
      if (begin < buffer.offset + buffer.bytes)
        buffer.offset = std::max(
            buffer.offset, llvm::divideCeilSigned(end, alignment) * alignment);
    plan.bytes = std::max(plan.bytes, buffer.offset + buffer.bytes);
  }
  return plan;
}

namespace {
struct PlanLdsPass : tile::impl::PlanLdsBase<PlanLdsPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    FailureOr<Arch> arch = rock::getArch(kernel);
    if (failed(arch))
      return signalPassFailure();
    LdsPlan plan = LdsPlan::get(kernel);
    if (const Target &target = *arch->target;
        plan.bytes > target.family.ldsBytes) {
      InFlightDiagnostic error = emitUnsupported(kernel.getLoc());
      error << "the kernel needs " << plan.bytes << " bytes of LDS, but "
            << target.chip << " has " << target.family.ldsBytes;
      LdsPlan::Buffer &largest = plan.buffers[0];
      error.attachNote(largest.alloc.getLoc())
          << "this tile takes " << largest.bytes << " in "
          << largest.alloc.getType().getStages()
          << " stages; choose smaller tiles or fewer stages";
      return signalPassFailure();
    }
    for (LdsPlan::Buffer &buffer : plan.buffers)
      buffer.alloc.setOffset(buffer.offset);
    kernel->setAttr(kLdsBytesAttr,
                    Builder(kernel).getI64IntegerAttr(plan.bytes));
  }
};
} // namespace
