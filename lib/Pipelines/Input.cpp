// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Input.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Support/Error.h"

using namespace pumice;

std::optional<Stage> pumice::getStage(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function->hasAttr(tile::kWavesAttr))
      return Stage::Tile;
    if (!function.getOps<rock::StoreOp>().empty())
      return Stage::Rock;
    return std::nullopt;
  }
  if (module.getOps<LLVM::LLVMFuncOp>().empty())
    return std::nullopt;
  return Stage::Thread;
}

llvm::Error pumice::checkInput(ModuleOp module, const CompileOptions &options) {
  auto keeps = [&](StringRef name, StringRef value) {
    return value.empty() ||
           any_of(module.getOps<LLVM::LLVMFuncOp>(), [&](auto function) {
             return rock::getKernelAttr(function, name) ==
                    StringAttr::get(module.getContext(), value);
           });
  };
  if (getStage(module) != Stage::Thread ||
      (keeps(rock::kArchAttr, options.arch) &&
       keeps(rock::kPerfConfigAttr, options.perfConfig)))
    return llvm::Error::success();
  emitError(module.getLoc(), "thread code cannot take another target or "
                             "config; compile the original module instead");
  return invalid("");
}
