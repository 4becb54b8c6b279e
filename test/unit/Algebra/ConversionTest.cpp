// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Conversion plans and swizzles, replayed on what every thread holds.

#include "Random.h"
#include "pumice/Algebra/LayoutConversion.h"

#include <gtest/gtest.h>

#include <map>

using namespace llvm;
using namespace pumice;

TEST(Conversion, IsARenamingExactlyWhenNoThreadGainsOrLoses) {
  unsigned numRenamed = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    TileShape shape({random.pick({1, 2, 6}), 4});
    LinearLayout from = random.getLayout(shape, 1, 1, 1);
    LinearLayout to = random.getLayout(shape, 1, 1, 1);
    bool isSame = true;
    for (unsigned thread = 0; thread < 4; ++thread)
      isSame &= getAllHeld(from, thread, 1) == getAllHeld(to, thread, 1);
    ConversionPlan plan = planConversion(from, to, 16);
    ASSERT_EQ(plan.kind == ConversionPlan::Kind::Rename, isSame) << seed;
    ASSERT_TRUE(!isSame || plan.cost == 0) << seed;
    numRenamed += isSame;
  }
  EXPECT_GT(numRenamed, 50U);
}

TEST(Conversion, LaneStepsBringEachThreadItsElements) {
  unsigned numSteps = 0, numPermuted = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    TileShape shape = random.getShape();
    LinearLayout current = random.getLayout(shape, 3, 1, 2);
    LinearLayout to = random.getLayout(shape, 3, 1, 2);
    std::optional<ConversionPlan> plan = planLaneConversion(current, to, 32);
    if (!plan)
      continue;
    for (auto [bit, incoming] : plan->steps) {
      ASSERT_TRUE(!incoming || is_contained(current.registers, incoming))
          << seed;
      Bases threads = current.getThreadBases();
      threads[bit] = incoming;
      LinearLayout next = LinearLayout::get(
          shape, ArrayRef(threads).take_front(3), threads.back());
      // A step trades with one other lane, and never with another wave.
      for (unsigned thread = 0; thread < 16; ++thread) {
        std::set<int64_t> atHand = getAllHeld(current, thread, 1);
        if (bit < 3)
          atHand.merge(getAllHeld(current, thread ^ 1 << bit, 1));
        ASSERT_TRUE(includes(atHand, getAllHeld(next, thread, 1))) << seed;
      }
      current = next;
      ++numSteps;
    }
    for (unsigned thread = 0; thread < 16; ++thread) {
      bool isFound = false;
      for (unsigned lane = 0; lane < (plan->permutesLanes ? 8 : 1); ++lane)
        isFound |=
            getAllHeld(current, thread ^ lane, 1) == getAllHeld(to, thread, 1);
      ASSERT_TRUE(isFound) << seed;
    }
    numPermuted += plan->permutesLanes;
  }
  EXPECT_GT(numSteps, 200U);
  EXPECT_GT(numPermuted, 100U);
}

TEST(Conversion, StaysWithinWavesWheneverItCan) {
  unsigned numWithin = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    TileShape shape = random.getShape();
    LinearLayout from = random.getLayout(shape, 3, 1, 2);
    LinearLayout to = random.getLayout(shape, 3, 1, 2);
    bool hasAll = true;
    for (unsigned first : {0, 8}) {
      std::set<int64_t> held = getAllHeld(from, first, 8);
      for (int64_t element : getAllHeld(to, first, 8))
        hasAll &= held.contains(element);
    }
    bool isPlanned = planLaneConversion(from, to, 32).has_value();
    numWithin += isPlanned;
    // Where waves hold copies, a plan is made only for bits from registers.
    if (from.waves[0] || isPlanned)
      ASSERT_EQ(isPlanned, hasAll) << seed;
    ASSERT_TRUE(hasAll ||
                planConversion(from, to, 32).kind == ConversionPlan::Kind::Lds)
        << seed;
  }
  EXPECT_GT(numWithin, 100U);
}

/// Whether two lanes of one phase need different dwords of one bank.
static bool hasConflict(const LinearLayout &layout, ArrayRef<Bits> swizzle,
                        unsigned elementBytes, unsigned accessBytes,
                        bool isWrite, const Target &target) {
  SmallVector<unsigned> group = target.getLdsLaneGroup(accessBytes, isWrite);
  std::map<unsigned, unsigned> dwordInBank;
  for (Bits member = 0; member < 1U << group.size(); ++member) {
    Bits position = applyBases(layout.lanes, applyBases(group, member));
    unsigned start = applyBases(swizzle, position) * elementBytes;
    for (unsigned byte = start; byte < start + accessBytes; ++byte)
      if (dwordInBank.emplace(byte / 4 % target.family.ldsBanks, byte / 4)
              .first->second != byte / 4)
        return true;
  }
  return false;
}

