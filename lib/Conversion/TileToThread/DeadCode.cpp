// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tiles are expanded whole, although only some of their registers may be used.

#include "Expansion.h"

#include "llvm/ADT/SetVector.h"

using namespace pumice;
using namespace pumice::thread;

static bool hasEffect(Operation *op, const WorkMap &work) {
  auto entry = work.find(op);
  return entry != work.end() && is_contained({Unit::LdsWrite, Unit::Copy,
                                              Unit::GlobalWrite, Unit::Barrier},
                                             entry->second.unit);
}

void thread::eraseDeadOps(LLVM::LLVMFuncOp function, ThreadBuilder &b) {
  DenseSet<Operation *> liveOps;
  llvm::SetVector<Value> live;
  auto keep = [&](Operation *op) {
    for (; op != function && liveOps.insert(op).second; op = op->getParentOp())
      live.insert_range(op->getOperands().take_front(
          isa<scf::ForOp>(op) ? 3 : op->getNumOperands()));
  };
  for (auto [op, work] : b.work)
    if (hasEffect(op, b.work))
      keep(op);
  for (size_t i = 0; i < live.size(); ++i) {
    Value value = live[i];
    Operation *op = value.getDefiningOp();
    if (auto loop = dyn_cast<scf::ForOp>(value.getParentBlock()->getParentOp());
        loop && !op && value != loop.getInductionVar()) {
      live.insert(loop.getTiedLoopResult(cast<BlockArgument>(value)));
    } else if (op) {
      keep(op);
      unsigned slot = cast<OpResult>(value).getResultNumber();
      for (Region &region : op->getRegions())
        live.insert(region.front().back().getOperand(slot));
      if (auto loop = dyn_cast<scf::ForOp>(op))
        live.insert(loop.getInitArgs()[slot]);
    }
  }

  SmallVector<Operation *> dead;
  function.getBody().walk([&](Operation *op) {
    if (!liveOps.contains(op) && !op->hasTrait<OpTrait::IsTerminator>()) {
      dead.push_back(op);
      return;
    }
    if (!isa<scf::ForOp, scf::YieldOp>(op))
      return;
    OpBuilder builder(op);
    for (OpOperand &use : op->getOpOperands())
      if (!live.contains(use.get()))
        use.set(
            LLVM::PoisonOp::create(builder, op->getLoc(), use.get().getType()));
  });
  for (Operation *op : dead)
    op->dropAllReferences();
  for (Operation *op : dead) {
    b.work.erase(op);
    op->erase();
  }
  b.forgetValues();
}
