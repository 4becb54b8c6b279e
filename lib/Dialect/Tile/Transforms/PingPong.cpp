// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Waves that meet at each barrier all multiply at the same time, and then all
// leave the matrix unit idle. If half of them are one phase behind, a SIMD
// always has a wave for each of its units. For attention, time runs down:
//
//     lower waves      upper waves
//     P V, Q K         softmax
//     softmax          P V, Q K
//
// The phase that multiplies runs on from the end of one trip into the next, so
// the loop need not be rotated.

#include "PingPong.h"

using namespace pumice;
using namespace pumice::tile;

void tile::insertPhases(scf::ForOp loop) {
  auto dots = to_vector(loop.getOps<DotOp>());
  OpBuilder builder(loop);
  auto insert = [&](Operation *before, bool multiplies) {
    builder.setInsertionPoint(before);
    PhaseOp::create(builder, before->getLoc(), multiplies);
  };

  // A dot whose operand was just computed follows the arithmetic of a chain.
  DenseSet<Value> multiplied;
  DotOp previous;
  for (Operation &op : *loop.getBody()) {
    auto isMultiplied = [&](Value value) { return multiplied.contains(value); };
    auto dot = dyn_cast<DotOp>(op);
    if (dot && (isMultiplied(dot.getLhs()) || isMultiplied(dot.getRhs()))) {
      Operation *first = dot;
      while (isa<LdsLoadOp>(first->getPrevNode()))
        first = first->getPrevNode();
      insert(previous->getNextNode(), false);
      return insert(first, true);
    }
    previous = dot ? dot : previous;
    if (dot || any_of(op.getOperands(), isMultiplied) ||
        (op.getNumRegions() && !multiplied.empty()))
      multiplied.insert_range(op.getResults());
  }
  // Otherwise it is the accesses that go beside the other waves' dots.
  insert(dots.front(), true);
  insert(dots.back()->getNextNode(), false);
}

Operation *tile::getPhaseStart(Operation *op) {
  while (op->getPrevNode() && !isa<PhaseOp>(op->getPrevNode()))
    op = op->getPrevNode();
  return op;
}

void tile::stagger(scf::ForOp loop) {
  OpBuilder builder(loop);
  LagOp::create(builder, loop.getLoc());
  builder.setInsertionPointAfter(loop);
  CatchUpOp::create(builder, loop.getLoc());
}