TEST(Swizzle, KeepsVectorsAndAvoidsConflicts) {
  unsigned numNeeded = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    const Target &target = getTargets()[random.below(getTargets().size())];
    unsigned elementBytes = random.pick({1, 2, 4});
    unsigned accessBytes = random.pick({4, 8, 16});
    TileShape shape({64, 128});
    Bases rest = splitBits(shape.getAllBits());
    Bases vector(rest.begin(),
                 rest.begin() + Log2_32(accessBytes / elementBytes));
    rest.erase(rest.begin(), rest.begin() + vector.size());
    auto getSide = [&] {
      random.shuffle(rest);
      return LinearLayout::deal(shape, rest, target.getLaneBits(), 2, vector);
    };
    LinearLayout writer = getSide(), reader = getSide();

    Bases swizzle =
        chooseSwizzle(writer, reader, vector, 0, elementBytes * 8, target);
    ASSERT_EQ(Span(swizzle).getRank(), shape.getNumBits()) << seed;
    ASSERT_EQ(getSupport(swizzle), shape.getAllBits()) << seed;
    for (Bits bit : vector)
      ASSERT_EQ(applyBases(swizzle, bit), bit) << seed;
    auto conflicts = [&](ArrayRef<Bits> order) {
      return hasConflict(writer, order, elementBytes, accessBytes, true,
                         target) ||
             hasConflict(reader, order, elementBytes, accessBytes, false,
                         target);
    };
    ASSERT_FALSE(conflicts(swizzle)) << seed;
    numNeeded += conflicts(splitBits(shape.getAllBits()));
  }
  EXPECT_GT(numNeeded, 500U);
}

TEST(Swizzle, GivesEachElementAPlaceOfItsOwnUnderAnyLayouts) {
  unsigned numPacked = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Target &target = getTargets()[random.below(getTargets().size())];
    TileShape shape({random.pick({1, 8, 64}), random.pick({2, 16, 64})});
    LinearLayout from = random.getLayout(shape, target.getLaneBits(), 2, 1);
    LinearLayout to = random.getLayout(shape, target.getLaneBits(), 2, 1);
    unsigned bits = random.pick({4, 4, 8, 16, 32});
    ConversionPlan plan = planConversion(from, to, bits);
    if (plan.kind != ConversionPlan::Kind::Lds)
      continue;
    bits = getLdsElementBits(from, to, plan.vector, bits);
    ASSERT_LE(bits << plan.vector.size(), 128U) << seed;
    Bases swizzle = chooseSwizzle(from, to, plan.vector, 0, bits, target);

    std::map<Bits, Bits> elementAt;
    for (Bits element = 0; element <= shape.getAllBits(); ++element)
      elementAt[applyBases(swizzle, element)] = element;
    ASSERT_EQ(elementAt.size(), shape.getAllBits() + 1) << seed;
    ASSERT_EQ(elementAt.rbegin()->first, shape.getAllBits()) << seed;
    for (auto [index, bit] : enumerate(plan.vector))
      ASSERT_EQ(applyBases(swizzle, bit), 1U << index) << seed;

    // No instruction moves half a byte, so a thread must hold both halves.
    if (bits > 4)
      continue;
    ++numPacked;
    for (const LinearLayout &side : {from, to}) {
      std::set<int64_t> held = getAllHeld(side, random.below(128), 1);
      for (int64_t element : held)
        ASSERT_TRUE(held.contains(elementAt[applyBases(swizzle, element) ^ 1]))
            << seed;
    }
  }
  EXPECT_GT(numPacked, 0U);
}

TEST(Conversion, PricesBytesThatMustBePackedAnew) {
  // All hold eight bytes, but `mixed` has other ones side by side in a
  // register.
  TileShape wide({1, 64});
  LinearLayout to{wide, {1, 2, 4}, {8, 16}, {32}};
  LinearLayout inOrder{wide, {1, 2, 4}, {8, 32}, {16}};
  LinearLayout mixed{wide, {1, 4, 2}, {8, 32}, {16}};
  EXPECT_EQ(planConversion(mixed, to, 8).cost,
            planConversion(inOrder, to, 8).cost + 2);
}
