// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "pumice/Support/Bytecode.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace pumice::migraphx;
using pumice::VersionedBytecode;

// MIGraphX's tests expect the full name on the types of optional operands.
static void printFullType(OpAsmPrinter &printer, Operation *, Type type) {
  printer << type;
}

static ParseResult parseFullType(OpAsmParser &parser, Type &type) {
  MIXRShapedType shaped;
  if (parser.parseCustomTypeWithFallback(shaped))
    return failure();
  type = shaped;
  return success();
}

static void printTypes(OpAsmPrinter &printer, Operation *, TypeRange types) {
  llvm::interleaveComma(types, printer, [&](Type type) {
    printer.printStrippedAttrOrType(cast<MIXRShapedType>(type));
  });
}

static ParseResult parseTypes(OpAsmParser &parser,
                              SmallVectorImpl<Type> &types) {
  return parser.parseCommaSeparatedList(
      [&] { return parseFullType(parser, types.emplace_back()); });
}

#include "pumice/Dialect/MIGraphX/IR/MIGraphXDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "pumice/Dialect/MIGraphX/IR/MIGraphXTypes.cpp.inc"

#define GET_OP_CLASSES
#include "pumice/Dialect/MIGraphX/IR/MIGraphXOps.cpp.inc"

LogicalResult UnpackOp::readProperties(DialectBytecodeReader &reader,
                                       OperationState &state) {
  auto &own = state.getOrAddProperties<Properties>();
  return success(succeeded(reader.readAttribute(own.axis)) &&
                 (VersionedBytecode::isVersion1<MIGraphXDialect>(reader) ||
                  succeeded(reader.readOptionalAttribute(own.isUnsigned))));
}

void UnpackOp::writeProperties(DialectBytecodeWriter &writer) {
  writer.writeAttribute(getAxisAttr());
  writer.writeOptionalAttribute(getIsUnsignedAttr());
}

void MIGraphXDialect::initialize() {
  addTypes<MIXRShapedType>();
  addOperations<
#define GET_OP_LIST
#include "pumice/Dialect/MIGraphX/IR/MIGraphXOps.cpp.inc"
      >();
  addInterfaces<VersionedBytecode>();
  allowUnknownOperations();
}
