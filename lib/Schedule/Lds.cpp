// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The LDS that a schedule takes, from the lifetimes that its tree gives.

#include "pumice/Schedule/Schedule.h"

#include "pumice/Algebra/WaveSplit.h"

using namespace pumice;

namespace {
struct LdsUse {
  /// Pipelined buffers last through their loop, and the others take turns.
  double lasting = 0, passing = 0;
};
} // namespace

/// Adds what a trip of the dot takes to `use`. Returns what it takes before or
/// after its loop.
static double addDot(const Schedule &schedule, const WaveTile &dot,
                     LdsUse &use) {
  constexpr double kPlanePadding = 64, kRowStateBytes = 256;
  double outside = 0;
  double staged = schedule.patch && schedule.patch->isPadded
                      ? kPlanePadding * dot.operands[0].buffers
                      : 0;
  for (auto [operand, producer] :
       zip(dot.operands, dot.contraction->producers)) {
    double bytes = operand.skipsLds()
                       ? 0
                       : operand.elements * dot.bytes +
                             operand.scaleBytes * operand.scaleTrips;
    if (!operand.isResident || operand.staysInLds)
      staged += bytes * operand.buffers;
    else if (!producer)
      outside = bytes;
  }
  // Waves that share rows trade what a producer gives them.
  double traded = 0;
  if (dot.steps > 1) {
    // Each row is padded by a vector.
    double k = dot.k * dot.steps;
    traded = dot.operands[!dot.contraction->producers[0]].elements * dot.steps *
             (dot.bytes + 16 / k);
  } else if (std::optional<unsigned> producer = dot.contraction->getProducer();
             producer && dot.sharesRows) {
    traded = kRowStateBytes +
             2 * static_cast<double>(schedule.getTileSize(
                     schedule.graph->contractions[*producer].result));
  }
  if (dot.isPrefetched && dot.steps == 1)
    use.lasting += std::exchange(staged, 0);
  use.passing = std::max(use.passing, staged + traded);
  // Slices meet there at the end.
  auto results =
      static_cast<double>(schedule.getTileSize(dot.contraction->result));
  return dot.slices > 1 ? 4 * dot.slices * results : outside;
}

int64_t Schedule::getLdsBytes() const {
  SmallVector<LdsUse, 4> uses(loops.size());
  SmallVector<double, 4> outside(loops.size());
  for (const WaveTile &dot : waveTiles)
    outside[dot.loop] =
        std::max(outside[dot.loop], addDot(*this, dot, uses[dot.loop]));

  double peak = 0;
  // Children come after their parents.
  for (unsigned index = loops.size(); index-- > 1;) {
    auto [lasting, passing] = uses[index];
    unsigned parent = loops[index].parent;
    if (loops[index].repeats())
      passing += std::exchange(lasting, 0);
    uses[parent].lasting += lasting;
    uses[parent].passing = std::max(uses[parent].passing, passing);
    outside[parent] = std::max(outside[parent], outside[index]);
    if (parent)
      continue;
    double bytes = std::max(lasting + passing, outside[index]);
    for (const KeptValue &value : kept)
      if (value.lastReader <= index && index <= value.writer)
        bytes += static_cast<double>(value.getBytes());
    peak = std::max(peak, bytes);
  }
  // The channels last throughout, so nothing else can take their place. There
  // are signals too, and gaps that align panels.
  constexpr int64_t kChannelBytes = 2048;
  if (roles) {
    const WaveTile &dot = *find_if(waveTiles, [&](const WaveTile &dot) {
      return dot.contraction == graph->getLeading();
    });
    VariableSet dealt =
        dot.dealtSide ? dot.contraction->rhs : dot.contraction->lhs;
    bool transposes = graph->output.contiguous & dealt;
    peak += kChannelBytes +
            (transposes || dot.slices > 1 || merge ? kLeastRoundBytes : 0);
  }
  return static_cast<int64_t>(std::min(peak, 0x1p62));
}
