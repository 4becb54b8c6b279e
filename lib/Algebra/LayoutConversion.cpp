// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/LayoutConversion.h"

#include "pumice/Algebra/ThreadMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace pumice;

static constexpr int64_t kSelectCost = 1;
static constexpr int64_t kShuffleCost = 2;
static constexpr int64_t kPermuteCost = 4;
/// The wait of a step across lanes that needs the one before.
static constexpr int64_t kShuffleLatency = 8;
static constexpr int64_t kLdsDwordCost = 1;
static constexpr int64_t kLdsInstructionCost = 3;
static constexpr int64_t kBarriersCost = 48;
static constexpr int64_t kGlobalInstructionCost = 6;
static constexpr int64_t kLineBytes = 128, kLineCost = 2, kSectorBytes = 32,
                         kSectorCost = 2;

static constexpr unsigned kVectorBits = 128;

static int64_t getDwords(int64_t elements, unsigned elementBits) {
  // A condition takes a register, and an instruction each to and from that.
  if (elementBits == 1)
    return 2 * elements;
  return divideCeilSigned(elements * std::max(elementBits, 8U), 32);
}

//===----------------------------------------------------------------------===//
// Within waves
//===----------------------------------------------------------------------===//

std::optional<ConversionPlan>
pumice::planLaneConversion(const LinearLayout &from, const LinearLayout &to,
                           unsigned elementBits) {
  ConversionPlan plan{ConversionPlan::Kind::Lanes, 0, {}, false, {}};
  Bases current = from.getThreadBases();
  unsigned laneBits = from.lanes.size();
  int64_t registers = from.getNumRegisters();
  auto takeStep = [&](unsigned bit, Bits incoming) {
    int64_t dwords = getDwords(registers, elementBits);
    if (!current[bit]) {
      plan.cost += dwords * kSelectCost / 2;
      registers /= 2;
    } else if (!incoming) {
      plan.cost += dwords * (kShuffleCost + 2 * kSelectCost);
      registers *= 2;
    } else {
      plan.cost += dwords * (kShuffleCost + 3 * kSelectCost) / 2;
    }
    plan.cost += current[bit] ? kShuffleLatency : 0;
    plan.steps.push_back({bit, incoming});
    current[bit] = incoming;
  };

  // Waves that hold copies can each keep a part. Nothing else can change.
  for (auto [bit, before, after] : enumerate(from.waves, to.waves)) {
    if (before == after)
      continue;
    if (before || !is_contained(from.registers, after))
      return std::nullopt;
    takeStep(laneBits + bit, after);
  }

  auto isFree = [&](unsigned bit) {
    return !current[bit] || !is_contained(to.lanes, current[bit]);
  };
  // Bits that can go straight to their place come first, so none loses it.
  for (bool inPlace : {true, false}) {
    for (auto [wanted, basis] : enumerate(to.lanes)) {
      if (!basis || is_contained(current, basis) ||
          (inPlace && !isFree(wanted)))
        continue;
      unsigned bit = inPlace ? wanted : 0;
      while (!isFree(bit))
        ++bit;
      takeStep(bit, basis);
    }
  }
  for (unsigned bit = 0; bit < laneBits; ++bit)
    if (current[bit] && isFree(bit))
      takeStep(bit, 0);
  plan.permutesLanes = current != to.getThreadBases();
  if (plan.permutesLanes)
    plan.cost += getDwords(registers, elementBits) * kPermuteCost;
  return plan;
}

//===----------------------------------------------------------------------===//
// Through LDS
//===----------------------------------------------------------------------===//

/// How many leading bits of `vector` the layout keeps in registers.
static unsigned getVectorBits(const LinearLayout &layout,
                              ArrayRef<Bits> vector) {
  return find_if(
             vector,
             [&](Bits bit) { return !is_contained(layout.registers, bit); }) -
         vector.begin();
}

