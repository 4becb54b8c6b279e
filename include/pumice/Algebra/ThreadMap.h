// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An index map as one thread sees it.
//
// Under a layout, each coordinate is some bit fields of the thread number plus
// a constant for each register. Substituting that into the map leaves, for each
// register, a symbolic base, a constant and a validity. Registers that agree in
// all but a run of constants can share one vector access. Nothing else decides
// vector widths, so they are right for any map, padded or ragged.

#ifndef PUMICE_ALGEBRA_THREADMAP_H
#define PUMICE_ALGEBRA_THREADMAP_H

#include "pumice/Algebra/IndexMap.h"
#include "pumice/Algebra/LinearLayout.h"

#include <vector>

namespace pumice {

struct ThreadMap {
  /// The variable `(thread >> shift) % 2^width`.
  struct Field {
    unsigned variable, shift, width;
  };

  struct Address {
    /// Indices into `validities` and `bases`.
    unsigned validity, base;
    int64_t constant;

    auto operator<=>(const Address &) const = default;
  };

  /// One access of `size` consecutive elements.
  struct Vector {
    Address first;
    unsigned size;
    /// Pairs of a register and the element of the vector that it holds.
    llvm::SmallVector<std::pair<unsigned, unsigned>, 8> registers;

    /// Whether it is an aligned run of `count` registers, in their order.
    bool isWhole(unsigned count) const {
      return size == count && registers.size() == count &&
             llvm::all_of(registers, [&](std::pair<unsigned, unsigned> entry) {
               return entry.first ==
                      registers[0].first / count * count + entry.second;
             });
    }
  };

  /// The map's symbols keep their numbers, and the fields follow them.
  ThreadMap(const IndexMap &map, const LinearLayout &layout);

  /// Groups the registers, in their order, into vectors whose size is a power
  /// of two up to `maxSize`. Each starts at a multiple of its size, or of
  /// `alignment` if that is less. Registers that are never valid are left out.
  std::vector<Vector> getVectors(unsigned maxSize, unsigned alignment) const;

  /// The values of all variables in `thread`, with the symbols at 0.
  llvm::SmallVector<int64_t> getPoint(unsigned thread) const;

  VariableSet getFieldVariables() const;

  unsigned numVariables;
  llvm::SmallVector<Field> fields;
  /// The bases have no constant.
  llvm::SmallVector<IndexExpr, 1> bases;
  llvm::SmallVector<Validity, 1> validities;
  /// One for each register.
  std::vector<Address> addresses;
};

/// Groups `addresses` as ThreadMap::getVectors does. `getAlignment` tells what
/// a base is a multiple of, 0 if it is zero.
std::vector<ThreadMap::Vector>
groupIntoVectors(llvm::ArrayRef<ThreadMap::Address> addresses, unsigned maxSize,
                 unsigned alignment,
                 llvm::function_ref<int64_t(unsigned base)> getAlignment);

} // namespace pumice

#endif // PUMICE_ALGEBRA_THREADMAP_H
