// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The operands of dots.

#include "Tiler.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace pumice;
using namespace pumice::tile;

static bool isZero(Value value) {
  return matchPattern(value, m_Zero()) || matchPattern(value, m_PosZeroFloat());
}

Value Tiler::emitZeroed(Value original, const Validity &validity) {
  // A load gives the zeros for nothing, and conversions keep them.
  Operation *op = original.getDefiningOp();
  if (isKept(original))
    return mask(emit(original), validity, {});
  if (isa<rock::LoadOp, rock::GatherOp>(op) &&
      !isa<Float8E8M0FNUType>(getElementTypeOrSelf(original)))
    return emitRead(op, validity);
  if (isa<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp, arith::ExtUIOp,
          arith::TruncIOp>(op) &&
      isa<rock::LoadOp, rock::GatherOp, arith::ExtFOp, arith::ExtSIOp,
          arith::ExtUIOp>(op->getOperand(0).getDefiningOp()))
    return cloneOnTiles(op, emitZeroed(op->getOperand(0), validity));
  if (auto select = dyn_cast<arith::SelectOp>(op);
      select && isZero(select.getFalseValue()))
    if (auto valid = select.getCondition().getDefiningOp<rock::ValidOp>())
      return emitZeroed(
          select.getTrueValue(),
          validity &
              valid.getMap().getValue().validity.substitute(getCoordinates()));
  return mask(emit(original), validity, {});
}

Value Tiler::emitOperand(Value original, Type type, const Validity &validity) {
  for (const Operand &known : operands)
    if (known.original == original && known.validity == validity &&
        getElementTypeOrSelf(known.tile) == type)
      return known.tile;
  Value tile = emitZeroed(original, validity);
  if (getElementTypeOrSelf(tile) != type) {
    tile = builder.createOrFold<arith::ExtFOp>(
        loc, getTileType(original, builder.getF32Type()), tile);
    if (!type.isF32())
      tile = arith::TruncFOp::create(builder, loc, getTileType(original, type),
                                     tile);
  }
  operands.push_back({original, tile, validity});
  return tile;
}

SmallVector<int64_t> Tiler::getSlicedShape(const Step &step) const {
  SmallVector<int64_t> shape = getTileShape(step.dims);
  for (const AxisState &axis : axes)
    if ((axis.group.set & step.reduced) && axis.sliceDim >= 0)
      shape[axis.sliceDim] = axis.slices;
  return shape;
}

/// `(words + addend) & mask`, on the bits of a tile of f32.
Value Tiler::emitBitwise(Value words, int64_t addend, int64_t mask) {
  Type type =
      cast<RankedTensorType>(words.getType()).clone(builder.getI32Type());
  auto fill = [&](int64_t number) {
    return rock::createConstant(builder, loc, type,
                                static_cast<double>(number));
  };
  Value bits = arith::BitcastOp::create(builder, loc, type, words);
  bits = arith::AddIOp::create(builder, loc, bits, fill(addend));
  bits = builder.createOrFold<arith::AndIOp>(loc, bits, fill(mask));
  return arith::BitcastOp::create(builder, loc, words.getType(), bits);
}

/// Rounds a tile of f32 to bf16, towards zero.
Value Tiler::getHighHalves(Value words) {
  auto type = cast<RankedTensorType>(words.getType());
  Type integers = type.clone(builder.getI32Type());
  Value bits = builder.createOrFold<arith::BitcastOp>(loc, integers, words);
  bits = arith::ShRUIOp::create(
      builder, loc, bits, rock::createConstant(builder, loc, integers, 16));
  bits = arith::TruncIOp::create(builder, loc, type.clone(builder.getI16Type()),
                                 bits);
  return arith::BitcastOp::create(builder, loc,
                                  type.clone(builder.getBF16Type()), bits);
}

/// Half of the last place of a bf16, in the bits of an f32.
static constexpr int64_t kHalfPlace = 0x8000;

Value Tiler::roundToBf16(Value tile) {
  return getHighHalves(emitBitwise(tile, kHalfPlace, -1));
}

Value Tiler::emitDot(const Step &step, Value lhs, Value rhs, Value accumulator,
                     ValueRange scales) {
  const DotPlan &plan = getDotPlan(step);
  auto multiply = [&](Value x, Value y) {
    auto dot = DotOp::create(builder, step.op->getLoc(), accumulator.getType(),
                             x, y, accumulator, scales,
                             plan.instruction
                                 ? builder.getStringAttr(plan.instruction->name)
                                 : nullptr);
    accumulator = dot;
    return dot;
  };
  if (plan.isInParts) {
    // A NaN that the high part loses is kept by the low one.
    auto cut = [&](Value tile) {
      Value high = emitBitwise(tile, kHalfPlace, -2 * kHalfPlace);
      Value low = arith::SubFOp::create(builder, loc, tile, high);
      return std::array{getHighHalves(high), getHighHalves(low)};
    };
    std::array<Value, 2> x = cut(lhs), y = cut(rhs);
    multiply(x[1], y[0]);
    multiply(x[0], y[0]);
    return multiply(x[0], y[1]);
  }

  DotOp dot = multiply(lhs, rhs);
  if (schedule.hasThreadBlock && step.contraction == graph.leading) {
    SmallVector<int64_t> block(tileExtents.size(), 1);
    for (const AxisState &axis : axes)
      if (axis.tileDim >= 0)
        block[axis.tileDim] = axis.perThread;
    dot->setAttr(kThreadBlockAttr, builder.getDenseI64ArrayAttr(block));
  }
  return dot;
}

