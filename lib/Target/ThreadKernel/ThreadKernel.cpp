// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Target/ThreadKernel.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Target/WaveSize/WaveSize.h"
#include "llvm/ADT/StringExtras.h"

using namespace pumice;

/// Whether LLVM, the linker or the device library may define `name` themselves.
static bool isReserved(StringRef name) {
  static constexpr StringLiteral kPrefixes[] = {".",
                                                "llvm.",
                                                "amdgpu.",
                                                "__oc",
                                                "__hip",
                                                "_DYNAMIC",
                                                "_GLOBAL_OFFSET_TABLE_"};
  return any_of(kPrefixes,
                [&](StringRef prefix) { return name.starts_with(prefix); });
}

static bool hasKernelArguments(LLVM::LLVMFuncOp function) {
  rock::DynamicAttr dynamic = rock::getDynamic(function);
  size_t first = dynamic ? dynamic.getBuffers().size() : 0;
  size_t end = dynamic ? first + dynamic.getSizes().size() : 0;
  return end <= function.getNumArguments() &&
         all_of(enumerate(function.getArgumentTypes()), [&](auto argument) {
           return first <= argument.index() && argument.index() < end
                      ? argument.value().isInteger(64)
                      : isa<LLVM::LLVMPointerType>(argument.value());
         });
}

static FailureOr<LLVM::LLVMFuncOp> findFunction(ModuleOp module) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (!function->getAttrOfType<IntegerAttr>(tile::kWavesAttr) ||
        !function->getAttrOfType<IntegerAttr>(tile::kGridAttr))
      continue;
    StringRef name = function.getName();
    if (name.empty() || isReserved(name) || !all_of(name, llvm::isPrint))
      return emitError(function.getLoc(),
                       "a kernel's name must be printable ASCII, and not one "
                       "that the toolchain reserves; rename the function");
    if (function.isExternal() || !function.getResultTypes().empty() ||
        !hasKernelArguments(function))
      return emitError(
          function.getLoc(),
          "a kernel is a function with a body, "
          "which takes pointers and returns nothing; the buffers and sizes of "
          "a rock.dynamic come first, the latter as i64");
    return function;
  }
  return emitError(module.getLoc(),
                   "expected a kernel with a grid; run tile-to-thread first");
}

bool pumice::isWorkspace(LLVM::GlobalOp global) {
  constexpr unsigned kLdsSpace = 3;
  return !global.getConstant() && global.getAddrSpace() != kLdsSpace;
}

static int64_t getWorkspaceBytes(ModuleOp module) {
  DataLayout layout;
  uint64_t bytes = 0;
  for (auto global : module.getOps<LLVM::GlobalOp>())
    if (isWorkspace(global))
      bytes = llvm::SaturatingAdd(
          bytes, layout.getTypeSize(global.getType()).getKnownMinValue());
  return static_cast<int64_t>(std::min<uint64_t>(bytes, INT64_MAX));
}

FailureOr<ThreadKernel> ThreadKernel::find(ModuleOp module) {
  FailureOr<LLVM::LLVMFuncOp> found = findFunction(module);
  if (failed(found))
    return failure();
  LLVM::LLVMFuncOp function = *found;
  FailureOr<Arch> arch = rock::getArch(function);
  if (failed(arch))
    return failure();
  LLVM::CConv convention = arch->target->family.isa == Isa::Ptx
                               ? LLVM::CConv::PTX_Kernel
                               : LLVM::CConv::AMDGPU_KERNEL;
  if (function.getCConv() != convention)
    return emitError(function.getLoc(), "a kernel for ")
           << arch->target->chip << " is an "
           << LLVM::cconv::stringifyCConv(convention) << " function";
  int64_t workspaceBytes = getWorkspaceBytes(module);
  if (workspaceBytes > rock::kMaxWorkspaceBytes)
    return emitUnsupported(function.getLoc())
           << "the kernel's writable globals take " << workspaceBytes
           << " bytes, and the limit is " << rock::kMaxWorkspaceBytes
           << "; pass that memory as an argument";
  auto getNumber = [&](StringRef name) {
    auto attr = function->getAttrOfType<IntegerAttr>(name);
    return attr ? attr.getValue().getSExtValue() : 0;
  };
  auto tensorMaps = function->getAttrOfType<ArrayAttr>(tile::kTensorMapsAttr);
  if (tensorMaps && (tensorMaps.size() > function.getNumArguments() ||
                     !all_of(tensorMaps, llvm::IsaPred<tile::TensorMapAttr>)))
    return emitError(function.getLoc())
           << tile::kTensorMapsAttr << " must have a #tile.tensor_map for "
           << "each argument that follows the pointers";
  SmallVector<int64_t> prefill;
  for (unsigned index = 0; index < function.getNumArguments(); ++index)
    if (function.getArgAttr(index, rock::kZeroPrefillAttr))
      prefill.push_back(index);
  return ThreadKernel{.function = function,
                      .arch = *arch,
                      .archName = rock::getArchName(function),
                      .perfConfig = rock::getConfigText(function),
                      .grid = getNumber(tile::kGridAttr),
                      .block = (getNumber(tile::kWavesAttr) +
                                getNumber(tile::kProducerWavesAttr)) *
                               arch->target->family.waveSize,
                      .ldsBytes = getNumber(tile::kLdsBytesAttr),
                      .workspaceBytes = workspaceBytes,
                      .zeroPrefill = std::move(prefill),
                      .anyWaveSize = allowsAnyWaveSize(function),
                      .tensorMaps = tensorMaps,
                      .dynamic = rock::getDynamic(function)};
}

void ThreadKernel::replaceByBinary(StringRef object) {
  OpBuilder builder(function.getContext());
  auto binary = tile::BinaryOp::create(
      builder, function.getLoc(), getName(), object, archName, perfConfig, grid,
      block, arch.target->family.waveSize, ldsBytes, zeroPrefill,
      workspaceBytes, tensorMaps, dynamic);
  if (anyWaveSize)
    binary->setDiscardableAttr(kAnyWaveSizeAttr, builder.getUnitAttr());
  Block *body = function->getBlock();
  body->clear();
  body->push_back(binary);
}
