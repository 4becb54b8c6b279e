// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Importer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Dialect/Rock/IR/Rock.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cfloat>

using namespace pumice;
using namespace pumice::migraphx;

static rock::MapAttr getMap(MLIRContext *context, const Lengths &shape,
                            const IndexExpr &index,
                            const Validity &validity = {}) {
  return rock::MapAttr::get(context, IndexMap::get(shape, index, validity));
}

//===----------------------------------------------------------------------===//
// Building blocks
//===----------------------------------------------------------------------===//

Value Importer::read(Value buffer, Type element, const Lengths &shape,
                     const IndexExpr &offset, const Validity &validity) {
  Arithmetic math = over(shape);
  return math.widen(math.create<rock::LoadOp>(
                        math.getType(getStorageType(element)), buffer,
                        getMap(builder.getContext(), shape, offset, validity)),
                    element);
}

Value Importer::isValid(const Lengths &shape, const Validity &validity) {
  return rock::ValidOp::create(
      builder, loc, over(shape).getType(builder.getI1Type()),
      getMap(builder.getContext(), shape, 0, validity));
}

/// An empty buffer has no memory, even if no address moves along its empty
/// axis.
static Validity isPresent(const Sizes::Buffer &buffer) {
  Validity validity;
  for (auto [length, stride] : zip(buffer.lengths, buffer.strides))
    if (stride == 0)
      validity.add(Bound::notNegative(IndexExpr(length) - 1));
  return validity;
}

static bool isWidening(Operation *op) {
  return isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(op);
}

/// The op of `widened`, on `narrow` instead.
static Value widenLike(OpBuilder &builder, Value widened, Value narrow) {
  Operation *clone = builder.clone(*widened.getDefiningOp());
  clone->setOperand(0, narrow);
  clone->getResult(0).setType(rock::getTensorType(
      rock::getLengths(narrow), getElementTypeOrSelf(widened)));
  return clone->getResult(0);
}

/// Constants, booleans and widened values keep their forms through a view,
/// since Arithmetic gives better code for them.
Value Importer::rearrange(
    Value value, const Lengths &shape,
    function_ref<Value(Value source, Type result)> create) {
  RankedTensorType type = over(shape).getType(getElementTypeOrSelf(value));
  Operation *op = value.getDefiningOp();
  auto getOperand = [&](unsigned index) {
    return rearrange(op->getOperand(index), shape, create);
  };
  if (SplatElementsAttr splat; matchPattern(value, m_Constant(&splat)))
    return arith::ConstantOp::create(builder, loc, splat.resizeSplat(type));
  if (isWidening(op))
    return widenLike(builder, value, getOperand(0));
  if (!getBoolean(value))
    return create(value, type);
  Value condition = getOperand(0), one = getOperand(1);
  return arith::SelectOp::create(builder, loc, condition, one, getOperand(2));
}

Value Importer::view(Value value, const CoordinateMap &map) {
  if (rock::getLengths(value) == map.shape &&
      map.coordinates == getVariables(map.shape) && map.validity.isAlways())
    return value;
  return rearrange(value, map.shape, [&](Value source, Type type) -> Value {
    return rock::ViewOp::create(builder, loc, type, source,
                                builder.getAttr<rock::ViewAttr>(map));
  });
}

Value Importer::reshape(Value value, const Lengths &shape) {
  if (rock::getLengths(value) == shape)
    return value;
  return rearrange(value, shape, [&](Value source, Type type) -> Value {
    return rock::ReshapeOp::create(builder, loc, type, source);
  });
}

/// As NumPy does.
Value Importer::broadcast(Value value, const Lengths &shape) {
  Coordinates variables = getVariables(shape);
  CoordinateMap map{shape, {}, {}};
  for (auto [variable, length] :
       zip(ArrayRef(variables).take_back(rock::getLengths(value).size()),
           rock::getLengths(value)))
    map.coordinates.push_back(length != 1 ? variable : 0);
  return view(value, map);
}

//===----------------------------------------------------------------------===//
// Literals, and ops that move elements
//===----------------------------------------------------------------------===//

