// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MapSyntax.h"

#include "mlir/IR/DialectImplementation.h"

using namespace pumice;
using namespace pumice::rock;

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

/// How large the numbers in `expr` are. The greatest sizes need not occur
/// together, so beside any an atom counts only through its coefficient.
static double getMagnitude(const IndexExpr &expr, bool hasSizes) {
  int64_t magnitude = std::abs(expr.getConstant());
  for (const IndexExpr::Term &term : expr.getTerms())
    magnitude = std::max(magnitude, std::abs(term.coefficient));
  if (IndexRange range = expr.getRange(); !hasSizes)
    magnitude = std::max({magnitude, -range.lo, range.hi});
  return static_cast<double>(magnitude);
}

/// Fails on a product of variables, a divisor that is no positive length, and
/// values so large that arithmetic on them could overflow.
FailureOr<IndexExpr> MapParser::convert(AffineExpr expr) const {
  constexpr double kLimit = 256.0 * kMaxIndex;
  auto isTooLarge = [](double magnitude) { return magnitude > kLimit; };
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    if (isTooLarge(std::abs(static_cast<double>(constant.getValue()))))
      return failure();
    return IndexExpr(constant.getValue());
  }
  if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
    unsigned id = dim.getPosition();
    return IndexExpr::variable(
        id, id < dims.size() ? dims[id] : symbols[id - dims.size()]);
  }
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return IndexExpr(Length(sizes[symbol.getPosition()].second));

  bool hasSizes = !sizes.empty();
  auto binary = cast<AffineBinaryOpExpr>(expr);
  FailureOr<IndexExpr> lhs = convert(binary.getLHS());
  FailureOr<IndexExpr> rhs = convert(binary.getRHS());
  if (failed(lhs) || failed(rhs))
    return failure();
  if (expr.getKind() == AffineExprKind::Add) {
    if (isTooLarge(getMagnitude(*lhs, hasSizes) + getMagnitude(*rhs, hasSizes)))
      return failure();
    return *lhs + *rhs;
  }
  bool multiplies = expr.getKind() == AffineExprKind::Mul;
  if (multiplies && !rhs->getAsLength())
    std::swap(lhs, rhs);
  std::optional<Length> length = rhs->getAsLength();
  if (!length)
    return failure();
  if (multiplies) {
    if (isTooLarge(getMagnitude(*lhs, hasSizes) * getMagnitude(*rhs, hasSizes)))
      return failure();
    return *lhs * *length;
  }
  if (length->getFactor() <= 0)
    return failure();
  if (expr.getKind() == AffineExprKind::Mod)
    return lhs->mod(*length);
  if (expr.getKind() == AffineExprKind::CeilDiv)
    return (*lhs + *rhs - 1).floorDiv(*length);
  return lhs->floorDiv(*length);
}

ParseResult MapParser::parseExpr(IndexExpr &result) {
  SmallVector<std::string> names;
  for (unsigned id = 0; id < dims.size(); ++id)
    names.push_back("d" + std::to_string(id));
  for (unsigned id = 0; id < symbols.size(); ++id)
    names.push_back("s" + std::to_string(id));
  SmallVector<std::pair<StringRef, AffineExpr>> variables;
  for (auto [id, name] : enumerate(names))
    variables.emplace_back(name, getAffineDimExpr(id, parser.getContext()));
  for (auto [id, size] : enumerate(sizes))
    variables.emplace_back(size.first,
                           getAffineSymbolExpr(id, parser.getContext()));

  SMLoc loc = parser.getCurrentLocation();
  AffineExpr expr;
  if (parser.parseAffineExpr(variables, expr))
    return failure();
  FailureOr<IndexExpr> converted = convert(expr);
  if (failed(converted))
    return parser.emitError(loc, "expected an index below 2^52 whose divisors "
                                 "are positive constants")
           << (sizes.empty() ? "" : ", or products of those and sizes");
  result = *converted;
  return success();
}

ParseResult MapParser::parseNumber(int64_t &value, int64_t least) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseInteger(value))
    return failure();
  if (value < least || value > kMaxIndex * 256)
    return parser.emitError(loc, "expected a number from ")
           << least << " to 2^52";
  return success();
}

ParseResult MapParser::parseRange(IndexRange &range) {
  return failure(
      parser.parseLSquare() || parseNumber(range.lo, -kMaxIndex * 256) ||
      parser.parseComma() || parseNumber(range.hi, -kMaxIndex * 256) ||
      parser.parseRSquare());
}

