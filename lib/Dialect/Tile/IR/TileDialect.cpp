// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect's registration, its types, and the syntax of layouts.

#include "pumice/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectImplementation.h"
#include "pumice/Support/Bytecode.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::tile;

#include "pumice/Dialect/Tile/IR/TileDialect.cpp.inc"
#include "pumice/Dialect/Tile/IR/TileInterfaces.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "pumice/Dialect/Tile/IR/TileAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "pumice/Dialect/Tile/IR/TileTypes.cpp.inc"

namespace {
struct LayoutAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (!isa<LayoutAttr>(attr))
      return AliasResult::NoAlias;
    os << "layout";
    return AliasResult::FinalAlias;
  }
};
} // namespace

LogicalResult BinaryOp::readProperties(DialectBytecodeReader &reader,
                                       OperationState &state) {
  auto &own = state.getOrAddProperties<Properties>();
  auto read = [&](auto &...each) {
    return (succeeded(reader.readAttribute(each)) && ...);
  };
  auto readOptional = [&](auto &...each) {
    return (succeeded(reader.readOptionalAttribute(each)) && ...);
  };
  return success(
      read(own.arch, own.block, own.grid, own.kernel, own.lds_bytes, own.object,
           own.perf_config, own.wave_size, own.zero_prefill) &&
      (VersionedBytecode::isVersion1<TileDialect>(reader) ||
       readOptional(own.dynamic, own.tensor_maps, own.workspace_bytes)));
}

void BinaryOp::writeProperties(DialectBytecodeWriter &writer) {
  const Properties &own = getProperties();
  for (Attribute each : std::initializer_list<Attribute>{
           own.arch, own.block, own.grid, own.kernel, own.lds_bytes, own.object,
           own.perf_config, own.wave_size, own.zero_prefill})
    writer.writeAttribute(each);
  for (Attribute each : std::initializer_list<Attribute>{
           own.dynamic, own.tensor_maps, own.workspace_bytes})
    writer.writeOptionalAttribute(each);
}

void TileDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "pumice/Dialect/Tile/IR/TileAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "pumice/Dialect/Tile/IR/TileTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "pumice/Dialect/Tile/IR/TileOps.cpp.inc"
      >();
  addInterfaces<LayoutAliases, VersionedBytecode>();
}

LogicalResult LdsType::verify(function_ref<InFlightDiagnostic()> emitError,
                              int64_t stages, int64_t size, Type element) {
  if (stages < 1 || stages > 8 || size < 1 || size > kMaxTileElements)
    return emitError() << "an LDS buffer has 1 to 8 stages of 1 to "
                       << kMaxTileElements << " elements";
  if (!element.isSignlessIntOrFloat() || element.getIntOrFloatBitWidth() < 4)
    return emitError() << "an LDS buffer cannot hold " << element;
  return success();
}

int64_t LdsType::getStageBytes() const {
  // Every stage must be as aligned as the widest access.
  return llvm::alignTo(getSize() * getElementType().getIntOrFloatBitWidth(),
                       128) /
         8;
}

llvm::hash_code pumice::hash_value(const LinearLayout &layout) {
  return llvm::hash_combine(layout.shape.getExtents(),
                            ArrayRef(layout.registers), ArrayRef(layout.lanes),
                            ArrayRef(layout.waves));
}

static ParseResult parseNumbers(AsmParser &parser,
                                AsmParser::Delimiter delimiter,
                                SmallVectorImpl<int64_t> &numbers) {
  return parser.parseCommaSeparatedList(
      delimiter, [&] { return parser.parseInteger(numbers.emplace_back()); });
}

static ParseResult parseBases(AsmParser &parser, StringRef name,
                              const TileShape &shape, Bases &bases) {
  if (parser.parseComma() || parser.parseKeyword(name) || parser.parseEqual())
    return failure();
  return parser.parseCommaSeparatedList(
      AsmParser::Delimiter::Square, [&]() -> ParseResult {
        SMLoc loc = parser.getCurrentLocation();
        SmallVector<int64_t> basis;
        if (parseNumbers(parser, AsmParser::Delimiter::Square, basis))
          return failure();
        if (basis.size() != shape.getRank())
          return parser.emitError(loc, "expected ")
                 << shape.getRank() << " coordinates";
        for (auto [dim, coordinate] : enumerate(basis))
          if (coordinate < 0 || coordinate >> shape.getNumBits(dim))
            return parser.emitError(loc, "coordinate ")
                   << coordinate << " is outside the power of two in extent "
                   << shape.getExtents()[dim];
        bases.push_back(shape.getElement(basis));
        return success();
      });
}

Attribute LayoutAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> extents;
  if (parser.parseLess() ||
      parseNumbers(parser, AsmParser::Delimiter::Paren, extents))
    return {};
  int64_t elements = 1;
  for (int64_t extent : extents) {
    if (extent < 1 || extent > kMaxTileElements / elements) {
      parser.emitError(loc, "a tile has 1 to ")
          << kMaxTileElements << " elements";
      return {};
    }
    elements *= extent;
  }

  LinearLayout layout{TileShape(extents), {}, {}, {}};
  if (parseBases(parser, "register", layout.shape, layout.registers) ||
      parseBases(parser, "lane", layout.shape, layout.lanes) ||
      parseBases(parser, "wave", layout.shape, layout.waves) ||
      parser.parseGreater())
    return {};

  Bases bases = layout.getThreadBases();
  llvm::erase(bases, 0U);
  bases.append(layout.registers);
  sort(bases);
  if (bases != splitBits(layout.shape.getAllBits()) ||
      layout.lanes.size() + layout.waves.size() > 10) {
    parser.emitError(loc, "each bit of each coordinate must be the basis of "
                          "one register, lane or wave bit; only lanes and "
                          "waves may hold copies, in at most 1024 threads");
    return {};
  }
  return get(parser.getContext(), layout);
}

void LayoutAttr::print(AsmPrinter &printer) const {
  const LinearLayout &layout = getValue();
  auto printBases = [&](StringRef name, ArrayRef<Bits> bases) {
    printer << ", " << name << " = [";
    interleaveComma(bases, printer, [&](Bits basis) {
      printer << '[';
      interleaveComma(layout.shape.getCoordinates(basis), printer);
      printer << ']';
    });
    printer << ']';
  };
  printer << "<(";
  interleaveComma(layout.shape.getExtents(), printer);
  printer << ')';
  printBases("register", layout.registers);
  printBases("lane", layout.lanes);
  printBases("wave", layout.waves);
  printer << '>';
}

LogicalResult
LayoutAttr::verifyEncoding(ArrayRef<int64_t> shape, Type,
                           function_ref<InFlightDiagnostic()> emitError) const {
  if (shape != getValue().shape.getExtents())
    return emitError() << "a tile of shape (" << shape << ") has a layout for ("
                       << getValue().shape.getExtents() << ")";
  return success();
}
