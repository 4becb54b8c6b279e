// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Input.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Support/Error.h"
#include "pumice/Target/Products.h"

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

/// A later stage would take an attribute of another kind for a missing one.
template <typename Kind>
static LogicalResult checkKind(Operation *op, StringRef name, StringRef kind) {
  for (StringRef spelling : {name, name.split('.').second})
    if (Attribute attr = op->getAttr(spelling); attr && !isa<Kind>(attr))
      return emitError(op->getLoc(), spelling)
             << " must be " << kind << ", not " << attr;
  return success();
}

static LogicalResult checkAttributes(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) {
    return WalkResult(success(
        succeeded(checkKind<StringAttr>(op, rock::kArchAttr, "a string")) &&
        succeeded(
            checkKind<StringAttr>(op, rock::kPerfConfigAttr, "a string")) &&
        succeeded(checkKind<IntegerAttr>(op, rock::kNumCUsAttr, "a count")) &&
        succeeded(
            checkKind<IntegerAttr>(op, rock::kNumChipletsAttr, "a count"))));
  });
  return failure(result.wasInterrupted());
}

static LogicalResult checkThreadCode(ModuleOp module,
                                     const CompileOptions &options) {
  auto keeps = [&](StringRef name, StringRef value) {
    return value.empty() ||
           any_of(module.getOps<LLVM::LLVMFuncOp>(), [&](auto function) {
             return rock::getKernelAttr(function, name) ==
                    StringAttr::get(module.getContext(), value);
           });
  };
  if (!keeps(rock::kArchAttr, resolveProduct(options.arch)) ||
      !keeps(rock::kPerfConfigAttr, options.perfConfig))
    return emitError(module.getLoc(),
                     "thread code cannot take another target or config; "
                     "compile the original module instead");
  size_t kernels =
      count_if(module.getOps<LLVM::LLVMFuncOp>(), [](auto function) {
        return function->hasAttr(tile::kGridAttr);
      });
  if (kernels > 1)
    return emitError(module.getLoc(), "expected one kernel, but found ")
           << kernels << "; put each in a module of its own";
  return success();
}

llvm::Error pumice::checkInput(ModuleOp module, const CompileOptions &options) {
  if (failed(checkAttributes(module)) ||
      (getStage(module) == Stage::Thread
           ? failed(checkThreadCode(module, options))
           : failed(rock::getOnlyFunction(module))))
    return invalid("");
  return llvm::Error::success();
}
