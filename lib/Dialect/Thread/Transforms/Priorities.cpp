// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Priorities.h"

using namespace pumice;
using namespace pumice::thread;

/// The shares of the way to the barrier after which priorities 2 to 0 begin.
static constexpr double kShares[] = {0.45, 0.75, 0.9};
/// In a shorter trip, no wave gets far enough ahead to pay for the change.
static constexpr int64_t kLeastCycles = 256;

void thread::keepWavesAbreast(Block &loopBody, ThreadBuilder &b,
                              const Simd &simd) {
  SmallVector<Operation *> way;
  size_t beforeBarrier = 0;
  int64_t cycles = 0;
  for (Operation &op : loopBody) {
    WorkAttr work = getWork(&op);
    if (!work)
      continue;
    // Ping-pong sets priorities of its own.
    if (work.getUnit() == Unit::MatrixPhase)
      return;
    if (work.getUnit() == Unit::Matrix) {
      way.push_back(&op);
      cycles += work.getCycles();
    } else if (work.getUnit() == Unit::Barrier && !beforeBarrier) {
      beforeBarrier = way.size();
    }
  }
  if (simd.priorityIntrinsic.empty() || !beforeBarrier || cycles < kLeastCycles)
    return;
  std::rotate(way.begin(), way.begin() + beforeBarrier, way.end());
  auto setPriority = [&](double share, int64_t priority) {
    b.setInsertionPoint(
        way[static_cast<size_t>(share * static_cast<double>(way.size()))]);
    b.call(simd.priorityIntrinsic, {}, b.integer(priority, b.getI16Type()));
  };
  setPriority(0, std::size(kShares));
  for (auto [index, share] : enumerate(kShares))
    setPriority(share, std::size(kShares) - 1 - index);
}
