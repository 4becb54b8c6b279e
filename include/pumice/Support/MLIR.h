// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes MLIR's names, and LLVM's containers and range algorithms, visible in
// namespace pumice. All of namespace llvm would clash with MLIR's Type and
// Value.

#ifndef PUMICE_SUPPORT_MLIR_H
#define PUMICE_SUPPORT_MLIR_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace pumice {
using namespace mlir;

using llvm::all_of;
using llvm::any_of;
using llvm::count_if;
using llvm::drop_begin;
using llvm::enumerate;
using llvm::find;
using llvm::find_if;
using llvm::for_each;
using llvm::is_contained;
using llvm::make_early_inc_range;
using llvm::make_filter_range;
using llvm::map_to_vector;
using llvm::none_of;
using llvm::reverse;
using llvm::to_vector;
using llvm::zip;
} // namespace pumice

#endif // PUMICE_SUPPORT_MLIR_H
