// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect's registration, and the verifier of its attributes.

#include "pumice/Dialect/Thread/IR/Thread.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::thread;

#include "pumice/Dialect/Thread/IR/ThreadDialect.cpp.inc"
#include "pumice/Dialect/Thread/IR/ThreadEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "pumice/Dialect/Thread/IR/ThreadAttrs.cpp.inc"

void ThreadDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "pumice/Dialect/Thread/IR/ThreadAttrs.cpp.inc"
      >();
}

static bool holdsNumbers(Type type) {
  if (auto tuple = dyn_cast<LLVM::LLVMStructType>(type))
    return !tuple.isIdentified() && all_of(tuple.getBody(), holdsNumbers);
  return (isa<VectorType>(type) ? getElementTypeOrSelf(type) : type)
      .isIntOrFloat();
}

LogicalResult ThreadDialect::verifyOperationAttribute(Operation *op,
                                                      NamedAttribute attr) {
  if (attr.getName() == kSpareRegistersAttr) {
    auto count = dyn_cast<IntegerAttr>(attr.getValue());
    if (!isa<LLVM::LLVMFuncOp>(op) || !count ||
        !count.getType().isSignlessInteger(64))
      return op->emitError()
             << kSpareRegistersAttr << " must be an i64 on an llvm.func";
    return success();
  }
  if (attr.getName() != kWorkAttr)
    return op->emitError() << "unknown attribute " << attr.getName()
                           << "; expected " << kWorkAttr << " or "
                           << kSpareRegistersAttr;
  auto work = dyn_cast<WorkAttr>(attr.getValue());
  if (!work)
    return op->emitError() << kWorkAttr << " must be a #thread.work, not "
                           << attr.getValue();
  if (work.getUnit() == Unit::GlobalRead &&
      (op->getNumResults() != 1 || !holdsNumbers(op->getResult(0).getType())))
    return op->emitOpError(
        "needs one result, of integers or floats, to be a global_read");
  return success();
}