ParseResult MapParser::parseSize() {
  SMLoc loc = parser.getCurrentLocation();
  StringRef name;
  SizeRef size;
  if (failed(parser.parseOptionalKeyword(&name))) {
    SizeAttr given;
    if (parser.parseAttribute(given))
      return failure();
    name = given.getName();
    size = given.getValue();
  } else {
    IndexExpr definition;
    std::optional<IndexRange> clamp;
    if (parser.parseEqual() || parseExpr(definition) ||
        (succeeded(parser.parseOptionalKeyword("in")) &&
         parseRange(clamp.emplace())))
      return failure();
    if (clamp && (clamp->lo < 0 || clamp->lo > clamp->hi))
      return parser.emitError(loc, "the range of a size must be neither "
                                   "negative nor empty");
    size = Size::derive(definition, clamp);
  }
  if (is_contained(make_first_range(sizes), name))
    return parser.emitError(loc, "two sizes are named ") << name;
  if (size->numTerms > Size::kMaxTerms ||
      std::ssize(sizes) == 2 * Size::kMaxTerms)
    return parser.emitError(loc, "this size follows from too many others");
  sizes.emplace_back(name, size);
  return success();
}

ParseResult MapParser::parseStart() {
  return failure(parser.parseLess() || parser.parseCommaSeparatedList(
                                           AsmParser::Delimiter::OptionalBraces,
                                           [&] { return parseSize(); }));
}

ParseResult MapParser::parseLengths(Lengths &lengths, int64_t least) {
  return parser.parseCommaSeparatedList(
      AsmParser::Delimiter::Paren, [&]() -> ParseResult {
        SMLoc loc = parser.getCurrentLocation();
        int64_t number = 0;
        IndexExpr expr;
        if (sizes.empty() ? parseNumber(number, least) : parseExpr(expr))
          return failure();
        std::optional<Length> length = (expr + number).getAsLength();
        if (!length || length->getFactor() < least)
          return parser.emitError(loc, "expected a length: a positive number "
                                       "times any sizes");
        lengths.push_back(*length);
        return success();
      });
}

ParseResult MapParser::checkVariables() {
  if (dims.size() + symbols.size() <= kMaxMapVariables)
    return success();
  return parser.emitError(parser.getCurrentLocation(), "a map has at most ")
         << kMaxMapVariables << " dimensions and symbols";
}

ParseResult MapParser::parseDims() {
  Lengths lengths;
  if (parseLengths(lengths))
    return failure();
  dims = lengths;
  return checkVariables();
}

ParseResult MapParser::parseSymbols() {
  return failure(parser.parseCommaSeparatedList(
                     AsmParser::Delimiter::OptionalSquare,
                     [&] { return parseNumber(symbols.emplace_back(), 1); }) ||
                 checkVariables());
}

ParseResult MapParser::parseValidity(Validity &validity) {
  auto parseBound = [&]() -> ParseResult {
    IndexExpr expr;
    if (parseExpr(expr))
      return failure();
    IndexRange range = expr.getRange();
    bool isOpen = !sizes.empty();
    ParseResult result = success();
    if (isOpen && succeeded(parser.parseOptionalKeyword("at_least")))
      result = parseNumber(range.lo, -kMaxIndex * 256);
    else if (isOpen && succeeded(parser.parseOptionalKeyword("at_most")))
      result = parseNumber(range.hi, -kMaxIndex * 256);
    else
      result = failure(parser.parseKeyword("in") || parseRange(range));
    validity.add({expr, range.lo, range.hi});
    return result;
  };
  return failure((succeeded(parser.parseOptionalKeyword("where")) &&
                  parser.parseCommaSeparatedList(parseBound)) ||
                 parser.parseGreater());
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

MapPrinter::MapPrinter(AsmPrinter &printer, MLIRContext *context,
                       const Lengths &lengths, ArrayRef<IndexExpr> exprs,
                       const Validity &validity)
    : os(printer.getStream()), lengths(lengths), validity(validity) {
  for (const Length &length : lengths)
    collectSizes(length, sizes);
  for (const IndexExpr &expr : exprs)
    collectSizes(expr, sizes);
  for (const Bound &bound : validity)
    collectSizes(bound.getExpr(), sizes);
  os << '<';
  if (sizes.empty())
    return;
  os << '{';
  interleaveComma(sizes, os, [&](const SizeRef &size) {
    if (size->isGiven())
      return printer.printAttribute(SizeAttr::get(context, *size));
    printExpr(Length(size));
    os << " = ";
    printExpr(size->definition);
    if (size->isClamped)
      os << " in [" << size->range.lo << ", " << size->range.hi << ']';
  });
  os << "} ";
}

void MapPrinter::printLengths() {
  os << '(';
  interleaveComma(lengths, os,
                  [&](const Length &length) { printExpr(length); });
  os << ')';
}

void MapPrinter::printExpr(const IndexExpr &expr) {
  expr.print(os, lengths.size(), sizes);
}

void MapPrinter::printEnd() {
  if (!validity.isAlways())
    os << " where ";
  interleaveComma(validity, os, [&](const Bound &bound) {
    printExpr(bound.getExpr());
    if (!bound.getExpr().isDynamic() ||
        bound.limitsBelow() == bound.limitsAbove())
      os << " in [" << bound.getLo() << ", " << bound.getHi() << ']';
    else if (bound.limitsBelow())
      os << " at_least " << bound.getLo();
    else
      os << " at_most " << bound.getHi();
  });
  os << '>';
}