Value Importer::importLiteral(LiteralOp op) {
  Lengths shape = sizes.getLengths(op);
  Coordinates coordinates = getVariables(shape);
  Arithmetic math = over(shape);
  Type element = getElementType(op);
  const LiteralForm &form = literals[op] = classifyLiteral(op);
  if (const auto *splat = std::get_if<SplatLiteral>(&form))
    return math.constant(splat->value);
  if (const auto *band = std::get_if<BandLiteral>(&form)) {
    Value isInside =
        isValid(shape, Bound(coordinates[band->column] - coordinates[band->row],
                             band->band.lo, band->band.hi));
    Value inside = math.constant(band->inside);
    return math.create<arith::SelectOp>(isInside, inside,
                                        math.constant(band->outside));
  }
  if (const auto *ramp = std::get_if<RampLiteral>(&form)) {
    Type i32 = builder.getI32Type();
    Value index = math.create<rock::IndexOp>(
        math.getType(i32),
        getMap(builder.getContext(), shape, ramp->evaluate(coordinates)));
    if (element.isInteger(32))
      return index;
    return math.convert(
        index, i32, isa<FloatType>(element) ? builder.getF32Type() : element);
  }

  Type stored = getStorageType(element);
  int64_t size = op.getElements().size();
  Value buffer =
      rock::LiteralOp::create(builder, loc, MemRefType::get({size}, stored),
                              op.getElements().bitcast(stored).reshape(
                                  RankedTensorType::get({size}, stored)));
  return read(buffer, element, shape,
              linearize(coordinates, op.getElements().getType().getShape()));
}

Value Importer::importIota(IotaOp op) {
  Lengths shape = sizes.getLengths(op);
  return rock::IndexOp::create(
      builder, loc, over(shape).getType(builder.getI32Type()),
      getMap(builder.getContext(), shape, getVariables(shape)[op.getAxis()]));
}

Value Importer::importUnpack(UnpackOp op) {
  Lengths shape = sizes.getLengths(op);
  Element bytes{op.getInput(), getVariables(shape)};
  IndexExpr &coordinate = bytes.coordinates[op.getUnpackedAxis()];
  IndexExpr half = coordinate.mod(2);
  coordinate = coordinate.floorDiv(2);
  bool isUnsigned = op.hasUnsignedHalves();
  Element source = lookThroughViews(bytes, sizes);
  if (auto argument = dyn_cast<BlockArgument>(source.value))
    return read(
        buffers[argument.getArgNumber()],
        builder.getIntegerType(4, !isUnsigned), shape,
        getOffset(source.coordinates, sizes.buffers[argument.getArgNumber()]) *
                2 +
            half,
        isPresent(sizes.buffers[argument.getArgNumber()]));
  Value repeated = view(values.at(bytes.value), {shape, bytes.coordinates, {}});
  return over(shape).getNibble(repeated, isValid(shape, Bound(half, 1, 1)),
                               isUnsigned);
}

/// Where each operand starts along the joined axis.
static SmallVector<IndexExpr> getStarts(ConcatOp op, const Sizes &sizes) {
  // Each operand's address and mask spell out its start. If that were always a
  // sum of all the dynamic lengths before it, the code would be quadratic.
  constexpr size_t kMaxSummands = 4;
  SmallVector<IndexExpr> starts;
  IndexExpr start;
  for (Value input : op.getInputs()) {
    if (start.getTerms().size() > kMaxSummands) {
      Length sum = Length::abbreviate(start);
      if (sum.getSizes()[0]->numTerms <= Size::kMaxTerms)
        start = sum;
    }
    starts.push_back(start);
    start = start + sizes.getLengths(input)[op.getJoinedAxis()];
  }
  return starts;
}

Value Importer::importConcat(ConcatOp op) {
  Lengths shape = sizes.getLengths(op);
  int64_t axis = op.getJoinedAxis();
  SmallVector<IndexExpr> starts = getStarts(op, sizes);
  IndexExpr position = IndexExpr::variable(axis, shape[axis]);
  auto pieces = map_to_vector(op.getInputs(),
                              [&](Value input) { return values.at(input); });
  // Choosing before widening takes fewer instructions, and no rounding after.
  Value widened = pieces[0];
  auto getNarrowType = [](Value piece) {
    auto extension = piece.getDefiningOp<arith::ExtFOp>();
    return extension ? getElementTypeOrSelf(extension.getIn()) : nullptr;
  };
  bool staysNarrow = getNarrowType(widened) &&
                     getNarrowType(widened).getIntOrFloatBitWidth() >= 8 &&
                     all_equal(map_range(pieces, getNarrowType));
  Value result;
  for (Value piece : reverse(pieces)) {
    IndexExpr start = starts.pop_back_val();
    IndexExpr end = start + rock::getLengths(piece)[axis];
    CoordinateMap map{shape, getVariables(shape),
                      Validity::within(position - start, end - start)};
    map.coordinates[axis] = position - start;
    piece =
        view(staysNarrow ? piece.getDefiningOp()->getOperand(0) : piece, map);
    result = result ? arith::SelectOp::create(
                          builder, loc,
                          isValid(shape, Validity::within(position, end)),
                          piece, result)
                    : piece;
  }
  return staysNarrow ? widenLike(builder, widened, result) : result;
}