unsigned pumice::getLdsElementBits(const LinearLayout &from,
                                   const LinearLayout &to,
                                   ArrayRef<Bits> vector,
                                   unsigned elementBits) {
  bool staysPacked = elementBits == 4 && getVectorBits(from, vector) &&
                     getVectorBits(to, vector);
  return staysPacked ? 4 : std::max(elementBits, 8U);
}

static int64_t getLdsCost(int64_t instructions, unsigned vectorBits) {
  return instructions *
         (kLdsInstructionCost + kLdsDwordCost * divideCeil(vectorBits, 32));
}

static ConversionPlan planLdsConversion(const LinearLayout &from,
                                        const LinearLayout &to,
                                        unsigned elementBits) {
  std::optional<ConversionPlan> best;
  for (const LinearLayout *leader : {&to, &from}) {
    ArrayRef<Bits> vector = leader->registers;
    unsigned bits = getLdsElementBits(from, to, vector, elementBits);
    vector = vector.take_front(Log2_32(kVectorBits / bits));
    int64_t cost = kBarriersCost;
    for (const LinearLayout *side : {&from, &to}) {
      unsigned width = getVectorBits(*side, vector);
      cost += getLdsCost(side->getNumRegisters() >> width, bits << width);
      // Elements that did not share a register must be packed anew.
      size_t packed = std::min<size_t>({Log2_32(std::max(32 / bits, 1U)),
                                        std::max(width, 1U), vector.size(),
                                        side->registers.size()});
      if (vector.take_front(packed) !=
          ArrayRef(side->registers).take_front(packed))
        cost += getDwords(side->getNumRegisters(), bits);
    }
    if (!best || cost < best->cost)
      best = {ConversionPlan::Kind::Lds, cost, {}, false, Bases(vector)};
  }
  return *best;
}

ConversionPlan pumice::planConversion(const LinearLayout &from,
                                      const LinearLayout &to,
                                      unsigned elementBits) {
  if (from.hasSameThreads(to))
    return {ConversionPlan::Kind::Rename, 0, {}, false, {}};
  ConversionPlan lds = planLdsConversion(from, to, elementBits);
  std::optional<ConversionPlan> lanes =
      planLaneConversion(from, to, elementBits);
  return lanes && lanes->cost <= lds.cost ? *lanes : lds;
}

// From the lowest, the bits of an offset select an element of a vector, a bank,
// and a row. Two lanes conflict if their positions differ by a sum of row bases
// alone. So the row bases must stay independent of the positions that the lanes
// of one phase cover, for the writer and for the reader. If single bits will
// not do, the XOR of one that the writer lacks and one that the reader lacks
// will: that is the familiar XOR swizzle.
Bases pumice::chooseSwizzle(const LinearLayout &writer,
                            const LinearLayout &reader, ArrayRef<Bits> vector,
                            Bits excluded, unsigned elementBits,
                            const Target &target) {
  Bits all = writer.shape.getAllBits() & ~excluded;
  Bases order(vector);
  // What shares a dword never conflicts.
  for (Bits bit : concat<const Bits>(writer.lanes, reader.lanes))
    if ((bit & all) && (elementBits << order.size()) < 32 &&
        !is_contained(order, bit))
      order.push_back(bit);

  auto getPhase = [&](const LinearLayout &layout, bool isWrite) {
    unsigned width = getVectorBits(layout, order);
    Span phase(ArrayRef(order).take_front(
        std::max(width, Log2_32(std::max(32 / elementBits, 1U)))));
    for (unsigned lanes :
         target.getLdsLaneGroup((elementBits << width) / 8, isWrite))
      phase.add(applyBases(layout.lanes, lanes));
    return phase;
  };
  Span written = getPhase(writer, true), read = getPhase(reader, false);

  // A row bit in the reader's registers becomes an immediate offset.
  Bits free = all & ~getSupport(order);
  Bases singles = splitBits(free);
  std::reverse(singles.begin(), singles.end());
  std::stable_partition(singles.begin(), singles.end(), [&](Bits bit) {
    return is_contained(reader.registers, bit);
  });
  Bases candidates = singles;
  for (auto [i, a] : enumerate(reverse(singles)))
    for (Bits b : drop_begin(reverse(singles), i + 1))
      candidates.push_back(a ^ b);

  unsigned rowBits = Log2_32(target.family.ldsBanks * 32 / elementBits);
  size_t numRows = std::max<int>(popcount(all) - rowBits, 0);
  Bases rows;
  Span chosen;
  // If the writer's conflicts cannot be avoided, the reader's still can.
  for (int care = 2; care >= 0; --care) {
    for (Bits row : candidates) {
      if (rows.size() == numRows || chosen.contains(row) ||
          (care > 0 && read.contains(row)) ||
          (care > 1 && written.contains(row)))
        continue;
      rows.push_back(row);
      chosen.add(row), read.add(row), written.add(row);
    }
  }
  for (Bits bit : reverse(singles))
    if (chosen.add(bit))
      order.push_back(bit);
  append_range(order, reverse(rows));

  Span basis(order);
  Bases swizzle;
  for (Bits bit : splitBits(all))
    swizzle.push_back(basis.solve(bit).value_or(0));
  return swizzle;
}

