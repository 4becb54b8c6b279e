// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FirstReads.h"

#include "pumice/Dialect/Thread/IR/ThreadBuilder.h"

using namespace pumice;
using namespace pumice::thread;

/// The read that `value` is, apart from renamings that nothing else uses. Adds
/// all those ops to `chain`, the read last.
static Operation *findRead(Value value, SmallVectorImpl<Operation *> &chain) {
  for (Operation *op = value.getDefiningOp(); op && op->hasOneUse();
       op = op->getOperand(0).getDefiningOp()) {
    chain.push_back(op);
    if (WorkAttr work = getWork(op))
      return work.getUnit() == Unit::GlobalRead && work.getUnordered()
                 ? op
                 : nullptr;
    if (!isa<LLVM::BitcastOp>(op))
      break;
  }
  return nullptr;
}

void thread::orderFirstReads(scf::ForOp loop) {
  SmallVector<std::pair<Operation *, SmallVector<Operation *, 2>>> reads;
  for (auto [initial, yielded] :
       zip(loop.getInitArgs(), loop.getYieldedValues())) {
    SmallVector<Operation *, 2> first, again;
    if (findRead(initial, first) && findRead(yielded, again) &&
        first.back()->getBlock() == loop->getBlock() &&
        again.back()->getBlock() == loop.getBody())
      reads.emplace_back(again.back(), std::move(first));
  }
  sort(reads, [](const auto &x, const auto &y) {
    return x.first->isBeforeInBlock(y.first);
  });
  for (ArrayRef<Operation *> chain : make_second_range(reads))
    for (Operation *op : reverse(chain))
      op->moveBefore(loop);
}