Value Importer::importGather(GatherOp op) {
  Lengths shape = sizes.getLengths(op.getData());
  int64_t axis = op.getGatheredAxis();
  Length length = std::exchange(shape[axis],
                                sizes.getLengths(op.getIndices()).getProduct());
  Value indices = over(sizes.getLengths(op.getIndices()))
                      .wrapIndex(values.at(op.getIndices()),
                                 getElementType(op.getIndices()), length);
  indices = view(reshape(indices, {shape[axis]}),
                 {shape, {IndexExpr::variable(axis, shape[axis])}, {}});

  // A narrow load gives its zeros for nothing, if its type has any.
  Value data = values.at(op.getData()), source = data;
  if (isWidening(data.getDefiningOp()) &&
      op.getType().getElementBitWidth() >= 8 &&
      !isa<Float8E8M0FNUType>(
          getElementTypeOrSelf(data.getDefiningOp()->getOperand(0))))
    source = data.getDefiningOp()->getOperand(0);
  Value taken = rock::TakeOp::create(
      builder, loc, over(shape).getType(getElementTypeOrSelf(source)), source,
      indices, axis);
  return reshape(source == data ? taken : widenLike(builder, data, taken),
                 sizes.getLengths(op));
}

/// The element's value, if literals make it a linear function of coordinates.
std::optional<IndexExpr> Importer::matchRamp(Element element, unsigned steps) {
  element = lookThroughViews(std::move(element), sizes);
  Operation *op = element.value.getDefiningOp();
  if (auto form = literals.find(op); form != literals.end()) {
    if (const auto *ramp = std::get_if<RampLiteral>(&form->second))
      return ramp->evaluate(element.coordinates);
    const auto *splat = std::get_if<SplatLiteral>(&form->second);
    if (splat && cast<IntegerAttr>(splat->value).getValue().isIntN(16))
      return cast<IntegerAttr>(splat->value).getValue().getSExtValue();
  }
  if (!isa_and_present<AddOp, MulOp>(op) || !steps)
    return std::nullopt;
  auto a = matchRamp(getOperand(element, 0, sizes), steps - 1);
  auto b = matchRamp(getOperand(element, 1, sizes), steps - 1);
  if (!a || !b)
    return std::nullopt;
  if (isa<AddOp>(op))
    return *a + *b;
  if (a->isConstant())
    std::swap(a, b);
  return b->isConstant() && std::abs(b->getConstant()) < 1 << 16
             ? std::optional(*a * b->getConstant())
             : std::nullopt;
}

/// What literals add to the addresses goes into the map, where it shows which
/// elements are neighbours.
Value Importer::importDeref(DerefOp op) {
  Lengths shape = sizes.getLengths(op);
  int64_t bytes = op.getType().getElementBitWidth() / 8;
  Element base{op.getAddresses(), getVariables(shape)};
  IndexExpr index;
  for (bool found = true; std::exchange(found, false);) {
    base = lookThroughViews(base, sizes);
    for (unsigned side = 0; side < 2 && base.value.getDefiningOp<AddOp>();
         ++side) {
      std::optional<IndexExpr> ramp =
          matchRamp(getOperand(base, side, sizes), 2);
      if ((found = ramp && ramp->mod(bytes) == 0)) {
        index = index + ramp->floorDiv(bytes);
        base = getOperand(base, 1 - side, sizes);
        break;
      }
    }
  }
  Arithmetic math = over(shape);
  Type i64 = builder.getI64Type();
  Value pages = view(values.at(base.value), {shape, base.coordinates, {}});
  Value isNull = math.create<arith::CmpIOp>(arith::CmpIPredicate::eq, pages,
                                            math.constant(i64, 0));
  pages = math.create<arith::SelectOp>(isNull, math.constant(i64, -1), pages);
  Type element = getElementType(op);
  return math.widen(math.create<rock::GatherOp>(
                        math.getType(getStorageType(element)), Value(),
                        getMap(builder.getContext(), shape, index), pages),
                    element);
}

