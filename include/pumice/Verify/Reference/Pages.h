// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The memory behind `migraphx.deref`. An argument whose values become addresses
// is a page table, and its pages lie in a pool that is no argument.

#ifndef PUMICE_VERIFY_REFERENCE_PAGES_H
#define PUMICE_VERIFY_REFERENCE_PAGES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "pumice/Support/Npy.h"
#include "pumice/Verify/Reference/Interval.h"

namespace pumice::reference {

/// An address below this lies in a page whose entry is 0, and reads as zero.
inline constexpr int64_t kMaxPageBytes = int64_t(1) << 28;

/// The pages of one table.
struct Pool {
  /// The number of the argument that is the table.
  unsigned table = 0;
  uint64_t address = 0;
  mlir::Type elementType;
  /// Of one axis.
  NpyArray values;

  /// The element that starts at `place`.
  std::optional<size_t> find(const Interval &place) const;
};

/// Makes a pool of seeded values for each page table among the seeded
/// `arguments`, and puts the addresses of its shuffled pages in the table. A
/// page that lies wholly past a kv-cache's length gets an address outside the
/// pool. `getAddress` says where each pool will be, by its number.
llvm::Expected<std::vector<Pool>>
makePools(mlir::func::FuncOp function,
          llvm::MutableArrayRef<NpyArray> arguments, uint64_t seed,
          llvm::function_ref<uint64_t(size_t)> getAddress);

} // namespace pumice::reference

#endif // PUMICE_VERIFY_REFERENCE_PAGES_H
