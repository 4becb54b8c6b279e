// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Linked into a copy of the `pumice` tool, this spoils each kernel in the one
// way that PLANTED_FAULT names, so that a campaign can show that it notices.
// The linker puts it in the place of the last pass of the kernel pipeline, and
// so the product needs no switch for it.

#include "mlir/Pass/PassManager.h"
#include "pumice/Dialect/Tile/Transforms/Passes.h"
#include "llvm/ADT/StringSwitch.h"

using namespace pumice;

std::unique_ptr<Pass>
createRealPass() asm("__real__ZN6pumice4tile20createInsertBarriersEv");
std::unique_ptr<Pass>
createFaultyPass() asm("__wrap__ZN6pumice4tile20createInsertBarriersEv");

/// Drops one bound, of the last `Op` that has any.
template <typename Op>
static void dropMask(func::FuncOp kernel) {
  Op last;
  kernel.walk([&](Op op) {
    if (!op.getMapAttr().getValue().validity.isAlways())
      last = op;
  });
  if (!last)
    return;
  IndexMap map = last.getMapAttr().getValue();
  Bound dropped = *map.validity.begin();
  map.validity =
      map.validity.filter([&](const Bound &bound) { return bound != dropped; });
  last.setMapAttr(rock::MapAttr::get(kernel.getContext(), map));
}

static void dropBarrier(func::FuncOp kernel) {
  tile::BarrierOp last;
  kernel.walk([&](tile::BarrierOp op) { last = op; });
  if (last)
    last.erase();
}

/// Makes one read disagree with the writes about the two highest bits of the
/// swizzle. Its vectors stay whole and within the buffer.
static void misreadSwizzle(func::FuncOp kernel) {
  kernel.walk([](tile::LdsLoadOp load) {
    auto buffer = load.getBuffer().getDefiningOp<tile::LdsAllocOp>();
    SmallVector<int32_t> swizzle(
        buffer.getSwizzle().value_or(ArrayRef<int32_t>()));
    if (swizzle.size() < 2)
      return WalkResult::advance();
    std::swap(swizzle.back(), swizzle.end()[-2]);
    auto copy = cast<tile::LdsAllocOp>(OpBuilder(buffer).clone(*buffer));
    copy.setSwizzle(swizzle);
    load.getBufferMutable().assign(copy);
    return WalkResult::interrupt();
  });
}

namespace {
struct FaultyPass : PassWrapper<FaultyPass, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FaultyPass)

  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    OpPassManager real(func::FuncOp::getOperationName());
    real.addPass(createRealPass());
    if (failed(runPipeline(real, kernel)))
      return signalPassFailure();

    const char *name = getenv("PLANTED_FAULT");
    auto plant = llvm::StringSwitch<void (*)(func::FuncOp)>(name ? name : "")
                     .Case("load-mask", dropMask<tile::LoadOp>)
                     .Case("store-mask", dropMask<tile::StoreOp>)
                     .Case("value-mask", dropMask<tile::ValidOp>)
                     .Case("barrier", dropBarrier)
                     .Case("swizzle", misreadSwizzle)
                     .Default(nullptr);
    if (plant)
      plant(kernel);
  }
};
} // namespace

std::unique_ptr<Pass> createFaultyPass() {
  return std::make_unique<FaultyPass>();
}