//===----------------------------------------------------------------------===//
// Other costs
//===----------------------------------------------------------------------===//

int64_t pumice::getGlobalAccessCost(const IndexMap &map,
                                    const LinearLayout &layout,
                                    unsigned elementBits, bool isWrite) {
  ThreadMap thread(map, layout);
  std::vector<ThreadMap::Vector> vectors =
      thread.getVectors(kVectorBits / elementBits, elementBits < 8 ? 2 : 1);
  if (vectors.empty())
    return 0;
  // The first access of the first wave stands for all.
  SmallDenseSet<int64_t, 64> sectors, lines;
  const IndexExpr &base = thread.bases[vectors[0].first.base];
  for (unsigned lane = 0; lane < 1U << layout.lanes.size(); ++lane) {
    int64_t bit = base.evaluate(thread.getPoint(lane)) * elementBits;
    sectors.insert(divideFloorSigned(bit, kSectorBytes * 8));
    lines.insert(divideFloorSigned(bit, kLineBytes * 8));
  }
  // Loading a large tile many times over also ties up that many more registers.
  constexpr int64_t kManyDwords = 32;
  int64_t weight =
      !isWrite &&
              getDwords(layout.getNumRegisters(), elementBits) > kManyDwords &&
              layout.getReplicatedThreadBits()
          ? 4
          : 1;
  return static_cast<int64_t>(vectors.size()) * weight *
         (kGlobalInstructionCost + kSectorCost * sectors.size() +
          kLineCost * lines.size());
}

int64_t pumice::getLdsAccessCost(const IndexMap &map,
                                 const LinearLayout &layout,
                                 unsigned elementBits) {
  unsigned size = kVectorBits / elementBits;
  int64_t cost = 0;
  for (const ThreadMap::Vector &vector :
       ThreadMap(map, layout).getVectors(size, size))
    cost += getLdsCost(1, vector.size * elementBits);
  return cost;
}

int64_t pumice::getReductionCost(const LinearLayout &source,
                                 const TileShape &result) {
  LinearLayout reduced = source.adaptTo(result);
  int64_t registers = reduced.getNumRegisters();
  int64_t cost = source.getNumRegisters();
  for (auto [before, after] : zip(source.lanes, reduced.lanes))
    if (before && !after)
      cost += registers * (kShuffleCost + 1) + kShuffleLatency;
  int64_t waves = 1;
  for (auto [before, after] : zip(source.waves, reduced.waves))
    if (before && !after)
      waves *= 2;
  if (waves > 1)
    cost += kBarriersCost + getLdsCost(registers, 32) +
            getLdsCost(registers, 32 * waves);
  return cost;
}