//===----------------------------------------------------------------------===//
// Softmax and contractions
//===----------------------------------------------------------------------===//

/// The floors under the maximum and the sum make zeros of a row that is all
/// -inf, as in `rock-fold-softmax`. A NaN passes the maximum by, but not the
/// sum.
Value Importer::importSoftmax(SoftmaxOp op) {
  Lengths shape = sizes.getLengths(op);
  Lengths rows = shape;
  rows[op.getReducedAxis()] = 1;
  Arithmetic math = over(shape), perRow = over(rows);
  Type f32 = builder.getF32Type();
  auto reduce = [&](rock::Combiner combiner, Value source, double floor) {
    Value reduced =
        perRow.create<rock::ReduceOp>(perRow.getType(f32), combiner, source);
    return broadcast(
        perRow.create<arith::MaximumFOp>(reduced, perRow.constant(f32, floor)),
        shape);
  };
  Value scores = values.at(op.getInput());
  Value exponentials = math.create<math::ExpOp>(math.create<arith::SubFOp>(
      scores, reduce(rock::Combiner::MaxNumber, scores, -FLT_MAX)));
  return math.roundIfNarrow(
      math.create<arith::DivFOp>(
          exponentials, reduce(rock::Combiner::Sum, exponentials, FLT_MIN),
          arith::FastMathFlags::arcp | arith::FastMathFlags::afn),
      getElementType(op));
}

/// The narrowest type that holds every factor of type `element` exactly, and
/// that `rock.contract` reads in the right way beside factors of type `other`.
/// An fp4 value times a scale of 8 bits has at most 6 significant bits.
static Type getFactorType(Type element, Type other, bool isScaled) {
  Builder builder(element.getContext());
  if (isScaled ||
      (isa<FloatType>(element) && element.getIntOrFloatBitWidth() < 8))
    return builder.getBF16Type();
  if (element.isUnsignedInteger(8) || other.isUnsignedInteger(8))
    return builder.getI32Type();
  return isa<FloatType>(element) ? element : builder.getI8Type();
}

/// The factor's whole tensor, in the type that is multiplied.
Value Importer::importFactor(const Factor &factor, Type other) {
  Value operand = values.at(factor.element.value);
  Arithmetic math = over(rock::getLengths(operand));
  Type element = getElementType(factor.element.value);
  Type type = getFactorType(element, other, factor.scale != nullptr);
  if (factor.scale) {
    auto product =
        arith::MulFOp::create(builder, loc, operand, values.at(factor.scale));
    if (isa<Float32Type, Float8E8M0FNUType>(getElementType(factor.scale)))
      product->setAttr(rock::kPowerOfTwoAttr, builder.getUnitAttr());
    operand = product;
  }
  return isa<FloatType>(type) ? math.narrow(operand, type)
                              : math.convert(operand, element, type);
}

Value Importer::importContraction(Operation *op) {
  Lengths extents, padded;
  auto addDimension = [&](const Length &extent) -> IndexExpr {
    if (extent == 1)
      return 0;
    extents.push_back(extent);
    return IndexExpr::variable(extents.size() - 1, extent);
  };
  Lengths lengths = sizes.getLengths(op->getResult(0));
  Coordinates coordinates;
  for (auto [length, period] : zip(lengths, getPeriods(op))) {
    int64_t low = std::clamp<int64_t>(length.getMax(), 1, period);
    IndexExpr high = addDimension(length.ceilDiv(low));
    coordinates.push_back(high * low + addDimension(low));
    padded.push_back(length.ceilDiv(low) * low);
  }
  VariableSet kept = firstVariables(extents.size());
  std::array<Factor, 2> factors =
      getFactors(op, coordinates, addDimension, sizes);
  if (extents.size() > rock::kMaxDims) {
    emitUnsupported(loc) << "the kernel has more than " << rock::kMaxDims
                         << " dimensions; use fewer axes";
    return {};
  }

  auto getDims = [&](const Factor &factor) {
    return getUsedVariables(factor.element.coordinates) |
           factor.validity.getVariables() | ~kept;
  };
  std::array<Value, 2> operands;
  for (auto [side, factor, operand] : enumerate(factors, operands)) {
    const Factor &other = factors[1 - side];
    Lengths shape = rock::keepLengths(
        extents, getDims(factor) | (side ? 0 : ~getDims(other)));
    operand = view(importFactor(factor, getElementType(other.element.value)),
                   {shape, factor.element.coordinates, factor.validity});
    if (factor.validity.isAlways())
      continue;
    Value isInside = isValid(shape, factor.validity);
    operand = arith::SelectOp::create(
        builder, loc, isInside, operand,
        rock::createConstant(builder, loc, operand.getType(), 0));
  }
  Arithmetic math = over(rock::keepLengths(extents, kept));
  Type element = getElementType(op->getResult(0));
  Value sum = math.roundIfNarrow(
      math.create<rock::ContractOp>(math.getType(getComputeType(element)),
                                    operands[0], operands[1]),
      element);
  return view(reshape(sum, padded), {lengths, getVariables(lengths), {}});
}

