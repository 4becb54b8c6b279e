// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/LdsMap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;
using namespace pumice;

Bits LdsMap::apply(Bits index) const {
  return applyBases(swizzle, index) | index >> swizzle.size() << swizzle.size();
}

Bases LdsMap::getBasesOf(const Base &base) const {
  Bases result;
  for (Bits bit = 1; bit && bit <= base.support; bit *= 2)
    result.push_back(apply(bit & base.support));
  return result;
}

/// The bits of a sum of fields that cannot carry; none for any other sum.
static std::optional<Bits> getFieldBits(const IndexExpr &index,
                                        VariableSet fields) {
  Bits bits = 0;
  for (const auto &[atom, coefficient] : index.getTerms()) {
    auto own = static_cast<Bits>(atom->range.hi * coefficient);
    if (!atom->isVariable() || !(atom->variables & fields) || coefficient < 0 ||
        !isPowerOf2_64(coefficient) || (bits & own))
      return std::nullopt;
    bits |= own;
  }
  return index.getConstant() ? std::nullopt : std::optional(bits);
}

static Bits getPossibleBits(const IndexExpr &index) {
  int64_t multiple = std::gcd(index.getCoefficientGcd(), index.getConstant());
  IndexRange range = index.getRange();
  Bits upTo =
      range.lo < 0 ? ~Bits(0) : static_cast<Bits>(NextPowerOf2(range.hi) - 1);
  return upTo & static_cast<Bits>(-(multiple & -multiple));
}

LdsMap::LdsMap(const ThreadMap &map, Bases order, unsigned size)
    : swizzle(std::move(order)) {
  auto intern = [&](const IndexExpr &index, Bits flipped) -> unsigned {
    const Base *known = find_if(bases, [&](const Base &base) {
      return base.flipped == flipped && base.index == index;
    });
    if (known != bases.end())
      return known - bases.begin();
    std::optional<Bits> fieldBits =
        getFieldBits(index, map.getFieldVariables());
    Base &base = bases.emplace_back(
        Base{index, flipped, fieldBits.value_or(getPossibleBits(index)), {}});
    if (fieldBits) {
      base.threadBases.emplace();
      for (auto [variable, shift, width] : map.fields) {
        base.threadBases->resize(
            std::max<size_t>(base.threadBases->size(), shift + width));
        for (unsigned bit = 0; bit < width; ++bit)
          (*base.threadBases)[shift + bit] =
              apply(index.getCoefficient(variable) << bit);
      }
    }
    return bases.size() - 1;
  };

  std::vector<ThreadMap::Address> addresses = map.addresses;
  for (ThreadMap::Address &address : addresses) {
    IndexExpr index = map.bases[address.base];
    address.base = intern(index, 0);
    if (!isSwizzled())
      continue;
    auto constant = static_cast<Bits>(address.constant);
    if (Bits support = bases[address.base].support;
        address.constant < 0 || (constant & support)) {
      // All of the constant that could carry joins the index.
      constant &= (support & -support) - 1;
      index = index + (address.constant - constant);
      address.base = intern(index, 0);
    }
    Bits moving = getSupport(getBasesOf(bases[address.base]));
    address.constant = apply(constant) & ~moving;
    address.base = intern(index, apply(constant) & moving);
  }

  vectors =
      groupIntoVectors(addresses, size, size, [&](unsigned index) -> int64_t {
        const Base &base = bases[index];
        return isSwizzled() ? getSupport(getBasesOf(base))
                            : base.index.getCoefficientGcd();
      });
  erase_if(vectors, [&](const ThreadMap::Vector &vector) {
    return map.validities[vector.first.validity].isNever();
  });
}
