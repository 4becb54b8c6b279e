// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Space.h"

using namespace pumice;
using namespace pumice::fusion;

/// When dimensions are short, this many are still given out unpadded.
static constexpr unsigned kExactDims = 10;

IndexExpr Space::addAxis(AxisId id, const Length &extent, unsigned nesting,
                         Location loc) {
  auto known = options.splits.find(id);
  Lengths digits = {extent};
  if (known != options.splits.end() && known->second.getProduct() == extent)
    digits = known->second;
  if (extents.size() + digits.size() > rock::kMaxDims) {
    isFull = true;
    refuse(loc, "the kernel has more than " + Twine(rock::kMaxDims) +
                    " dimensions; use fewer axes, or fuse fewer contractions "
                    "and views");
    return 0;
  }
  IndexExpr position;
  for (const Length &digit : digits) {
    position = position * digit + IndexExpr::variable(extents.size(), digit);
    extents.push_back(digit);
  }
  axes.push_back({id, extent, position, nesting});
  return position;
}

IndexExpr Space::addRootAxis(unsigned axis, const Length &extent,
                             Location loc) {
  IndexExpr position =
      extent == 1 ? 0 : addAxis({nullptr, axis}, extent, 0, loc);
  rootDims |= position.getVariables();
  return position;
}

IndexExpr Space::getReducedAxis(AxisId id, const Length &extent,
                                unsigned nesting, VariableSet busy) {
  bool isShort = options.longestReduced;
  bool pads = isShort && extents.size() >= kExactDims && extent.isStatic();
  auto isSibling = [&](const Axis &axis) {
    return rock::isContraction(id.first) &&
           rock::isContraction(axis.id.first) && axis.nesting == nesting;
  };
  auto getRank = [&](const Axis *axis) {
    return std::pair(axis->extent, axis->id != id);
  };
  const Axis *best = nullptr;
  for (const Axis &axis : axes)
    if (!(axis.position.getVariables() & (busy | rootDims)) &&
        (pads ? axis.extent.isStatic() && axis.extent >= extent
              : axis.extent == extent) &&
        (isShort || axis.id == id || isSibling(axis)) &&
        (!best || getRank(&axis) < getRank(best)))
      best = &axis;
  if (best)
    return best->position;
  return addAxis(id, pads ? options.longestReduced : extent, nesting,
                 id.first->getLoc());
}

void Space::lookForSplit(const IndexExpr &expr, VariableSet dims) {
  if (!options.maySplit)
    return;
  expr.walk([&](const IndexExpr::Atom &atom) {
    if (split || atom.isVariable() ||
        atom.kind == IndexExpr::Atom::Kind::Product)
      return;
    // Splitting a term of the dividend at the divisor takes its high digits
    // out of the division.
    for (const IndexExpr::Term &term : atom.dividend.getTerms()) {
      std::optional<unsigned> dim = term.getVariable();
      if (!dim || !(variableBit(*dim) & dims) || term.coefficient < 0)
        continue;
      std::optional<Length> base = atom.getDivisor().divide(term.getFactor());
      if (base && base != 1 && base != extents[*dim] &&
          extents[*dim].divide(*base))
        split = {*dim, *base};
    }
  });
}

void Space::checkLength(ArrayRef<IndexExpr> coordinates, Location loc) {
  if (!areTooLong(coordinates))
    return;
  // After a split they may stay short.
  for (const IndexExpr &coordinate : coordinates)
    lookForSplit(coordinate, getDims());
  refuse(loc, "the reshapes and transposes around this value compose to an "
              "index of over 10,000 terms; split the module here");
}

void Space::refuse(Location loc, const Twine &reason) {
  if (!refusal)
    refusal = Refusal{loc, reason.str()};
}

bool Space::prepareRetry(int64_t longestReduced) {
  if (isFull && !options.longestReduced) {
    options = {{}, true, longestReduced};
    return true;
  }
  if (isFull) {
    options.splits.clear();
    return std::exchange(options.maySplit, false);
  }
  if (!split)
    return false;
  auto [dim, base] = *split;
  const Axis &axis = *find_if(axes, [dim](const Axis &axis) {
    return axis.position.getVariables() & variableBit(dim);
  });
  Lengths digits;
  for (auto [other, extent] : enumerate(extents)) {
    if (other == dim)
      digits.append({*extent.divide(base), base});
    else if (axis.position.getVariables() & variableBit(other))
      digits.push_back(extent);
  }
  options.splits[axis.id] = digits;
  return true;
}

std::optional<Length> fusion::getDenseExtent(const IndexExpr &expr) {
  Length extent;
  for (size_t left = expr.getTerms().size(); left > 0; --left) {
    const IndexExpr::Term *next =
        find_if(expr.getTerms(), [&](const IndexExpr::Term &term) {
          return term.getVariable() && term.getFactor() == extent;
        });
    if (next == expr.getTerms().end())
      return std::nullopt;
    extent = extent * next->getBase().getOnlyAtom()->getExtent();
  }
  return expr.getConstant() == 0 ? std::optional(extent) : std::nullopt;
}
