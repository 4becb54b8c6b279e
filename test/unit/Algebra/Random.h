// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Seeded choices for property tests, the same with every standard library.

#ifndef PUMICE_TEST_UNIT_ANALYSIS_RANDOM_H
#define PUMICE_TEST_UNIT_ANALYSIS_RANDOM_H

#include "pumice/Algebra/LinearLayout.h"
#include "llvm/ADT/STLExtras.h"

#include <random>
#include <set>

namespace pumice {

class Random {
public:
  explicit Random(unsigned seed) : engine(seed) {}

  unsigned below(size_t count) { return engine() % count; }
  int64_t between(int64_t lo, int64_t hi) { return lo + below(hi - lo + 1); }
  int64_t pick(std::initializer_list<int64_t> values) {
    return values.begin()[below(values.size())];
  }
  template <typename Range>
  void shuffle(Range &range) {
    llvm::shuffle(range.begin(), range.end(), engine);
  }

  /// A small tile, with or without repeats.
  TileShape getShape() { return {{pick({1, 2, 6, 8}), pick({4, 12, 16})}}; }

  /// Up to `copies` thread bits hold copies although the tile has bits to
  /// spare.
  LinearLayout getLayout(const TileShape &shape, unsigned laneBits,
                         unsigned waveBits, unsigned copies) {
    Bases registers = splitBits(shape.getAllBits()), threads = registers;
    threads.append(copies, 0);
    shuffle(threads);
    shuffle(registers);
    return LinearLayout::deal(shape, threads, laneBits, waveBits, registers);
  }

private:
  std::mt19937 engine;
};

/// The element in register `reg` of `thread`.
inline int64_t getHeld(const LinearLayout &layout, unsigned thread,
                       unsigned reg) {
  return layout.getElement(reg) ^ applyBases(layout.getThreadBases(), thread);
}

/// What `count` threads from `first` on hold between them.
inline std::set<int64_t> getAllHeld(const LinearLayout &layout, unsigned first,
                                    unsigned count) {
  std::set<int64_t> held;
  for (unsigned thread = first; thread < first + count; ++thread)
    for (unsigned reg = 0; reg < layout.getNumRegisters(); ++reg)
      held.insert(getHeld(layout, thread, reg));
  return held;
}

} // namespace pumice

#endif // PUMICE_TEST_UNIT_ANALYSIS_RANDOM_H
