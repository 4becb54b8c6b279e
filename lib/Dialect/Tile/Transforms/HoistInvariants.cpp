// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace pumice::tile {
#define GEN_PASS_DEF_HOISTINVARIANTS
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

static void hoistFrom(scf::ForOp loop) {
  auto isOutside = [&](Value value) {
    return loop.isDefinedOutsideOfLoop(value);
  };
  auto isInvariantGenerator = [&](Value value) {
    Operation *op = value.getDefiningOp();
    return isGenerator(op) && all_of(op->getOperands(), isOutside);
  };
  for (Operation &op :
       make_early_inc_range(loop.getBody()->without_terminator())) {
    if (!readsConstantMemory(&op) &&
        (!isPure(&op) || op.getNumRegions() || isGenerator(&op)))
      continue;
    if (!all_of(op.getOperands(), [&](Value operand) {
          return isOutside(operand) || isInvariantGenerator(operand);
        }))
      continue;
    if (op.getNumOperands() && none_of(op.getOperands(), isOutside))
      continue;
    OpBuilder builder(loop);
    for (OpOperand &use : op.getOpOperands())
      if (!isOutside(use.get()))
        use.set(builder.clone(*use.get().getDefiningOp())->getResult(0));
    op.moveBefore(loop);
  }
}

namespace {
struct HoistInvariantsPass
    : tile::impl::HoistInvariantsBase<HoistInvariantsPass> {
  void runOnOperation() override {
    getOperation().walk(hoistFrom);
    rock::eraseDeadOps(getOperation());
  }
};
} // namespace
