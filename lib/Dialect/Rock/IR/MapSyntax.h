// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The syntax of index expressions, which several attributes share. If any has a
// size, the attribute first declares them all:
//
//     <{#rows, _0 = ((rows + 1) floordiv 2)} (_0, 8) -> d0 * 8 + d1>

#ifndef PUMICE_LIB_DIALECT_ROCK_IR_MAPSYNTAX_H
#define PUMICE_LIB_DIALECT_ROCK_IR_MAPSYNTAX_H

#include "pumice/Dialect/Rock/IR/Rock.h"

namespace pumice::rock {

class MapParser {
public:
  explicit MapParser(AsmParser &parser) : parser(parser) {}

  /// The opening bracket and the sizes.
  ParseResult parseStart();
  /// Lengths in round brackets, each at least `least`.
  ParseResult parseLengths(Lengths &lengths, int64_t least = 1);
  /// Those of the variables that expressions may then use.
  ParseResult parseDims();
  ParseResult parseSymbols();
  ParseResult parseExpr(IndexExpr &result);
  /// Up to and including the closing bracket.
  ParseResult parseValidity(Validity &validity);

  Lengths dims;
  SmallVector<int64_t> symbols;

private:
  ParseResult parseNumber(int64_t &value, int64_t least);
  ParseResult parseRange(IndexRange &range);
  ParseResult parseSize();
  ParseResult checkVariables();
  FailureOr<IndexExpr> convert(AffineExpr expr) const;

  AsmParser &parser;
  SmallVector<std::pair<std::string, SizeRef>> sizes;
};

class MapPrinter {
public:
  /// Prints the opening bracket, and the sizes in all that is to follow.
  MapPrinter(AsmPrinter &printer, MLIRContext *context, const Lengths &lengths,
             ArrayRef<IndexExpr> exprs = {}, const Validity &validity = {});

  void printLengths();
  void printExpr(const IndexExpr &expr);
  /// The validity, and the closing bracket.
  void printEnd();

  raw_ostream &os;

private:
  Lengths lengths;
  Validity validity;
  SmallVector<SizeRef> sizes;
};

} // namespace pumice::rock

#endif // PUMICE_LIB_DIALECT_ROCK_IR_MAPSYNTAX_H