//===----------------------------------------------------------------------===//
// The function
//===----------------------------------------------------------------------===//

Value Importer::import(Operation *op) {
  Lengths shape = sizes.getLengths(op->getResult(0));
  if (op->hasTrait<Elementwise>())
    return over(shape).apply(op,
                             map_to_vector(op->getOperands(),
                                           [&](Value operand) {
                                             return broadcast(
                                                 values.at(operand), shape);
                                           }),
                             exactOps.contains(op));
  if (op->hasTrait<Contraction>())
    return importContraction(op);
  if (op->hasTrait<Reduction>())
    return over(sizes.getLengths(op->getOperand(0)))
        .reduce(op, values.at(op->getOperand(0)), shape);
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](LiteralOp op) { return importLiteral(op); })
      .Case([&](IotaOp op) { return importIota(op); })
      .Case([&](UnpackOp op) { return importUnpack(op); })
      .Case([&](ConcatOp op) { return importConcat(op); })
      .Case([&](GatherOp op) { return importGather(op); })
      .Case([&](DerefOp op) { return importDeref(op); })
      .Case([&](SoftmaxOp op) { return importSoftmax(op); })
      .Case([&](ReshapeOp op) {
        return reshape(values.at(op.getInput()), shape);
      })
      .Default([&](Operation *op) {
        return view(
            values.at(op->getOperand(0)),
            {shape, pullThroughView(op, getVariables(shape), sizes), {}});
      });
}

/// Each piece that is stored on its own is planned and tiled on its own.
static constexpr size_t kMaxStoredPieces = 16;

/// Writes `value` from offset `first` on, with the strides of the buffer with
/// this number.
void Importer::store(Value value, unsigned buffer, const IndexExpr &first) {
  const Sizes::Buffer &layout = sizes.buffers[buffer];
  Lengths shape = sizes.getLengths(value);
  // Stored one by one, each piece is computed only where it lies.
  if (auto concat = value.getDefiningOp<ConcatOp>();
      concat && concat.getInputs().size() <= kMaxStoredPieces &&
      shape == layout.lengths && concat.getInputs().size() > 1) {
    int64_t axis = concat.getJoinedAxis();
    IndexExpr start = first;
    for (Value piece : concat.getInputs()) {
      store(piece, buffer, start);
      start = start + sizes.getLengths(piece)[axis] * layout.strides[axis];
    }
    return;
  }
  loc = value.getLoc();
  rock::StoreOp::create(
      builder, loc, over(shape).narrow(values.at(value), getElementType(value)),
      buffers[buffer],
      getMap(builder.getContext(), shape,
             first + getOffset(getVariables(shape), layout)),
      layout.isPacked() && shape == layout.lengths);
}

LogicalResult Importer::run() {
  for (auto [argument, buffer, layout] :
       zip(body.getArguments(), buffers, sizes.buffers)) {
    loc = argument.getLoc();
    Value value = read(buffer, getElementType(argument), layout.lengths,
                       getOffset(getVariables(layout.lengths), layout),
                       isPresent(layout));
    values[argument] = value;
  }
  for (Operation &op : body.without_terminator()) {
    loc = op.getLoc();
    Value value = import(&op);
    if (!value)
      return failure();
    values[op.getResult(0)] = value;
  }
  for (auto [number, result] : enumerate(body.back().getOperands()))
    store(result, body.getNumArguments() + number, 0);
  return success();
}
