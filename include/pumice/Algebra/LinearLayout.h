// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where the elements of a tile live, as linear algebra over GF(2).
//
// Each extent of a tile is an odd repeat count times a power of two. The low
// bits of all coordinates, side by side, form a bit vector: a *position*. A
// layout gives one position, a *basis*, for each bit of the register, lane and
// wave number, and the element in a register is the XOR of the bases of the set
// bits. This 4x8 tile is held by two waves of four lanes:
//
//     register = [[0, 1], [2, 0]]      registers 0-3 of wave 0, lane 1 hold
//     lane     = [[0, 2], [0, 4]]      (0, 2), (0, 3), (2, 2) and (2, 3)
//     wave     = [[1, 0]]
//
// A zero basis means that lanes or waves hold copies. Repeats always live in
// further registers: a 12x8 tile with this layout has 12 registers a lane.
//
// LDS swizzles are linear maps on the same positions, so vector widths,
// conversions, reductions and bank conflicts all come from spans of bases.

#ifndef PUMICE_ALGEBRA_LINEARLAYOUT_H
#define PUMICE_ALGEBRA_LINEARLAYOUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace pumice {

/// A vector over GF(2).
using Bits = uint32_t;
using Bases = llvm::SmallVector<Bits, 8>;

/// The XOR of `bases[i]` over the set bits i of `input`.
Bits applyBases(llvm::ArrayRef<Bits> bases, Bits input);

/// The OR of `bases`.
Bits getSupport(llvm::ArrayRef<Bits> bases);

/// The set bits of `mask`, lowest first.
Bases splitBits(Bits mask);

/// The span of some vectors.
class Span {
public:
  Span(llvm::ArrayRef<Bits> vectors = {});

  /// Returns whether the span grew.
  bool add(Bits vector);
  bool contains(Bits vector) const { return solve(vector).has_value(); }
  unsigned getRank() const { return rows.size(); }

  /// Which of the vectors, by the order in which they were given, XOR to
  /// `vector`. Earlier ones are preferred.
  std::optional<Bits> solve(Bits vector) const;

private:
  struct Row {
    Bits vector, combination;
  };
  Row reduce(Row row) const;

  llvm::SmallVector<Row, 16> rows;
  unsigned numVectors = 0;
};

/// The shape of a tile, and the numbering of its positions and elements.
class TileShape {
public:
  TileShape(llvm::ArrayRef<int64_t> extents);

  llvm::ArrayRef<int64_t> getExtents() const { return extents; }
  unsigned getRank() const { return extents.size(); }
  int64_t getNumElements() const { return getNumRepeats() << getNumBits(); }

  /// The width of a position, and the product of the odd parts.
  unsigned getNumBits() const;
  int64_t getNumRepeats() const;
  Bits getAllBits() const { return (Bits(1) << getNumBits()) - 1; }

  /// The field of `dim` in a position. The last dimension's is lowest.
  unsigned getNumBits(unsigned dim) const;
  unsigned getShift(unsigned dim) const;
  Bits getMask(unsigned dim) const;
  int64_t getNumRepeats(unsigned dim) const;

  /// An element's number is `repeat << getNumBits() | position`, with repeats
  /// in row-major order.
  llvm::SmallVector<int64_t> getCoordinates(int64_t element) const;
  int64_t getElement(llvm::ArrayRef<int64_t> coordinates) const;

  /// The position in `other` that has the same high bits in each dimension.
  /// That is the element to read when `other` is broadcast to this shape, or to
  /// write when this shape is reduced to `other`.
  Bits rescale(Bits position, const TileShape &other) const;

  bool operator==(const TileShape &) const = default;

private:
  llvm::SmallVector<int64_t> extents;
};

/// A layout in registers. Each bit of a position is the basis of exactly one
/// register, lane or wave bit, and all other bases are zero.
struct LinearLayout {
  TileShape shape;
  Bases registers, lanes, waves;

  /// The layout that keeps all other bits in registers: those in `first`, then
  /// the rest from the lowest. The order tells which elements are packed side
  /// by side.
  static LinearLayout get(const TileShape &shape, llvm::ArrayRef<Bits> lanes,
                          llvm::ArrayRef<Bits> waves,
                          llvm::ArrayRef<Bits> first = {});

  /// As `get`, dealing the bits in `order` to the lanes, then the waves.
  static LinearLayout deal(const TileShape &shape, llvm::ArrayRef<Bits> order,
                           unsigned laneBits, unsigned waveBits,
                           llvm::ArrayRef<Bits> first = {});

  /// The bases of the thread number: the lanes, then the waves.
  Bases getThreadBases() const;

  /// Registers a thread, with repeats.
  unsigned getNumRegisters() const;

  /// The element that `reg` holds in thread 0. Other threads add their bases.
  int64_t getElement(unsigned reg) const;

  /// The register that holds `element`, in whichever thread has it.
  unsigned getRegister(int64_t element) const;

  /// The bits of the thread number along which threads hold copies.
  Bits getReplicatedThreadBits() const;

  /// The layout of a broadcast or reduction of this tile to `other`, under
  /// which a broadcast moves no data. Bits that vanish leave copies behind. New
  /// bits take the place of copies first, and then go to registers.
  LinearLayout adaptTo(const TileShape &other) const;

  /// Whether the two differ at most in the order of their registers.
  bool hasSameThreads(const LinearLayout &other) const {
    return lanes == other.lanes && waves == other.waves;
  }

  bool operator==(const LinearLayout &) const = default;
};

} // namespace pumice

#endif // PUMICE_ALGEBRA_LINEARLAYOUT_H
