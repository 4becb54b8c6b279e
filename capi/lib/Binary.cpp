// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a client reads off a compiled module in order to launch it.

#include "mlir-c/Dialect/MIGraphX.h"
#include "mlir-c/Dialect/Rock.h"
#include "pumice-c/Workspace.h"

#include "mlir/CAPI/IR.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

using namespace pumice;

/// Null unless the module holds an `Op`.
template <typename Op>
static Op findOp(MlirModule module) {
  if (!module.ptr)
    return {};
  auto ops = unwrap(module).getOps<Op>();
  return ops.empty() ? Op() : *ops.begin();
}

static ArrayRef<int64_t> getPrefill(MlirModule module) {
  auto binary = findOp<tile::BinaryOp>(module);
  return binary ? binary.getZeroPrefill() : ArrayRef<int64_t>();
}

bool mlirGetBinary(MlirModule module, size_t *size, char *bin) {
  auto binary = findOp<tile::BinaryOp>(module);
  if (!binary || (!size && !bin))
    return false;
  if (bin)
    llvm::copy(binary.getObject(), bin);
  else
    *size = binary.getObject().size();
  return true;
}

void mlirGetKernelAttrsV4(MlirModule module, uint32_t *attrs) {
  if (!attrs)
    return;
  auto binary = findOp<tile::BinaryOp>(module);
  attrs[0] = binary ? binary.getBlock() : 0;
  // A client that passes no sizes must not be able to launch.
  attrs[1] = binary && !binary.getDynamic() ? binary.getGrid() : 0;
}

void mlirGetKernelAttrs(MlirModule module, uint32_t *attrs) {
  mlirGetKernelAttrsV4(module, attrs);
  if (attrs)
    attrs[2] = attrs[0] ? 1 : 0;
}

void mlirGetKernelInfo(MlirModule module, int *size, void *data) {
  SmallVector<int> words = {0};
  StringRef name;
  if (auto function = findOp<func::FuncOp>(module)) {
    name = function.getName();
    words[0] = static_cast<int>(function.getNumArguments());
    for (Type type : function.getArgumentTypes()) {
      ArrayRef<int64_t> shape;
      if (auto strided = dyn_cast<migraphx::MIXRShapedType>(type))
        shape = strided.getShape();
      else if (auto buffer = dyn_cast<MemRefType>(type))
        shape = buffer.getShape();
      words.push_back(static_cast<int>(shape.size()));
      words.append(shape.begin(), shape.end());
    }
  }
  if (data) {
    std::memcpy(data, words.data(), words.size_in_bytes());
    llvm::copy(name, static_cast<char *>(data) + words.size_in_bytes());
  } else if (size) {
    *size = static_cast<int>(words.size_in_bytes() + name.size());
  }
}

size_t mlirGetNumPrefillArgs(MlirModule module) {
  return getPrefill(module).size();
}

void mlirGetPrefillArgsInfo(MlirModule module, size_t *indices,
                            MlirAttribute *values, size_t length) {
  for (auto [i, index] : enumerate(getPrefill(module).take_front(length))) {
    if (indices)
      indices[i] = index;
    // MIGraphX reads a float, even for a buffer of integers.
    if (values)
      values[i] = wrap(Builder(unwrap(module)).getF32FloatAttr(0));
  }
}

size_t pumiceModuleGetWorkspaceBytes(MlirModule module) {
  auto binary = findOp<tile::BinaryOp>(module);
  return binary ? binary.getWorkspaceBytes() : 0;
}

size_t mlirGetNumAuxBuffers(MlirModule) { return 0; }

void mlirGetAuxBuffersInfo(MlirModule, size_t *, MlirAttribute *, size_t) {}
