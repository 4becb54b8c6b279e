// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect's registration, and the syntax of index maps.

#include "pumice/Dialect/Rock/IR/Rock.h"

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

void RockDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "pumice/Dialect/Rock/IR/RockAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "pumice/Dialect/Rock/IR/RockOps.cpp.inc"
      >();
}

static double getMagnitude(const IndexExpr &expr) {
  IndexRange range = expr.getRange();
  return static_cast<double>(std::max(-range.lo, range.hi));
}

/// Fails on a product of variables, a divisor that is not a positive constant,
/// and values so large that arithmetic on them could overflow.
static FailureOr<IndexExpr> convert(AffineExpr expr,
                                    ArrayRef<int64_t> extents) {
  constexpr double kLimit = 256.0 * kMaxIndex;
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    if (std::abs(static_cast<double>(constant.getValue())) > kLimit)
      return failure();
    return IndexExpr(constant.getValue());
  }
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return IndexExpr::variable(dim.getPosition(), extents[dim.getPosition()]);

  auto binary = cast<AffineBinaryOpExpr>(expr);
  FailureOr<IndexExpr> lhs = convert(binary.getLHS(), extents);
  FailureOr<IndexExpr> rhs = convert(binary.getRHS(), extents);
  if (failed(lhs) || failed(rhs))
    return failure();
  if (expr.getKind() == AffineExprKind::Add) {
    if (getMagnitude(*lhs) + getMagnitude(*rhs) > kLimit)
      return failure();
    return *lhs + *rhs;
  }
  if (!rhs->isConstant())
    return failure();
  int64_t constant = rhs->getConstant();
  if (expr.getKind() == AffineExprKind::Mul) {
    if (getMagnitude(*lhs) * getMagnitude(*rhs) > kLimit)
      return failure();
    return *lhs * constant;
  }
  if (constant <= 0)
    return failure();
  if (expr.getKind() == AffineExprKind::Mod)
    return lhs->mod(constant);
  if (expr.getKind() == AffineExprKind::CeilDiv)
    return (*lhs + (constant - 1)).floorDiv(constant);
  return lhs->floorDiv(constant);
}

static ParseResult parseExpr(AsmParser &parser, const IndexMap &map,
                             IndexExpr &result) {
  SmallVector<std::string> names;
  for (unsigned id = 0; id < map.extents.size(); ++id)
    names.push_back(id < map.numDims ? "d" + std::to_string(id)
                                     : "s" + std::to_string(id - map.numDims));
  SmallVector<std::pair<StringRef, AffineExpr>> variables;
  for (auto [id, name] : enumerate(names))
    variables.emplace_back(name, getAffineDimExpr(id, parser.getContext()));

  SMLoc loc = parser.getCurrentLocation();
  AffineExpr expr;
  if (parser.parseAffineExpr(variables, expr))
    return failure();
  FailureOr<IndexExpr> converted = convert(expr, map.extents);
  if (failed(converted))
    return parser.emitError(loc, "expected an index below 2^52 whose divisors "
                                 "are positive constants");
  result = *converted;
  return success();
}

static ParseResult parseNumber(AsmParser &parser, int64_t &value,
                               int64_t least) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseInteger(value))
    return failure();
  if (value < least || value > kMaxIndex * 256)
    return parser.emitError(loc, "expected a number from ")
           << least << " to 2^52";
  return success();
}

static ParseResult parseExtents(AsmParser &parser, IndexMap &map,
                                AsmParser::Delimiter delimiter) {
  return parser.parseCommaSeparatedList(delimiter, [&]() -> ParseResult {
    if (map.extents.size() == kMaxMapVariables)
      return parser.emitError(parser.getCurrentLocation(), "a map has at most ")
             << kMaxMapVariables << " dimensions and symbols";
    return parseNumber(parser, map.extents.emplace_back(), 1);
  });
}

/// Parses up to and including the closing bracket.
static ParseResult parseValidity(AsmParser &parser, IndexMap &map) {
  auto parseBound = [&]() -> ParseResult {
    IndexExpr expr;
    int64_t lo = 0, hi = 0;
    if (parseExpr(parser, map, expr) || parser.parseKeyword("in") ||
        parser.parseLSquare() || parseNumber(parser, lo, -kMaxIndex * 256) ||
        parser.parseComma() || parseNumber(parser, hi, -kMaxIndex * 256) ||
        parser.parseRSquare())
      return failure();
    map.validity.add({expr, lo, hi});
    return success();
  };
  return failure((succeeded(parser.parseOptionalKeyword("where")) &&
                  parser.parseCommaSeparatedList(parseBound)) ||
                 parser.parseGreater());
}

static void printValidity(raw_ostream &os, const Validity &validity,
                          unsigned numDims) {
  if (!validity.isAlways())
    os << " where ";
  interleaveComma(validity, os, [&](const Bound &bound) {
    bound.getExpr().print(os, numDims);
    os << " in [" << bound.getLo() << ", " << bound.getHi() << ']';
  });
  os << '>';
}

Attribute MapAttr::parse(AsmParser &parser, Type) {
  IndexMap map;
  if (parser.parseLess() ||
      parseExtents(parser, map, AsmParser::Delimiter::Paren))
    return {};
  map.numDims = map.extents.size();
  if (parseExtents(parser, map, AsmParser::Delimiter::OptionalSquare) ||
      (succeeded(parser.parseOptionalArrow()) &&
       parseExpr(parser, map, map.index)) ||
      parseValidity(parser, map))
    return {};
  return get(parser.getContext(), map);
}

void MapAttr::print(AsmPrinter &printer) const {
  const IndexMap &map = getValue();
  raw_ostream &os = printer.getStream();
  os << "<(";
  interleaveComma(map.getShape(), os);
  os << ')';
  if (map.getNumSymbols()) {
    os << '[';
    interleaveComma(drop_begin(map.extents, map.numDims), os);
    os << ']';
  }
  if (map.index != 0)
    map.index.print(os << " -> ", map.numDims);
  printValidity(os, map.validity, map.numDims);
}

Attribute ViewAttr::parse(AsmParser &parser, Type) {
  IndexMap map;
  Coordinates coordinates;
  if (parser.parseLess() ||
      parseExtents(parser, map, AsmParser::Delimiter::Paren))
    return {};
  map.numDims = map.extents.size();
  if (parser.parseArrow() ||
      parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Paren,
          [&] { return parseExpr(parser, map, coordinates.emplace_back()); }) ||
      parseValidity(parser, map))
    return {};
  return get(parser.getContext(), {map.extents, coordinates, map.validity});
}

void ViewAttr::print(AsmPrinter &printer) const {
  const CoordinateMap &map = getValue();
  raw_ostream &os = printer.getStream();
  os << "<(";
  interleaveComma(map.shape, os);
  os << ") -> (";
  interleaveComma(map.coordinates, os,
                  [&](const IndexExpr &expr) { expr.print(os); });
  printValidity(os << ')', map.validity, map.shape.size());
}
