// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Effects.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/Intrinsics.h"

using namespace pumice;
using namespace pumice::thread;

bool Effects::mayHaveEffect(StringRef intrinsic) {
  // LLVM has these access memory only to keep them in their block.
  if (intrinsic.starts_with("llvm.nvvm.shfl.") ||
      intrinsic.starts_with("llvm.nvvm.vote."))
    return false;
  llvm::Intrinsic::ID id = intrinsic.starts_with("llvm.")
                               ? llvm::Intrinsic::lookupIntrinsicID(intrinsic)
                               : llvm::Intrinsic::not_intrinsic;
  return !id || !llvm::Intrinsic::getFnAttributes(context, id)
                     .getMemoryEffects()
                     .doesNotAccessMemory();
}

bool Effects::mayHaveEffect(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op)) {
    auto [entry, isNew] = ofIntrinsic.try_emplace(call.getIntrinAttr());
    if (isNew)
      entry->second = mayHaveEffect(call.getIntrin());
    return entry->second;
  }
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    return !call.getCallee().value_or("").starts_with("__ocml_") ||
           any_of(op->getOperandTypes(), llvm::IsaPred<LLVM::LLVMPointerType>);
  return !isa<scf::ForOp, scf::IfOp>(op) &&
         (op->getNumRegions() || !isMemoryEffectFree(op));
}
