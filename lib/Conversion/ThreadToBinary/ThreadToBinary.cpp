// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Conversion/ThreadToBinary.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "pumice/Conversion/Passes.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace pumice {
#define GEN_PASS_DEF_THREADTOBINARY
#include "pumice/Conversion/Passes.h.inc"
} // namespace pumice

using namespace pumice;

static FailureOr<LLVM::LLVMFuncOp> findKernel(ModuleOp module) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (!function->getAttrOfType<IntegerAttr>(tile::kWavesAttr) ||
        !function->getAttrOfType<IntegerAttr>(tile::kGridAttr))
      continue;
    StringRef name = function.getName();
    if (name.empty() || name.starts_with("llvm.") || name.starts_with(".") ||
        !all_of(name, llvm::isPrint))
      return emitError(function.getLoc(),
                       "a kernel's name must be printable ASCII, and "
                       "start with neither '.' nor 'llvm.'");
    return function;
  }
  return emitError(module.getLoc(),
                   "expected a kernel with a grid; run tile-to-thread first");
}

FailureOr<std::string> pumice::translateKernel(ModuleOp module, CodeForm form) {
  FailureOr<LLVM::LLVMFuncOp> kernel = findKernel(module);
  if (failed(kernel))
    return failure();
  FailureOr<Arch> arch = rock::getArch(*kernel);
  if (failed(arch))
    return failure();
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  // They are for the launch, and the translation would warn about them.
  Attribute argumentAttrs = kernel->removeArgAttrsAttr();
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context, "pumice");
  if (argumentAttrs)
    kernel->setArgAttrsAttr(cast<ArrayAttr>(argumentAttrs));
  if (!translated)
    return failure();
  llvm::Expected<std::string> code = generateCode(*translated, *arch, form);
  if (!code)
    return emitFailure(kernel->getLoc(), code.takeError());
  return std::move(*code);
}

namespace {
struct ThreadToBinaryPass
    : pumice::impl::ThreadToBinaryBase<ThreadToBinaryPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<std::string> object =
        translateKernel(module, CodeForm::CodeObject);
    if (failed(object))
      return signalPassFailure();

    LLVM::LLVMFuncOp kernel = *findKernel(module);
    auto getNumber = [&](StringRef name) {
      auto attr = kernel->getAttrOfType<IntegerAttr>(name);
      return attr ? attr.getValue().getSExtValue() : 0;
    };
    auto getText = [&](StringRef name) {
      auto attr =
          dyn_cast_or_null<StringAttr>(rock::getKernelAttr(kernel, name));
      return attr ? attr.getValue() : "";
    };
    SmallVector<int64_t> prefill;
    for (unsigned index = 0; index < kernel.getNumArguments(); ++index)
      if (kernel.getArgAttr(index, rock::kZeroPrefillAttr))
        prefill.push_back(index);
    unsigned waveSize = rock::getArch(kernel)->target->family.waveSize;

    OpBuilder builder(&getContext());
    auto binary = tile::BinaryOp::create(
        builder, kernel.getLoc(), kernel.getName(), *object,
        getText(rock::kArchAttr), getText(rock::kPerfConfigAttr),
        getNumber(tile::kGridAttr), getNumber(tile::kWavesAttr) * waveSize,
        waveSize, getNumber(tile::kLdsBytesAttr), prefill);
    module.getBody()->clear();
    module.push_back(binary);
  }
};
} // namespace
