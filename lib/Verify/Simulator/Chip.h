// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the simulator knows about each chip. docs/simulator.md gives the sources
// of the figures.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_CHIP_H
#define PUMICE_LIB_VERIFY_SIMULATOR_CHIP_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace pumice::sim {

enum class Family : uint8_t {
  Vega20,
  Cdna1,
  Cdna2,
  Cdna3,
  Cdna4,
  Rdna1,
  Rdna2,
  Rdna3,
  Rdna4,
  Gfx1250,
};

struct Chip {
  llvm::StringLiteral name;
  /// The machine field of the ELF flags.
  unsigned elfMachine;
  Family family;
  /// Registers for each lane of a SIMD, and the step in which they are given.
  unsigned vgprFile, vgprGranule;

  template <typename... Families>
  bool is(Families... families) const {
    return ((family == families) || ...);
  }
  using enum Family;

  /// The major version of the instruction set. gfx1250 is of gfx12.
  bool isGfx9() const { return is(Vega20, Cdna1, Cdna2, Cdna3, Cdna4); }
  bool isGfx10() const { return is(Rdna1, Rdna2); }
  bool isGfx11() const { return is(Rdna3); }
  bool isGfx12() const { return is(Rdna4, Gfx1250); }
  /// gfx10 or later, which includes gfx1250: SIMDs of 32 lanes.
  bool isRdna() const { return !isGfx9(); }

  /// Two CUs of two SIMDs each can share a workgroup. The others have CUs of
  /// four SIMDs.
  bool pairsCus() const { return is(Rdna1, Rdna2, Rdna3, Rdna4); }
  bool hasSeparateAgprs() const { return is(Cdna1); }
  bool hasUnifiedAgprs() const { return is(Cdna2, Cdna3, Cdna4); }
  /// Instructions can name half a VGPR.
  bool hasHalfRegisters() const { return isGfx11() || isGfx12(); }
  bool packsWorkItemIds() const { return !is(Vega20, Cdna1, Rdna1, Rdna2); }
  bool hasFnuzFp8() const { return is(Cdna3); }
  /// A load may fill its register after a later one has.
  bool reordersLoadResults() const { return isGfx12(); }
  /// In a workgroup on two CUs, LDS accesses must be aligned to their size.
  bool misreadsUnalignedLds() const { return is(Rdna1); }
  /// A buffer descriptor has 57 bits of base and 45 of size, and no format.
  bool hasWideDescriptors() const { return is(Gfx1250); }
  /// The 32 bits that a lane adds to a scalar address have a sign.
  bool hasSignedLaneOffsets() const { return is(Gfx1250); }
  /// A memory instruction may be replayed, and then reads its registers again.
  bool hasXcnt() const { return is(Gfx1250); }
  /// s_set_vgpr_msb lets a wave name more than 256 VGPRs.
  unsigned getMaxVgprs() const { return is(Gfx1250) ? 1024 : 256; }

  /// Matrix and dot instructions on 16-bit floats take and give no denormals.
  bool flushesInDots() const { return is(Cdna2); }
  /// They cut their terms short before they add them; see TruncatingDot.h.
  bool truncatesInDots() const { return is(Rdna3); }

  /// A plain store stays in its chiplet's L2 until that is written back.
  bool hasSeveralL2s() const { return is(Cdna3, Cdna4, Gfx1250); }
  /// An atomic store has cache bits that tell it from a plain one.
  bool marksAtomicStores() const { return hasSeveralL2s() || isGfx12(); }
  /// A write-back or an invalidation is not ordered with its own wave's
  /// accesses, unless a wait comes between.
  bool reordersCacheControl() const { return is(Gfx1250); }

  /// The most that a workgroup may have, which is also what one CU has.
  unsigned getLdsBytes() const {
    return (is(Gfx1250) ? 320 : is(Cdna4) ? 160 : 64) * 1024;
  }
  unsigned getLdsGranule() const {
    return is(Gfx1250) ? 2048 : is(Cdna4) ? 1280 : 512;
  }
  unsigned getLdsBanks() const { return is(Cdna4, Gfx1250) ? 64 : 32; }
  unsigned getMaxWavesPerSimd() const {
    return is(Rdna1) ? 20 : isRdna() ? 16 : is(Vega20, Cdna1) ? 10 : 8;
  }
  unsigned getCacheLineBytes() const {
    return is(Vega20, Cdna1, Cdna2) ? 64 : 128;
  }
};

/// The chip name in a target such as "amdgcn-amd-amdhsa:gfx942:xnack-".
llvm::StringRef getChipName(llvm::StringRef arch);

/// Both return null for a chip that is not simulated.
const Chip *findChip(llvm::StringRef arch);
const Chip *findChipByElfMachine(unsigned machine);

/// Whether code that was built for `built` runs on `chip`.
bool runsOn(const Chip &built, const Chip &chip);

/// The names of all simulated chips, for diagnostics.
std::string listChips();

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_CHIP_H