Value Tiler::emitDotWith(const Step &step, unsigned side, Value tile,
                         function_ref<Value()> emitOther, Value accumulator) {
  auto multiply = [&](Value given, Value sum) {
    Value other = emitOther();
    return side ? emitDot(step, other, given, sum)
                : emitDot(step, given, other, sum);
  };
  int64_t steps = getDotPlan(step).steps;
  if (steps == 1)
    return multiply(tile, accumulator);

  // In LDS the contracted axes are innermost. A vector of padding after them
  // puts neighbouring rows in different banks.
  VariableSet dims = getVaryingDims(step.op->getOperand(side));
  SmallVector<int64_t> strides(axes.size());
  int64_t size = 1;
  for (VariableSet part : {step.reduced, dims & ~step.reduced}) {
    for (auto [axis, stride] : reverse(zip(axes, strides)))
      if (axis.group.set & part)
        stride = std::exchange(size, size * axis.getStep());
    if (part == step.reduced)
      size += 128 / getElementBits(tile);
  }
  auto getMap = [&](const IndexExpr &start) {
    IndexExpr index = start;
    for (auto [axis, stride] : zip(axes, strides))
      index = index + getPositionInTile(axis) * stride;
    return bind(getTileShape(dims), index, {});
  };
  Type element = getElementTypeOrSelf(tile);
  Value buffer = LdsAllocOp::create(builder, loc,
                                    builder.getType<LdsType>(1, size, element),
                                    nullptr, nullptr);
  LdsStoreOp::create(builder, loc, tile, buffer,
                     getMap(0).getAttr(builder.getContext()), {}, nullptr);

  Scope scope(*this, step.reduced);
  SmallVector<int64_t> narrow = schedule.getStepTiles(*step.contraction), parts;
  for (auto [axis, extent] : zip(axes, narrow))
    parts.push_back(axis.tile / extent);
  auto emitStep = [&](const IndexExpr &number, ValueRange sum) {
    IndexExpr start;
    for (auto [axis, count, digit, stride] :
         zip(axes, parts, delinearize(number, parts), strides)) {
      if (count == 1)
        continue;
      tileExtents[axis.tileDim] = axis.tile /= count;
      axis.tileNumber = axis.tileNumber * count + digit;
      start = start + digit * (axis.tile * stride);
    }
    IndexValueMap map = getMap(start);
    Value piece = LdsLoadOp::create(
        builder, loc, RankedTensorType::get(getTileShape(dims), element),
        buffer, map.getAttr(builder.getContext()), map.symbols, nullptr);
    return SmallVector<Value>{multiply(piece, sum[0])};
  };
  Value first = constant(0);
  return emitFor(first, constant(steps), steps, accumulator, emitStep)[0];
}

