// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The state of one wave, which is what instructions work on.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_WAVE_H
#define PUMICE_LIB_VERIFY_SIMULATOR_WAVE_H

#include "Hazards/PendingTranslations.h"
#include "Trace.h"

#include "pumice/Support/Error.h"

#include <bit>

namespace pumice::sim {

class Workgroup;

/// The set bits of a lane mask, for a range-based loop.
class Lanes {
public:
  explicit Lanes(uint64_t mask) : mask(mask) {}
  Lanes begin() const { return *this; }
  Lanes end() const { return Lanes(0); }
  unsigned operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes &) const = default;

private:
  uint64_t mask;
};

using VectorRegister = std::array<uint32_t, kMaxLanes>;
/// One lane's data, for the widest memory access.
using LaneBytes = std::array<uint8_t, 16>;
using WaveBytes = std::array<LaneBytes, kMaxLanes>;

struct Wave {
  enum class State : uint8_t { Running, Sleeping, AtBarrier, Ended, Faulted };

  Workgroup *group = nullptr;
  /// The place in the workgroup.
  unsigned index = 0;
  unsigned size = 64;
  State state = State::Running;
  /// The index of the next instruction.
  uint32_t pc = 0;
  const Instruction *current = nullptr;
  uint64_t steps = 0;

  std::array<uint32_t, kVgpr0> scalars;
  /// From kVgpr0 on. Only those that the kernel asks for are ever touched.
  std::unique_ptr<VectorRegister[]> vectors;
  /// The MODE register: rounding in bits 3:0 and denormals in bits 7:4.
  uint32_t mode = 0;
  /// On gfx9, what to add to the number of each source and of the destination.
  std::array<uint8_t, 4> registerIndex = {};
  /// Each lane's private memory, one after the other.
  std::vector<uint8_t> scratch;

  PendingLoads counters;
  PendingTranslations translations;
  bool hasSignalled = false;
  /// The last access to LDS or global memory since the last barrier.
  const Instruction *lastAccess = nullptr;

  /// Null unless the time model wants this workgroup.
  WaveTrace *trace = nullptr;
  /// What the current instruction adds to the trace.
  Step step;

  uint32_t *getVector(unsigned reg) { return vectors[reg - kVgpr0].data(); }
  bool hasVector(unsigned reg) const;

  uint64_t getAllLanes() const { return ~0ull >> (64 - size); }
  uint64_t getPair(unsigned reg) const {
    return scalars[reg] | uint64_t(scalars[reg + 1]) << 32;
  }
  uint64_t getMask(unsigned reg) const { return getPair(reg) & getAllLanes(); }
  uint64_t getExec() const { return getMask(kExec); }

  /// Writes `count` registers, which is 1 or 2.
  void setScalar(unsigned reg, unsigned count, uint64_t value) {
    if (reg == kNull)
      return;
    scalars[reg] = value;
    if (count == 2)
      scalars[reg + 1] = value >> 32;
  }
  void setMask(unsigned reg, uint64_t mask) { setScalar(reg, size / 32, mask); }

  /// A scalar register or a constant.
  uint32_t get32(const Operand &operand) const {
    return operand.isRegister() ? scalars[operand.reg] : operand.getBits32();
  }
  uint64_t get64(const Operand &operand) const {
    return operand.isRegister() ? getPair(operand.reg) : operand.getBits64();
  }
  /// Any operand.
  uint32_t getLane(const Operand &operand, unsigned lane) {
    return operand.isVector() ? getVector(operand.reg)[lane] : get32(operand);
  }

  /// Sets MODE, if it asks for nothing that is not simulated.
  void setMode(uint32_t value);

  /// Stops the workgroup, with an error about the current instruction.
  void fail(const llvm::Twine &cause, FailureKind kind = FailureKind::Invalid);
  bool hasFailed() const { return state == State::Faulted; }
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_WAVE_H
