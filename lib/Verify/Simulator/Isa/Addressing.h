// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where each lane of a vector memory instruction goes, and how much of its
// access passes the buffer's range check.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_ADDRESSING_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_ADDRESSING_H

#include "Wave.h"

namespace pumice::sim {

struct LaneAddresses {
  /// Flat addresses. Scratch is at GlobalMemory::kPrivateAperture.
  std::array<uint64_t, kMaxLanes> addresses;
  /// The leading bytes that are in range. The rest read as 0 and are not
  /// stored.
  std::array<uint8_t, kMaxLanes> inRange;
};

struct Addressing {
  enum class Mode : uint8_t { Buffer, Global, Flat, Scratch };

  Mode mode = Mode::Global;
  /// The address or offset in each lane, and the scalar one. Either may be off.
  Operand vector, scalar;
  Operand descriptor;
  int64_t immediate = 0;
  /// scale_offset: `vector` counts whole accesses.
  bool isScaled = false;
  /// idxen: `vector` is a record's number, and then its offset if it has two.
  bool isIndexed = false;

  /// For an access of `bytes` bytes, which the range check takes in pieces of
  /// `pieceBytes`. Returns false if the wave has failed.
  bool resolve(Wave &wave, unsigned bytes, unsigned pieceBytes,
               LaneAddresses &out) const;

private:
  bool resolveBuffer(Wave &wave, unsigned bytes, unsigned pieceBytes,
                     LaneAddresses &out) const;
};

/// Two fields of the four words of a buffer descriptor.
std::pair<uint64_t, uint64_t> getBaseAndRecords(const uint32_t *descriptor,
                                                const Chip &chip);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_ADDRESSING_H
