// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/Box.h"

#include "pumice/Algebra/Panels.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;
using namespace pumice;

/// The size of one copy along some dimensions, the innermost first.
using Sizes = MapVector<unsigned, int64_t>;

/// Follows the elements in their order in LDS, for as long as they fill a box.
static Sizes findSizes(const TileShape &shape, const Panels &panels) {
  Sizes sizes;
  int64_t bytes = panels.elementBytes;
  auto grow = [&](unsigned dim, int64_t step, int64_t factor) {
    bool startsRows = bytes == panels.rowBytes;
    bool isNew = !sizes.contains(dim);
    bool fits = isNew ? step == 1 && (sizes.empty() || bytes >= panels.rowBytes)
                      : !startsRows && sizes.back() == std::pair(dim, step);
    if (!fits || step * factor > Box::kMostSize)
      return false;
    sizes[dim] = step * factor;
    bytes *= factor;
    return true;
  };
  for (unsigned place = 0; place < shape.getNumBits(); ++place) {
    Bits bit = 1U << (find(panels.places, 1U << place) - panels.places.begin());
    unsigned dim = 0;
    while (!(shape.getMask(dim) & bit))
      ++dim;
    if (!grow(dim, bit >> shape.getShift(dim), 2))
      return sizes;
  }
  for (unsigned dim = shape.getRank(); dim-- > 0;)
    if (shape.getNumRepeats(dim) > 1 &&
        !grow(dim, int64_t(1) << shape.getNumBits(dim),
              shape.getNumRepeats(dim)))
      break;
  return sizes;
}

static bool isMultiple(const IndexExpr &expr, int64_t factor) {
  return std::gcd(expr.getCoefficientGcd(), expr.getConstant()) % factor == 0;
}

/// The side of `dim`, whose origin is a multiple of `alignment`.
static std::optional<Box::Side> getSide(const IndexMap &map, unsigned dim,
                                        int64_t size, int64_t alignment) {
  Box::Side side{map.extents[dim], map.index.getStride(dim), size, 0};
  Validity edges = map.validity.filter([&](const Bound &bound) {
    return bound.getVariables() & variableBit(dim);
  });
  if (edges.isAlways())
    return side;

  // A dynamic end is a bound of its own.
  const IndexExpr &first = edges.begin()->getExpr();
  IndexExpr position = first - first.withoutVariables();
  int64_t lo = position.getRange().lo - mod(position.getRange().lo, alignment);
  std::optional<IndexExpr> hi;
  for (const Bound &bound : edges) {
    IndexExpr sizes = bound.getExpr().withoutVariables();
    if (bound.getExpr() - sizes != position ||
        (bound.limitsBelow() && sizes != 0))
      return std::nullopt;
    if (bound.limitsBelow())
      lo = bound.getLo();
    if (bound.limitsAbove() &&
        std::exchange(hi, IndexExpr(bound.getHi()) - sizes))
      return std::nullopt;
  }
  side.origin = position - IndexExpr::variable(dim, map.extents[dim]) - lo;
  side.extent = Length::clamp(hi.value_or(position.getRange().hi) - lo + 1, 0);
  if ((side.origin.getVariables() & map.getDims()) ||
      !isMultiple(side.origin, alignment))
    return std::nullopt;
  return side;
}

/// Halves the range of a variable until the ranges tell, or `budget` is spent.
static bool isNeverNegative(const IndexExpr &expr, const Validity &validity,
                            SmallVector<int64_t> extents, int &budget) {
  if (expr.getRange().lo >= 0 || validity.isNever())
    return true;
  VariableSet used = expr.getVariables() | validity.getVariables();
  for (auto [id, extent] : enumerate(extents))
    extent = used & variableBit(id) ? extent : 1;
  int64_t *widest = max_element(extents), whole = *widest;
  if (whole == 1 || --budget < 0)
    return false;
  return all_of(std::array{int64_t(0), whole / 2}, [&](int64_t start) {
    *widest = start ? whole - start : whole / 2;
    SmallVector<IndexExpr> values = getVariables(extents);
    IndexExpr &value = values[widest - extents.begin()];
    value = value + start;
    return isNeverNegative(expr.substitute(values), validity.substitute(values),
                           extents, budget);
  });
}