/// Stages the part of the image that the tile's windows cover, once, and reads
/// the operand as shifted views of it. The patch is a tile of pixels and
/// channels. In LDS it is kept as planes of one vector of channels, so that any
/// shift is an immediate offset and neighbouring pixels are in neighbouring
/// banks.
Value Tiler::emitPatch(Value original, Type type, const Validity &validity) {
  const Patch &patch = *schedule.patch;
  SmallVector<int64_t> operandShape = getTileShape(getVaryingDims(original));
  IndexExpr channel = getLocal(axes.back().tileDim);
  // Of a pixel, by its place among the even or the odd rows.
  int64_t numKinds = patch.oddRowStride ? 2 : 1;
  auto getIndex = [&](const IndexExpr &place, const IndexExpr &isOdd) {
    IndexExpr index =
        (place.mod(patch.phases) * (patch.numPixels / numKinds / patch.phases) +
         place.floorDiv(patch.phases)) *
            patch.vector +
        channel.mod(patch.vector) + isOdd * patch.oddRowStride;
    for (auto [bit, stride] : enumerate(patch.planeStrides))
      index = index + channel.floorDiv(patch.vector << bit).mod(2) * stride;
    return index;
  };
  SmallVector<int64_t> extents;
  SmallVector<IndexExpr> read;
  for (const Patch::Side &side : patch.sides) {
    extents.push_back(side.extent);
    read.push_back(getLocal(axes[side.axis].tileDim));
    if (side.window)
      read.back() =
          read.back() * side.window->stride +
          getLocal(axes[side.tapAxis].tileDim) * side.window->dilation +
          side.lead;
  }

  int64_t width = extents.back();
  ArrayRef<int64_t> rowExtents = ArrayRef(extents).drop_back();

  Value buffer;
  {
    Scope scope(*this, getVaryingDims(original));
    int pixelDim = axes[patch.sides.back().axis].tileDim;
    IndexExpr pixel = IndexExpr::variable(pixelDim, patch.numPixels);
    // Even and odd rows take turns, by as many pixels as a thread loads.
    SmallVector<IndexExpr> turns =
        delinearize(pixel, {patch.numPixels / numKinds / Patch::kRun, numKinds,
                            Patch::kRun});
    IndexExpr place = turns[0] * Patch::kRun + turns[2];
    IndexExpr row = place.floorDiv(width) * numKinds + turns[1];
    Bound inPatch = Bound::within(row, ShapedType::getNumElements(rowExtents));
    SmallVector<IndexExpr> locals = delinearize(row, rowExtents);
    locals.push_back(place.mod(width));
    for (auto [side, local] : zip(patch.sides, locals)) {
      const Axis &axis = schedule.axes[side.axis];
      AxisState &state = axes[side.axis];
      state.position = state.tileNumber * axis.tile + local;
      state.edges =
          Validity::within(*state.position, graph.getLength(axis.group.set));
      if (const Window *window = side.window) {
        // The operand depends only on stride * output + dilation * tap, so
        // either of the two whose factor is 1 can stand for that sum.
        IndexExpr sum =
            state.tileNumber * (axis.tile * window->stride) + local - side.lead;
        AxisState &tap = axes[side.tapAxis];
        state.position = window->stride == 1 ? sum : 0;
        tap.position = window->stride == 1 ? 0 : sum;
        IndexExpr last =
            (IndexExpr(graph.getLength(axis.group.set)) - 1) * window->stride +
            (graph.extents[window->tap] - 1) * window->dilation;
        state.edges = tap.edges = Validity::within(sum, last + 1);
        tileExtents[tap.tileDim] = 1;
      }
      state.edges.add(inPatch);
      if (state.tileDim >= 0)
        tileExtents[state.tileDim] = 1;
    }
    tileExtents[pixelDim] = patch.numPixels;

    Value tile = emitOperand(original, type, validity);
    IndexValueMap map = bind(getShape(tile), getIndex(place, turns[1]), {});
    buffer = LdsAllocOp::create(
        builder, loc,
        builder.getType<LdsType>(1, map.map.index.getRange().hi + 1, type),
        nullptr, nullptr);
    LdsStoreOp::create(builder, loc, tile, buffer,
                       map.getAttr(builder.getContext()), {}, nullptr);
  }
  IndexExpr row = linearize(ArrayRef(read).drop_back(), rowExtents);
  IndexExpr index =
      getIndex(row.floorDiv(numKinds) * width + read.back(), row.mod(numKinds));
  return LdsLoadOp::create(
      builder, loc, RankedTensorType::get(operandShape, type), buffer,
      bind(operandShape, index, {}).getAttr(builder.getContext()), {}, nullptr);
}

/// The exponent of the scale of each run along `dims`, which are contracted.
Value Tiler::emitScaleExponents(Value scale, VariableSet dims) {
  Scope scope(*this, dims);
  AxisState &k = *find_if(
      axes, [&](const AxisState &axis) { return axis.group.set & dims; });
  int64_t runs = tileExtents[k.tileDim] / kScaleRun;
  SmallVector<IndexExpr> variables = getVariables(tileExtents);
  variables[k.tileDim] = IndexExpr::variable(k.tileDim, runs) * kScaleRun;
  for (int64_t extent : symbolExtents)
    variables.push_back(IndexExpr::variable(variables.size(), extent));
  k.position = getPosition(k).substitute(variables);
  k.edges = isWithin(k, *k.position);
  tileExtents[k.tileDim] = runs;

  Value tile = emit(scale);
  if (auto widening = tile.getDefiningOp<arith::ExtFOp>();
      widening &&
      isa<Float8E8M0FNUType>(getElementTypeOrSelf(widening.getIn())))
    return arith::BitcastOp::create(builder, loc,
                                    getTileType(scale, builder.getI8Type()),
                                    widening.getIn());

  // The instruction would drop a sign or a fraction silently, so a scale with
  // either becomes NaN. Denormals count as 2^-127, which is one of them.
  constexpr int kFractionBits = 23, kNan = 0xff;
  Type words = getTileType(scale, builder.getI32Type());
  auto constant = [&](double value) {
    return rock::createConstant(builder, loc, words, value);
  };
  auto isEqual = [&](Value a, Value b) -> Value {
    return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, a, b);
  };
  Value bits =
      arith::BitcastOp::create(builder, loc, words, mask(tile, k.edges, {}));
  Value field = arith::AndIOp::create(builder, loc, bits,
                                      constant(kNan << kFractionBits));
  Value exponents = arith::SelectOp::create(
      builder, loc,
      arith::OrIOp::create(builder, loc, isEqual(field, bits),
                           isEqual(field, constant(0))),
      arith::ShRUIOp::create(builder, loc, field, constant(kFractionBits)),
      constant(kNan));
  return arith::TruncIOp::create(
      builder, loc, getTileType(scale, builder.getI8Type()), exponents);
}
