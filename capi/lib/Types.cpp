// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "mlir-c/Dialect/MIGraphX.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"

using namespace mlir;
using namespace pumice::migraphx;

MlirTypeID rocmlirMIXRShapedTypeGetTypeId() {
  return wrap(MIXRShapedType::getTypeID());
}

bool rocmlirIsAMIXRShapedType(MlirType type) {
  return isa_and_present<MIXRShapedType>(unwrap(type));
}

MlirType rocmlirMIXRShapedTypeGet(intptr_t rank, const int64_t *shape,
                                  const int64_t *strides,
                                  MlirType elementType) {
  Type element = unwrap(elementType);
  if (!element || rank < 0 || (rank > 0 && (!shape || !strides)))
    return wrap(Type());
  // A type of a dialect that is not loaded would end the process.
  element.getContext()->getOrLoadDialect<MIGraphXDialect>();
  return wrap(MIXRShapedType::get(ArrayRef(shape, rank),
                                  ArrayRef(strides, rank), element));
}

MlirType rocmlirMIXRShapedTypeAsTensor(MlirType type) {
  auto shaped = dyn_cast_if_present<MIXRShapedType>(unwrap(type));
  if (!shaped)
    return wrap(Type());
  return wrap(RankedTensorType::getChecked(
      [&] { return emitError(UnknownLoc::get(shaped.getContext())); },
      shaped.getShape(), shaped.getElementType()));
}
