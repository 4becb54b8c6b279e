// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect's registration, and the syntax of attributes that hold index
// expressions.

#include "MapSyntax.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::rock;

#include "pumice/Dialect/Rock/IR/RockDialect.cpp.inc"
#include "pumice/Dialect/Rock/IR/RockEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "pumice/Dialect/Rock/IR/RockAttrs.cpp.inc"

namespace {
struct SizeAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (auto size = dyn_cast<SizeAttr>(attr))
      os << size.getName();
    else if (isa<LengthsAttr>(attr))
      os << "lengths";
    else if (isa<DynamicAttr>(attr))
      os << "dynamic";
    else
      return AliasResult::NoAlias;
    return AliasResult::FinalAlias;
  }
};
} // namespace

void RockDialect::initialize() {
  addInterfaces<SizeAliases>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "pumice/Dialect/Rock/IR/RockAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "pumice/Dialect/Rock/IR/RockOps.cpp.inc"
      >();
}

Attribute MapAttr::parse(AsmParser &parser, Type) {
  MapParser syntax(parser);
  IndexExpr index;
  Validity validity;
  if (syntax.parseStart() || syntax.parseDims() || syntax.parseSymbols() ||
      (succeeded(parser.parseOptionalArrow()) && syntax.parseExpr(index)) ||
      syntax.parseValidity(validity))
    return {};
  IndexMap map = IndexMap::get(syntax.dims, index, validity);
  map.extents.append(syntax.symbols);
  return get(parser.getContext(), map);
}

void MapAttr::print(AsmPrinter &printer) const {
  const IndexMap &map = getValue();
  Lengths dims = map.getLengths();
  dims.truncate(map.numDims);
  MapPrinter syntax(printer, getContext(), dims, map.index, map.validity);
  syntax.printLengths();
  if (map.getNumSymbols()) {
    syntax.os << '[';
    interleaveComma(drop_begin(map.extents, map.numDims), syntax.os);
    syntax.os << ']';
  }
  if (map.index != 0) {
    syntax.os << " -> ";
    syntax.printExpr(map.index);
  }
  syntax.printEnd();
}

Attribute ViewAttr::parse(AsmParser &parser, Type) {
  MapParser syntax(parser);
  Coordinates coordinates;
  Validity validity;
  if (syntax.parseStart() || syntax.parseDims() || parser.parseArrow() ||
      parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Paren,
          [&] { return syntax.parseExpr(coordinates.emplace_back()); }) ||
      syntax.parseValidity(validity))
    return {};
  return get(parser.getContext(), {syntax.dims, coordinates, validity});
}

void ViewAttr::print(AsmPrinter &printer) const {
  const CoordinateMap &map = getValue();
  MapPrinter syntax(printer, getContext(), map.shape, map.coordinates,
                    map.validity);
  syntax.printLengths();
  syntax.os << " -> (";
  interleaveComma(map.coordinates, syntax.os,
                  [&](const IndexExpr &expr) { syntax.printExpr(expr); });
  syntax.os << ')';
  syntax.printEnd();
}

Attribute LengthsAttr::parse(AsmParser &parser, Type) {
  MapParser syntax(parser);
  Lengths lengths;
  if (syntax.parseStart() || syntax.parseLengths(lengths, /*least=*/0) ||
      parser.parseGreater())
    return {};
  return get(parser.getContext(), lengths);
}

void LengthsAttr::print(AsmPrinter &printer) const {
  MapPrinter syntax(printer, getContext(), getValue());
  syntax.printLengths();
  syntax.printEnd();
}

Attribute FormulaAttr::parse(AsmParser &parser, Type) {
  MapParser syntax(parser);
  IndexExpr value;
  if (syntax.parseStart() || syntax.parseExpr(value) || parser.parseGreater())
    return {};
  return get(parser.getContext(), value);
}

void FormulaAttr::print(AsmPrinter &printer) const {
  MapPrinter syntax(printer, getContext(), {}, getValue());
  syntax.printExpr(getValue());
  syntax.printEnd();
}
