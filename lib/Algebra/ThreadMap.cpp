// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/ThreadMap.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <map>
#include <numeric>

using namespace llvm;
using namespace pumice;

/// The index of `value` in `values`, to which it is added if it is new.
template <typename T>
static unsigned intern(std::map<T, unsigned> &known, SmallVectorImpl<T> &values,
                       const T &value) {
  auto [entry, isNew] = known.try_emplace(value, values.size());
  if (isNew)
    values.push_back(value);
  return entry->second;
}

ThreadMap::ThreadMap(const IndexMap &map, const LinearLayout &layout)
    : numVariables(map.extents.size()) {
  const TileShape &shape = layout.shape;
  SmallVector<IndexExpr> origin = getVariables(map.extents);
  Bases threads = layout.getThreadBases();
  for (unsigned dim = 0; dim < map.numDims; ++dim) {
    origin[dim] = 0;
    Bits mask = shape.getMask(dim);
    for (unsigned bit = 0, width; bit < threads.size(); bit += width) {
      width = 1;
      if (!(threads[bit] & mask))
        continue;
      while (bit + width < threads.size() &&
             (threads[bit + width] & mask) == threads[bit] << width)
        ++width;
      fields.push_back({numVariables++, bit, width});
      origin[dim] = origin[dim] +
                    IndexExpr::variable(fields.back().variable, 1 << width) *
                        (threads[bit] >> shape.getShift(dim));
    }
  }

  // Registers differ only by a constant in the linear terms. The others, and
  // the validity, are worked out once for each point that they depend on.
  IndexExpr linear = map.index.filter(
      [](const IndexExpr::Term &term) { return term.atom->isVariable(); });
  IndexExpr divided = map.index - linear;
  IndexExpr common = linear.substitute(origin);
  SmallVector<int64_t> strides;
  for (unsigned dim = 0; dim < map.numDims; ++dim)
    strides.push_back(linear.getCoefficient(dim));

  std::map<IndexExpr, unsigned> knownBases;
  std::map<Validity, unsigned> knownValidities;
  DenseMap<int64_t, std::pair<unsigned, int64_t>> baseAt;
  DenseMap<int64_t, unsigned> validityAt;
  VariableSet dividedDims = divided.getVariables();
  VariableSet validityDims = map.validity.getVariables();
  for (unsigned reg = 0, count = layout.getNumRegisters(); reg < count; ++reg) {
    SmallVector<int64_t> at = shape.getCoordinates(layout.getElement(reg));
    auto getKey = [&](VariableSet dims) {
      int64_t key = 0;
      for (auto [dim, extent] : enumerate(shape.getExtents()))
        key = key * extent + (dims & variableBit(dim) ? at[dim] : 0);
      return key;
    };
    auto getValues = [&] {
      SmallVector<IndexExpr> values = origin;
      for (auto [value, coordinate] : zip(values, at))
        value = value + coordinate;
      return values;
    };
    auto [base, isNewBase] = baseAt.try_emplace(getKey(dividedDims));
    if (isNewBase) {
      IndexExpr index = common + divided.substitute(getValues());
      base->second = {intern(knownBases, bases, index.withoutConstant()),
                      index.getConstant()};
    }
    auto [validity, isNew] = validityAt.try_emplace(getKey(validityDims));
    if (isNew)
      validity->second = intern(knownValidities, validities,
                                map.validity.substitute(getValues()));
    addresses.push_back(
        {validity->second, base->second.first,
         std::inner_product(at.begin(), at.end(), strides.begin(),
                            base->second.second)});
  }
}

std::vector<ThreadMap::Vector>
pumice::groupIntoVectors(ArrayRef<ThreadMap::Address> addresses,
                         unsigned maxSize, unsigned alignment,
                         function_ref<int64_t(unsigned)> getAlignment) {
  auto order = to_vector(seq<unsigned>(addresses.size()));
  stable_sort(order, [&](unsigned a, unsigned b) {
    return addresses[a] < addresses[b];
  });

  std::vector<ThreadMap::Vector> vectors;
  for (ArrayRef<unsigned> rest = order; !rest.empty();) {
    ThreadMap::Address first = addresses[rest[0]];
    int64_t run = 0;
    for (unsigned reg : rest) {
      const ThreadMap::Address &address = addresses[reg];
      if (address.validity != first.validity || address.base != first.base ||
          address.constant > first.constant + run || run == maxSize)
        break;
      run = address.constant - first.constant + 1;
    }
    unsigned size = bit_floor<uint64_t>(run);
    int64_t multiple = std::gcd(getAlignment(first.base), first.constant);
    while (multiple % std::min(size, alignment))
      size /= 2;

    ThreadMap::Vector &vector = vectors.emplace_back(first, size);
    ThreadMap::Address end = first;
    for (end.constant += size; !rest.empty() && addresses[rest[0]] < end;
         rest = rest.drop_front())
      vector.registers.emplace_back(rest[0], addresses[rest[0]].constant -
                                                 first.constant);
  }
  sort(vectors, [](const ThreadMap::Vector &a, const ThreadMap::Vector &b) {
    return a.registers[0] < b.registers[0];
  });
  return vectors;
}

std::vector<ThreadMap::Vector> ThreadMap::getVectors(unsigned maxSize,
                                                     unsigned alignment) const {
  std::vector<Vector> vectors =
      groupIntoVectors(addresses, maxSize, alignment, [&](unsigned base) {
        return bases[base].getCoefficientGcd();
      });
  erase_if(vectors, [&](const Vector &vector) {
    return validities[vector.first.validity].isNever();
  });
  return vectors;
}

SmallVector<int64_t> ThreadMap::getPoint(unsigned thread) const {
  SmallVector<int64_t> point(numVariables, 0);
  for (const Field &field : fields)
    point[field.variable] = thread >> field.shift & ((1U << field.width) - 1);
  return point;
}

VariableSet ThreadMap::getFieldVariables() const {
  return firstVariables(numVariables) &
         ~firstVariables(numVariables - fields.size());
}