std::optional<Box> Box::match(const IndexMap &map, ArrayRef<Bits> swizzle,
                              unsigned elementBits) {
  TileShape shape(map.getShape());
  std::optional<Panels> panels = Panels::match(swizzle, elementBits);
  if (!panels || swizzle.size() != shape.getNumBits() || map.validity.isNever())
    return std::nullopt;
  Sizes sizes = findSizes(shape, *panels);
  int64_t elements = 1;
  for (int64_t size : make_second_range(sizes))
    elements *= size;
  if (elements * panels->elementBytes % (Panels::kGroupRows * panels->rowBytes))
    return std::nullopt;

  // A dimension that only numbers pieces needs a side only for its edges.
  Box box;
  IndexExpr rest = map.index, ofPieces;
  int64_t vector = Panels::kVectorBytes / panels->elementBytes;
  SmallVector<IndexExpr> variables = getVariables(shape.getExtents());
  for (unsigned dim = 0; dim < shape.getRank(); ++dim) {
    IndexExpr term = variables[dim] * map.index.getStride(dim);
    rest = rest - term;
    if (map.validity.getVariables() & variableBit(dim))
      sizes.try_emplace(dim, 1);
    else if (!sizes.contains(dim))
      ofPieces = ofPieces + term;
  }
  for (auto [dim, size] : sizes) {
    bool isRow = box.sides.empty();
    std::optional<Side> side = getSide(map, dim, size, isRow ? vector : 1);
    if (!side ||
        (isRow ? side->stride != 1
               : side->stride.getFactor() <= 0 || !side->stride.divide(vector)))
      return std::nullopt;
    rest = rest - side->origin * side->stride;
    box.sides.push_back(*side);
  }
  box.validity = map.validity.filter([&](const Bound &bound) {
    return !(bound.getVariables() & map.getDims());
  });
  // No array is empty for a copy engine.
  for (const Side &side : box.sides)
    box.validity.add(Bound::notNegative(IndexExpr(side.extent) - 1));
  IndexExpr moves = rest + ofPieces;
  if (ofPieces.isDynamic() || (rest.getVariables() & map.getDims()) ||
      !isMultiple(moves, vector))
    return std::nullopt;
  int64_t step = moves.isConstant() ? vector : moves.getCoefficientGcd();
  box.base = std::max(moves.getRange().lo, mod(moves.getConstant(), step));
  int budget = 256;
  if (box.base > moves.getRange().hi ||
      !isNeverNegative(moves, box.validity, to_vector(map.extents), budget))
    return std::nullopt;
  if (!moves.isConstant() || !box.validity.isAlways())
    box.sides.push_back({(moves.getRange().hi - box.base) / step + 1, step, 1,
                         (rest - box.base).floorDiv(step)});
  auto isTooLarge = [](const Side &side) {
    constexpr int64_t kMostExtent = 1 << 30, kMostStride = int64_t(1) << 36;
    IndexRange range = side.origin.getRange();
    return std::max({side.extent.getMax(), -range.lo, range.hi}) >
               kMostExtent ||
           side.stride.getMax() > kMostStride;
  };
  if (box.sides.size() > kMostSides || any_of(box.sides, isTooLarge))
    return std::nullopt;

  Span places(panels->places);
  for (int64_t first = 0; first < shape.getNumElements(); first += elements) {
    Bits position = first & shape.getAllBits();
    SmallVector<int64_t> point =
        shape.getCoordinates(first - position + *places.solve(position));
    Piece &piece =
        box.pieces.emplace_back(Piece{{}, first * panels->elementBytes});
    for (unsigned dim : make_first_range(sizes))
      piece.shifts.push_back(point[dim]);
    piece.shifts.resize(box.sides.size(), ofPieces.evaluate(point) / step);
  }
  return box;
}
