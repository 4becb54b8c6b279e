// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Executes a vector ALU instruction, given as one or two parts.
//
// A part reads fields of registers, widens them, applies a VectorOp and puts
// the narrowed result in a field. Packed math is a part for each half, a VOPD
// pair is a part for each operation, and a carry is a part of its own. All
// parts read before any writes.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_VECTORALU_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_VECTORALU_H

#include "Isa/VectorOps.h"
#include "Numerics.h"

namespace pumice::sim {

/// A source or a destination.
struct Field {
  Operand operand;
  /// A letter of VectorOp::signature.
  char type = 'u';
  /// The bits of the register that hold the value. `operand.sext` extends it.
  uint8_t shift = 0, bits = 32;
  /// The format of type q.
  const MiniFloat *format = nullptr;
  /// For a destination: leave the other bits alone, instead of clearing them.
  bool keepsRest = false;
};

struct Part {
  LaneFunction function = nullptr;
  llvm::SmallVector<Field, kMaxSources> sources;
  Field result;
  /// Applied to a float result in this order; the clamp is to [0, 1].
  float multiplier = 1;
  bool clamp = false;
};

/// The lane permutation that DPP applies to the first source.
struct LaneShuffle {
  /// For each lane, the one that it reads, or -1.
  std::array<int8_t, kMaxLanes> from = {};
  uint64_t enabled = ~0ull;
  /// A lane whose source is missing reads 0, instead of being disabled.
  bool readsZero = false;
  /// Otherwise an inactive lane counts as missing.
  bool readsInactive = false;
};

/// Takes the DPP modifiers, if there are any.
std::optional<LaneShuffle> takeLaneShuffle(Syntax &syntax);

class VectorInstruction final : public Instruction {
public:
  /// With `isScalar` there is one lane, whatever EXEC says.
  VectorInstruction(llvm::ArrayRef<Part> parts, unsigned waveSize,
                    std::optional<LaneShuffle> shuffle = std::nullopt,
                    bool isScalar = false);

  void execute(Wave &wave) const override;

  /// A comparison's mask also goes to EXEC.
  bool writesExec = false;

private:
  void run(Wave &wave, llvm::ArrayRef<Part> parts) const;

  llvm::SmallVector<Part, 1> parts;
  std::optional<LaneShuffle> shuffle;
  bool isScalar;
};

/// The width of a type in its register; 32 for the types without one.
inline unsigned getTypeBits(char type) {
  switch (type) {
  case 'w':
  case 's':
  case 'h':
  case 'b':
    return 16;
  case 'U':
  case 'I':
  case 'd':
    return 64;
  default:
    return 32;
  }
}

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_VECTORALU_H
