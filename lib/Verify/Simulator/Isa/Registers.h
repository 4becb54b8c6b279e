// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One numbering for all the registers of a wave.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_REGISTERS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_REGISTERS_H

#include <cstdint>

namespace pumice::sim {

// Scalar registers start with s0 at 0.
inline constexpr unsigned kVcc = 106;
inline constexpr unsigned kTtmp0 = 108;
inline constexpr unsigned kM0 = 124;
inline constexpr unsigned kExec = 126;
inline constexpr unsigned kScc = 128;
inline constexpr unsigned kFlatScratch = 130;
/// Two registers that read as zero and ignore writes.
inline constexpr unsigned kNull = 132;
inline constexpr unsigned kVgpr0 = 160;
inline constexpr unsigned kAgpr0 = kVgpr0 + 1024;
inline constexpr unsigned kNumRegisters = kAgpr0 + 256;

inline constexpr unsigned kMaxLanes = 64;

/// What registers, LDS and scratch hold before they are written: a NaN as f16,
/// bf16, f32 and f64, and far out of range as an offset.
inline constexpr uint32_t kPoison = 0x7ffd7ffd;

struct RegisterRange {
  /// Loads can fill half a register, so the halves are tracked apart.
  enum Halves : uint16_t { Low = 0x00ff, High = 0xff00, Both = 0xffff };

  uint16_t first = 0, count = 0;
  Halves halves = Both;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_REGISTERS_H
