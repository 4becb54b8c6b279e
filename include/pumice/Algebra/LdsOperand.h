// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An operand that an asynchronous matrix instruction reads from LDS.
//
// It has the layout that it would have in registers. That says which bits of
// the tile are the instruction's rows and its K, and its fragments number the
// parts that instructions take.

#ifndef PUMICE_ALGEBRA_LDSOPERAND_H
#define PUMICE_ALGEBRA_LDSOPERAND_H

#include "pumice/Algebra/IndexMap.h"
#include "pumice/Algebra/Panels.h"
#include "pumice/Target/Target.h"

namespace pumice {

/// The position bits of an operand that one instruction spans, lowest first.
struct OperandBits {
  Bases rows, contracted;

  /// `side` is 0 for the instruction's `a`.
  static OperandBits get(const LinearLayout &layout,
                         const MatrixInstruction &instruction, unsigned side);
};

class LdsOperand {
public:
  /// None unless the instruction can read each fragment where `map` and
  /// `swizzle` put it.
  static std::optional<LdsOperand> get(const IndexMap &map,
                                       const LinearLayout &layout,
                                       llvm::ArrayRef<Bits> swizzle,
                                       const MatrixInstruction &instruction,
                                       unsigned side);

  /// The fragments that start at these registers, as one matrix with all their
  /// rows, in the first group of waves.
  std::optional<PanelMatrix> match(llvm::ArrayRef<unsigned> fragments) const;

  /// The bytes that the map's symbols add, and that each bit of the number of a
  /// group of waves does.
  IndexExpr uniformOffset;
  llvm::SmallVector<int64_t, 2> groupOffsets;

private:
  LdsOperand(IndexMap map, LinearLayout layout, Panels panels, OperandBits bits)
      : map(std::move(map)), layout(std::move(layout)),
        panels(std::move(panels)), bits(std::move(bits)) {}

  std::optional<PanelMatrix> match(llvm::ArrayRef<unsigned> fragments,
                                   Bits ofGroup) const;

  IndexMap map;
  LinearLayout layout;
  Panels panels;
  OperandBits bits;
  Bases groups;
};

} // namespace pumice

#endif // PUMICE_ALGEBRA_LDSOPERAND_H
