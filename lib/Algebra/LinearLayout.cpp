// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/LinearLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace pumice;

Bits pumice::applyBases(ArrayRef<Bits> bases, Bits input) {
  Bits output = 0;
  for (auto [bit, basis] : enumerate(bases))
    if (input >> bit & 1)
      output ^= basis;
  return output;
}

Bits pumice::getSupport(ArrayRef<Bits> bases) {
  Bits support = 0;
  for (Bits basis : bases)
    support |= basis;
  return support;
}

Bases pumice::splitBits(Bits mask) {
  Bases bits;
  for (; mask; mask &= mask - 1)
    bits.push_back(mask & -mask);
  return bits;
}

//===----------------------------------------------------------------------===//
// Span
//===----------------------------------------------------------------------===//

Span::Span(ArrayRef<Bits> vectors) {
  for (Bits vector : vectors)
    add(vector);
}

/// Gaussian elimination. Each row is zero at the pivots (the highest bits) of
/// the rows before it, so one sweep suffices.
Span::Row Span::reduce(Row row) const {
  for (const Row &other : rows)
    if (row.vector & bit_floor(other.vector))
      row = {row.vector ^ other.vector, row.combination ^ other.combination};
  return row;
}

bool Span::add(Bits vector) {
  Row row = reduce({vector, numVectors < 32 ? Bits(1) << numVectors : 0});
  ++numVectors;
  if (row.vector)
    rows.push_back(row);
  return row.vector;
}

std::optional<Bits> Span::solve(Bits vector) const {
  Row row = reduce({vector, 0});
  return row.vector ? std::nullopt : std::optional(row.combination);
}

//===----------------------------------------------------------------------===//
// TileShape
//===----------------------------------------------------------------------===//

TileShape::TileShape(ArrayRef<int64_t> extents) : extents(extents) {}

unsigned TileShape::getNumBits(unsigned dim) const {
  return countr_zero(static_cast<uint64_t>(extents[dim]));
}

unsigned TileShape::getShift(unsigned dim) const {
  unsigned shift = 0;
  while (++dim < getRank())
    shift += getNumBits(dim);
  return shift;
}

Bits TileShape::getMask(unsigned dim) const {
  return ((Bits(1) << getNumBits(dim)) - 1) << getShift(dim);
}

unsigned TileShape::getNumBits() const {
  return extents.empty() ? 0 : getShift(0) + getNumBits(0);
}

int64_t TileShape::getNumRepeats(unsigned dim) const {
  return extents[dim] >> getNumBits(dim);
}

int64_t TileShape::getNumRepeats() const {
  int64_t repeats = 1;
  for (unsigned dim = 0; dim < getRank(); ++dim)
    repeats *= getNumRepeats(dim);
  return repeats;
}

SmallVector<int64_t> TileShape::getCoordinates(int64_t element) const {
  SmallVector<int64_t> coordinates(getRank());
  int64_t repeat = element >> getNumBits();
  for (unsigned dim = getRank(); dim-- > 0;) {
    unsigned bits = getNumBits(dim);
    coordinates[dim] = (repeat % getNumRepeats(dim)) << bits |
                       (element & ((int64_t(1) << bits) - 1));
    element >>= bits;
    repeat /= getNumRepeats(dim);
  }
  return coordinates;
}

int64_t TileShape::getElement(ArrayRef<int64_t> coordinates) const {
  int64_t repeat = 0, position = 0;
  for (auto [dim, coordinate] : enumerate(coordinates)) {
    unsigned bits = getNumBits(dim);
    repeat = repeat * getNumRepeats(dim) + (coordinate >> bits);
    position = position << bits | (coordinate & ((int64_t(1) << bits) - 1));
  }
  return repeat << getNumBits() | position;
}

Bits TileShape::rescale(Bits position, const TileShape &other) const {
  Bits result = 0;
  unsigned shift = 0;
  for (unsigned dim = getRank(); dim-- > 0;) {
    unsigned bits = getNumBits(dim), otherBits = other.getNumBits(dim);
    uint64_t field = position & ((Bits(1) << bits) - 1);
    result |= (field << otherBits >> bits) << shift;
    position >>= bits;
    shift += otherBits;
  }
  return result;
}

//===----------------------------------------------------------------------===//
// LinearLayout
//===----------------------------------------------------------------------===//

LinearLayout LinearLayout::get(const TileShape &shape, ArrayRef<Bits> lanes,
                               ArrayRef<Bits> waves, ArrayRef<Bits> first) {
  Bits rest = shape.getAllBits() & ~getSupport(lanes) & ~getSupport(waves);
  Bases registers;
  copy_if(first, std::back_inserter(registers),
          [&](Bits bit) { return bit & rest; });
  registers.append(splitBits(rest & ~getSupport(first)));
  return {shape, registers, Bases(lanes), Bases(waves)};
}

LinearLayout LinearLayout::deal(const TileShape &shape, ArrayRef<Bits> order,
                                unsigned laneBits, unsigned waveBits,
                                ArrayRef<Bits> first) {
  Bases threads(order);
  threads.resize(laneBits + waveBits, 0);
  return get(shape, ArrayRef(threads).take_front(laneBits),
             ArrayRef(threads).drop_front(laneBits), first);
}

Bases LinearLayout::getThreadBases() const {
  Bases bases = lanes;
  bases.append(waves);
  return bases;
}

unsigned LinearLayout::getNumRegisters() const {
  return shape.getNumRepeats() << registers.size();
}

int64_t LinearLayout::getElement(unsigned reg) const {
  return static_cast<int64_t>(reg >> registers.size()) << shape.getNumBits() |
         applyBases(registers, reg);
}

unsigned LinearLayout::getRegister(int64_t element) const {
  unsigned reg = element >> shape.getNumBits() << registers.size();
  for (auto [bit, basis] : enumerate(registers))
    if (element & basis)
      reg |= 1U << bit;
  return reg;
}

Bits LinearLayout::getReplicatedThreadBits() const {
  Bits replicated = 0;
  Bases threads = getThreadBases();
  for (auto [bit, basis] : enumerate(threads))
    if (!basis)
      replicated |= Bits(1) << bit;
  return replicated;
}

LinearLayout LinearLayout::adaptTo(const TileShape &other) const {
  Bases fresh =
      splitBits(other.getAllBits() & ~shape.rescale(shape.getAllBits(), other));
  Bases threads = getThreadBases();
  Bits *next = fresh.begin();
  for (Bits &basis : threads) {
    if (basis)
      basis = shape.rescale(basis, other);
    else if (next != fresh.end())
      basis = *next++;
  }

  // Registers that remain keep their order, ahead of new ones.
  Bases kept;
  for (Bits basis : registers)
    if (Bits rescaled = shape.rescale(basis, other))
      kept.push_back(rescaled);
  return deal(other, threads, lanes.size(), waves.size(), kept);
}
