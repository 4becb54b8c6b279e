// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An index map takes the coordinates of a tensor, and some scalar symbols, to
// an index and a validity. Strides, views, padding, convolution windows and the
// ragged edges of tiles all compose into one such map.

#ifndef PUMICE_ALGEBRA_INDEXMAP_H
#define PUMICE_ALGEBRA_INDEXMAP_H

#include "pumice/Algebra/IndexExpr.h"

namespace pumice {

/// The condition `lo <= expr <= hi`, in a normal form: `expr` has no constant,
/// no common factor and a positive first coefficient, and the limits lie within
/// its range. So equal conditions compare equal. For example 8 * i + 3 < 64 and
/// 8 * i + 7 < 64 are both i <= 7, which lets their elements share one load.
class Bound {
public:
  Bound(const IndexExpr &expr, int64_t lo, int64_t hi);

  /// `0 <= expr < extent`.
  static Bound within(const IndexExpr &expr, int64_t extent) {
    return {expr, 0, extent - 1};
  }
  /// `expr >= 0`.
  static Bound notNegative(const IndexExpr &expr) {
    return {expr, 0, expr.getRange().hi};
  }

  const IndexExpr &getExpr() const { return expr; }
  int64_t getLo() const { return lo; }
  int64_t getHi() const { return hi; }
  VariableSet getVariables() const { return expr.getVariables(); }

  bool limitsBelow() const { return lo > expr.getRange().lo; }
  bool limitsAbove() const { return hi < expr.getRange().hi; }
  bool isNever() const { return lo > hi; }
  bool isAlways() const { return expr.isConstant() && !isNever(); }

  std::strong_ordering operator<=>(const Bound &) const = default;
  bool operator==(const Bound &) const = default;

private:
  IndexExpr expr;
  int64_t lo, hi;
};

/// A conjunction of bounds.
class Validity {
public:
  Validity() = default;
  Validity(const Bound &bound) { add(bound); }

  /// `0 <= expr < extent`, which is two bounds if the extent has sizes.
  static Validity within(const IndexExpr &expr, const IndexExpr &extent);

  void add(const Bound &bound);
  Validity operator&(const Validity &other) const;

  const Bound *begin() const { return bounds.begin(); }
  const Bound *end() const { return bounds.end(); }
  bool isAlways() const { return bounds.empty(); }
  bool isNever() const { return !bounds.empty() && bounds[0].isNever(); }

  VariableSet getVariables() const;
  Validity filter(llvm::function_ref<bool(const Bound &)> keep) const;

  /// The bounds that limit `variables`, directly or through one another, and
  /// those that limit only sizes.
  Validity restrictTo(VariableSet variables) const;

  Validity substitute(llvm::ArrayRef<IndexExpr> values) const;
  bool evaluate(llvm::ArrayRef<int64_t> values) const;

  std::strong_ordering operator<=>(const Validity &other) const;
  bool operator==(const Validity &) const = default;

private:
  /// Sorted, with one bound at most for each expression.
  llvm::SmallVector<Bound, 1> bounds;
};

/// What stands for `lengths` where only numbers can: the typical value of each
/// dynamic length, but at least 2, since an extent of 1 means no variation.
llvm::SmallVector<int64_t> getNominalShape(const Lengths &lengths);

struct IndexMap {
  /// The extents of the variables: the dimensions, then the symbols.
  llvm::SmallVector<int64_t> extents;
  unsigned numDims = 0;
  IndexExpr index;
  Validity validity;
  /// Of the dimensions, if any is dynamic. `extents` then has their nominal
  /// shape.
  Lengths dynamicLengths = {};

  /// A map with no symbols.
  static IndexMap get(const Lengths &lengths, const IndexExpr &index,
                      const Validity &validity = {});

  /// Of all variables.
  Lengths getLengths() const;
  llvm::ArrayRef<int64_t> getShape() const {
    return llvm::ArrayRef(extents).take_front(numDims);
  }
  unsigned getNumSymbols() const { return extents.size() - numDims; }
  VariableSet getDims() const { return firstVariables(numDims); }
  VariableSet getUsedVariables() const {
    return index.getVariables() | validity.getVariables();
  }

  /// Replaces variable i by `values[i]`, an expression in the variables of the
  /// same map.
  IndexMap substitute(llvm::ArrayRef<IndexExpr> values) const {
    return {extents, numDims, index.substitute(values),
            validity.substitute(values), dynamicLengths};
  }

  /// How far the index moves when `variable` goes from 0 to `step`, with all
  /// others at 0. Where the map is not linear this is typical, not exact.
  int64_t getTypicalStride(unsigned variable, int64_t step = 1) const;

  bool operator==(const IndexMap &) const = default;
};

llvm::hash_code hash_value(const IndexMap &map);

using Coordinates = llvm::SmallVector<IndexExpr>;

/// Takes each point of `shape` to coordinates in another tensor.
struct CoordinateMap {
  Lengths shape;
  Coordinates coordinates;
  Validity validity;

  bool operator==(const CoordinateMap &) const = default;
};

llvm::hash_code hash_value(const CoordinateMap &map);

/// The coordinates in `to` of the same row-major position in `from`.
Coordinates reshape(llvm::ArrayRef<IndexExpr> coordinates, const Lengths &from,
                    const Lengths &to);

VariableSet getUsedVariables(llvm::ArrayRef<IndexExpr> coordinates);

/// Whether the coordinates are too long to work with. Each reshape that mixes
/// transposed axes can double them.
bool areTooLong(llvm::ArrayRef<IndexExpr> coordinates);

} // namespace pumice

#endif // PUMICE_ALGEBRA_INDEXMAP_H
