// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tiles are expanded whole, although only some of their registers may be used.
// Values are taken to be dead until an effect is found to need them, which also
// removes those that only feed themselves around a loop.

#include "pumice/Dialect/Thread/Transforms/Passes.h"

#include "Effects.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

namespace pumice::thread {
#define GEN_PASS_DEF_REMOVEDEADCODE
#include "pumice/Dialect/Thread/Transforms/Passes.h.inc"
} // namespace pumice::thread

using namespace pumice;
using namespace pumice::thread;

/// Whether `op` ends a region of an op whose results are live one by one.
static bool isPlainYield(Operation *op) {
  return isa<scf::YieldOp>(op) && isa<scf::ForOp, scf::IfOp>(op->getParentOp());
}

static bool isAlwaysLive(Operation *op, Effects &effects) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    return !isPlainYield(op);
  if (WorkAttr work = getWork(op))
    return work.getAsynchronous() ||
           !is_contained({Unit::Matrix, Unit::LdsRead, Unit::GlobalRead},
                         work.getUnit());
  return effects.mayHaveEffect(op);
}

static void removeDeadCode(LLVM::LLVMFuncOp function, Effects &effects) {
  DenseSet<Operation *> liveOps;
  llvm::SetVector<Value> live;
  auto keep = [&](Operation *op) {
    for (; op != function && liveOps.insert(op).second; op = op->getParentOp())
      live.insert_range(op->getOperands().take_front(
          isa<scf::ForOp>(op) ? 3 : op->getNumOperands()));
  };
  SmallVector<Operation *> ops;
  function.getBody().walk([&](Operation *op) {
    ops.push_back(op);
    if (isAlwaysLive(op, effects))
      keep(op);
    // Only LLVM's own types have a poison to stand in for them.
    if (isa<scf::ForOp, scf::IfOp>(op))
      for (Value result : op->getResults())
        if (!LLVM::isCompatibleType(result.getType()))
          live.insert(result);
  });
  for (size_t i = 0; i < live.size(); ++i) {
    auto result = dyn_cast<OpResult>(live[i]);
    if (!result) {
      auto argument = cast<BlockArgument>(live[i]);
      if (auto loop = dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp());
          loop && argument != loop.getInductionVar())
        live.insert(loop.getTiedLoopResult(argument));
      continue;
    }
    Operation *op = result.getOwner();
    keep(op);
    if (!isa<scf::ForOp, scf::IfOp>(op))
      continue;
    unsigned slot = result.getResultNumber();
    for (Region &region : op->getRegions())
      live.insert(region.front().back().getOperand(slot));
    if (auto loop = dyn_cast<scf::ForOp>(op))
      live.insert(loop.getInitArgs()[slot]);
  }

  SmallVector<Operation *> dead;
  for (Operation *op : ops) {
    bool isYield = isPlainYield(op);
    if (!liveOps.contains(isYield ? op->getParentOp() : op)) {
      dead.push_back(op);
    } else if (isYield || isa<scf::ForOp>(op)) {
      OpBuilder builder(op);
      for (OpOperand &use : op->getOpOperands())
        if (!live.contains(use.get()))
          use.set(LLVM::PoisonOp::create(builder, op->getLoc(),
                                         use.get().getType()));
    }
  }
  for (Operation *op : dead)
    op->dropAllReferences();
  for (Operation *op : dead)
    op->erase();
}

namespace {
struct RemoveDeadCodePass
    : thread::impl::RemoveDeadCodeBase<RemoveDeadCodePass> {
  void runOnOperation() override {
    Effects effects;
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      removeDeadCode(function, effects);
  }
};
} // namespace
