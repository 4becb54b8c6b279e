// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the simulator knows about each chip. docs/simulator.md gives the sources
// of the figures.

#ifndef PUMICE_LIB_SIMULATOR_CHIP_H
#define PUMICE_LIB_SIMULATOR_CHIP_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace pumice::sim {

/// In order of age within CDNA and within RDNA.
enum class Family : uint8_t {
  Cdna1,
  Cdna2,
  Cdna3,
  Cdna4,
  Rdna2,
  Rdna3,
  Rdna4,
};

struct Chip {
  llvm::StringLiteral name;
  /// The machine field of the ELF flags.
  unsigned elfMachine;
  Family family;
  /// Registers for each lane of a SIMD, and the step in which they are given.
  unsigned vgprFile, vgprGranule;
  unsigned computeUnits;
  unsigned dramBytesPerCycle;

  bool isRdna() const { return family >= Family::Rdna2; }
  bool hasUnifiedAgprs() const { return !isRdna() && family != Family::Cdna1; }
  bool packsWorkItemIds() const {
    return family != Family::Cdna1 && family != Family::Rdna2;
  }
  bool hasFnuzFp8() const { return family == Family::Cdna3; }

  /// The most that a workgroup may have, which is also what one CU has.
  unsigned getLdsBytes() const {
    return (family == Family::Cdna4 ? 160 : 64) * 1024;
  }
  unsigned getLdsGranule() const {
    return family == Family::Cdna4 ? 1280 : 512;
  }
  unsigned getLdsBanks() const { return family == Family::Cdna4 ? 64 : 32; }
  unsigned getMaxWavesPerSimd() const {
    return isRdna() ? 16 : family == Family::Cdna1 ? 10 : 8;
  }
  unsigned getCacheLineBytes() const {
    return family <= Family::Cdna2 ? 64 : 128;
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

#endif // PUMICE_LIB_SIMULATOR_CHIP_H
