// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What LDS, buffer, global and scratch instructions share: how the bytes of an
// access map to registers, and the atomic operations.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_TRANSFER_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_TRANSFER_H

#include "Hazards/LdsRaces.h"
#include "Wave.h"

namespace pumice::sim {

/// The shape of a load or a store.
struct Transfer {
  unsigned bytes = 0;
  bool isSigned = false;
  /// The d16 forms use one half of the register.
  RegisterRange::Halves halves = RegisterRange::Both;
  /// The element size of a transposing load.
  unsigned transposedBytes = 0;

  /// From the end of a mnemonic, such as "dwordx2" or "d16_hi_u8".
  static std::optional<Transfer> parse(llvm::StringRef suffix);

  RegisterRange::Halves getStoredHalves() const {
    return bytes < 4 && halves == RegisterRange::Both ? RegisterRange::Low
                                                      : halves;
  }
  /// With ECC a d16 load clears the other half.
  RegisterRange::Halves getLoadedHalves(const Kernel &kernel) const {
    return kernel.mayHaveEcc ? RegisterRange::Both : halves;
  }

  void gather(Wave &wave, unsigned reg, uint64_t lanes, WaveBytes &data) const;
  void scatter(Wave &wave, unsigned reg, uint64_t lanes,
               const WaveBytes &data) const;
};

struct AtomicOp {
  /// `expected` is only for a compare-and-swap.
  uint64_t (*apply)(uint64_t old, uint64_t value, uint64_t expected);
  unsigned bytes;
  bool compares, isFloat;

  /// From a mnemonic without its prefix, such as "pk_add_f16" or "umax_x2".
  static std::optional<AtomicOp> parse(llvm::StringRef name);

  /// What it adds to the Effect bits of its instruction.
  unsigned getEffects() const {
    // LLVM makes a compare-and-swap loop of a float atomic that a chip lacks.
    return compares  ? Effect::Compares | Effect::MayRound
           : isFloat ? Effect::MayRound
                     : 0;
  }

  /// One lane's operand, from one or two registers.
  uint64_t read(Wave &wave, unsigned reg, unsigned lane) const;
  void write(Wave &wave, unsigned reg, unsigned lane, uint64_t value) const;
};

/// Adds the time that the LDS needs for `access` to the wave's step.
void countLdsCycles(Wave &wave, const LdsAccess &access);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_TRANSFER_H
