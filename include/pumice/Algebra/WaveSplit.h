// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one rule by which waves share the result of a dot. The schedule plans by
// it, and layouts are made by it.

#ifndef PUMICE_ALGEBRA_WAVESPLIT_H
#define PUMICE_ALGEBRA_WAVESPLIT_H

#include "pumice/Target/Target.h"

#include <array>
#include <optional>

namespace pumice {

/// One side of a dot's result.
struct DotSide {
  /// How often it can still be halved and hold a whole instruction.
  int spareBits;
  /// Whether waves should own it whole, as they should the rows of a chain.
  bool isPreferred;
};

/// The side that the next bit of the wave number halves: a preferred one, else
/// the one with more to spare, else the second. None if neither can be halved.
inline std::optional<unsigned> chooseSideToHalve(std::array<DotSide, 2> sides) {
  auto getRank = [](DotSide side) {
    return std::pair(side.spareBits > 0 && side.isPreferred, side.spareBits);
  };
  unsigned side = getRank(sides[0]) <= getRank(sides[1]);
  return sides[side].spareBits > 0 ? std::optional(side) : std::nullopt;
}

/// Whether a lane's part of an operand is whole vectors that no other lane has,
/// so that it can load them itself.
inline bool canLoadFragments(const Family &family, const MatrixForm &form) {
  return family.operandRunBits == 128 && !form.a.lanes.contains('-');
}

/// That works across K too, if no two waves share the operand and a lane can
/// load this many bytes of a row. Its fragments then take every so many
/// elements of the row, and registers do the transposing.
inline constexpr unsigned kLeastBytesAcrossK = 8;
/// Such loads run only one trip ahead, so a wave needs this many elements in a
/// trip. In the steps of a chain any number will do, as it spares all barriers.
inline constexpr unsigned kLeastElementsAcrossK = 4096;

/// A tile with rows of at most so many bytes is loaded for this many trips at
/// once, a part of its rows in each trip.
inline constexpr unsigned kMostBytesOfNarrowRow = 16, kNarrowRowTrips = 4;

/// A result that changes its layout through LDS does so in rounds of at least
/// so many bytes.
inline constexpr int64_t kLeastRoundBytes = 16 * 1024;

} // namespace pumice

#endif // PUMICE_ALGEBRA_WAVESPLIT_H
