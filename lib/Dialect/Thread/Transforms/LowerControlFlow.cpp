// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's lowering tests a loop's condition at the top, and LLVM's back end
// then copies every carried register on every trip. These loops test at the
// bottom.

#include "pumice/Dialect/Thread/Transforms/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "pumice/Dialect/Thread/IR/ThreadBuilder.h"

namespace pumice::thread {
#define GEN_PASS_DEF_LOWERCONTROLFLOW
#include "pumice/Dialect/Thread/Transforms/Passes.h.inc"
} // namespace pumice::thread

using namespace pumice;

/// Splits the block after `op`. The new block takes its results as arguments.
static Block *splitAfter(IRRewriter &rewriter, Operation *op) {
  Block *after = op->getBlock()->splitBlock(op->getNextNode());
  for (Value result : op->getResults())
    result.replaceAllUsesWith(
        after->addArgument(result.getType(), op->getLoc()));
  return after;
}

static void lower(IRRewriter &rewriter, scf::ForOp loop) {
  Location loc = loop.getLoc();
  Block *after = splitAfter(rewriter, loop), *first = &loop.getRegion().front();
  auto branchIfBelowEnd = [&](Value trip, ValueRange state, bool isCertain) {
    SmallVector<Value> arguments = {trip};
    llvm::append_range(arguments, state);
    if (isCertain) {
      LLVM::BrOp::create(rewriter, loc, arguments, first);
      return;
    }
    Value goesOn =
        LLVM::ICmpOp::create(rewriter, loc,
                             loop.getUnsignedCmp() ? LLVM::ICmpPredicate::ult
                                                   : LLVM::ICmpPredicate::slt,
                             trip, loop.getUpperBound());
    LLVM::CondBrOp::create(rewriter, loc, goesOn, first, arguments, after,
                           state);
  };

  Operation *yield = loop.getRegion().back().getTerminator();
  rewriter.setInsertionPoint(yield);
  branchIfBelowEnd(
      LLVM::AddOp::create(rewriter, loc, first->getArgument(0), loop.getStep()),
      yield->getOperands(), /*isCertain=*/false);
  yield->erase();

  std::optional<int64_t> lower = thread::getConstant(loop.getLowerBound());
  std::optional<int64_t> upper = thread::getConstant(loop.getUpperBound());
  rewriter.setInsertionPoint(loop);
  branchIfBelowEnd(loop.getLowerBound(), loop.getInitArgs(),
                   lower && upper && *lower >= 0 && *lower < *upper);
  rewriter.inlineRegionBefore(loop.getRegion(), after);
  loop.erase();
}

static void lower(IRRewriter &rewriter, scf::IfOp branch) {
  Block *after = splitAfter(rewriter, branch);
  std::array<Block *, 2> targets = {after, after};
  std::array<SmallVector<Value>, 2> passed;
  for (auto [region, target, values] :
       zip(branch->getRegions(), targets, passed)) {
    if (region.empty())
      continue;
    Operation *yield = region.back().getTerminator();
    // LLVM would make a block that only passes values on into two branches.
    if (&region == &branch.getElseRegion() &&
        &region.front().front() == yield) {
      values = yield->getOperands();
      continue;
    }
    target = &region.front();
    rewriter.setInsertionPoint(yield);
    LLVM::BrOp::create(rewriter, branch.getLoc(), yield->getOperands(), after);
    yield->erase();
    rewriter.inlineRegionBefore(region, after);
  }
  rewriter.setInsertionPoint(branch);
  LLVM::CondBrOp::create(rewriter, branch.getLoc(), branch.getCondition(),
                         targets[0], passed[0], targets[1], passed[1]);
  branch.erase();
}

namespace {
struct ControlFlowPass : thread::impl::LowerControlFlowBase<ControlFlowPass> {
  void runOnOperation() override {
    SmallVector<Operation *> structured;
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      function.walk([&](Operation *op) {
        if (isa<scf::ForOp, scf::IfOp>(op))
          structured.push_back(op);
      });
    IRRewriter rewriter(&getContext());
    for (Operation *op : structured) {
      if (auto loop = dyn_cast<scf::ForOp>(op))
        lower(rewriter, loop);
      else
        lower(rewriter, cast<scf::IfOp>(op));
    }
  }
};
} // namespace
