// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The cheapest way from one layout to another, and what things cost.
//
// Costs are in issue slots of one wave. LDS and the caches serve four SIMDs, so
// their time counts four times over.

#ifndef PUMICE_ALGEBRA_LAYOUTCONVERSION_H
#define PUMICE_ALGEBRA_LAYOUTCONVERSION_H

#include "pumice/Algebra/IndexMap.h"
#include "pumice/Algebra/LinearLayout.h"
#include "pumice/Target/Target.h"

namespace pumice {

/// One step of a conversion within waves. It gives one bit of the thread number
/// the basis `incoming`, which was a register bit, or zero. The basis that the
/// bit had, unless zero, becomes a register bit.
struct LaneStep {
  unsigned threadBit;
  Bits incoming;
};

struct ConversionPlan {
  enum class Kind : uint8_t { Rename, Lanes, Lds };
  Kind kind;
  int64_t cost = 0;

  /// For Lanes: the steps, then whether the lanes must still be permuted.
  llvm::SmallVector<LaneStep> steps;
  bool permutesLanes = false;

  /// For Lds: the position bits that lie side by side in the buffer, lowest
  /// first.
  Bases vector;
};

ConversionPlan planConversion(const LinearLayout &from, const LinearLayout &to,
                              unsigned elementBits);

/// The plan within waves, whatever it costs; none if waves must trade data.
std::optional<ConversionPlan> planLaneConversion(const LinearLayout &from,
                                                 const LinearLayout &to,
                                                 unsigned elementBits);

/// The width that elements have in LDS: a nibble stays one only where whole
/// bytes are written and read.
unsigned getLdsElementBits(const LinearLayout &from, const LinearLayout &to,
                           llvm::ArrayRef<Bits> vector, unsigned elementBits);

/// An order of the positions in LDS under which both sides access vectors and,
/// where that is possible, neither has a bank conflict. Entry i is the offset
/// that position bit i adds. Bits in `excluded` do not move an element, and get
/// no entry.
Bases chooseSwizzle(const LinearLayout &writer, const LinearLayout &reader,
                    llvm::ArrayRef<Bits> vector, Bits excluded,
                    unsigned elementBits, const Target &target);

int64_t getGlobalAccessCost(const IndexMap &map, const LinearLayout &layout,
                            unsigned elementBits, bool isWrite = false);
int64_t getLdsAccessCost(const IndexMap &map, const LinearLayout &layout,
                         unsigned elementBits);
int64_t getReductionCost(const LinearLayout &source, const TileShape &result);

} // namespace pumice

#endif // PUMICE_ALGEBRA_LAYOUTCONVERSION_H
