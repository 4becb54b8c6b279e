// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The operands of a contraction that are not simply a tile of a tensor.

#include "Tiler.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pumice;
using namespace pumice::tile;

/// Stages the part of the image that the tile's windows cover, once, and reads
/// the operand as shifted views of it. The patch is a tile of pixels and
/// channels. In LDS it is kept as planes of one vector of channels, so that any
/// shift is an immediate offset and neighbouring pixels are in neighbouring
/// banks.
Value Tiler::emitPatch(Value original, Type type, const Validity &validity) {
  const Patch &patch = *plan.patch;
  SmallVector<int64_t> operandShape = getTileShape(getVaryingDims(original));
  auto getLocal = [&](unsigned axis) {
    int dim = axes[axis].tileDim;
    return dim < 0 ? 0 : IndexExpr::variable(dim, tileExtents[dim]);
  };
  IndexExpr channel = getLocal(axes.size() - 1);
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
    read.push_back(getLocal(side.axis));
    if (side.window)
      read.back() = read.back() * side.window->stride +
                    getLocal(side.tapAxis) * side.window->dilation + side.lead;
  }

  int64_t width = extents.back();
  ArrayRef<int64_t> rowExtents = ArrayRef(extents).drop_back();

  Value buffer;
  {
    llvm::SaveAndRestore savedAxes(axes);
    llvm::SaveAndRestore savedExtents(tileExtents);
    size_t numEmitted = emitted.size();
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
      const Axis &axis = plan.axes[side.axis];
      AxisState &state = axes[side.axis];
      state.position = state.tileNumber * axis.tile + local;
      state.edges = Bound::within(*state.position, axis.group.extent);
      if (const Window *window = side.window) {
        // The operand depends only on stride * output + dilation * tap, so
        // either of the two whose factor is 1 can stand for that sum.
        IndexExpr sum =
            state.tileNumber * (axis.tile * window->stride) + local - side.lead;
        AxisState &tap = axes[side.tapAxis];
        state.position = window->stride == 1 ? sum : 0;
        tap.position = window->stride == 1 ? 0 : sum;
        state.edges = tap.edges =
            Bound(sum, 0,
                  (axis.group.extent - 1) * window->stride +
                      (problem.extents[window->tap] - 1) * window->dilation);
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
    forgetSince(numEmitted);
  }
  IndexExpr row = linearize(ArrayRef(read).drop_back(), rowExtents);
  IndexExpr index =
      getIndex(row.floorDiv(numKinds) * width + read.back(), row.mod(numKinds));
  return LdsLoadOp::create(
      builder, loc, RankedTensorType::get(operandShape, type), buffer,
      bind(operandShape, index, {}).getAttr(builder.getContext()), {}, nullptr);
}

/// The exponent of the scale of each run of the depth.
Value Tiler::emitScaleExponents(Value scale) {
  llvm::SaveAndRestore savedAxes(axes);
  llvm::SaveAndRestore savedExtents(tileExtents);
  size_t numEmitted = emitted.size();
  AxisState &depth = axes.back();
  int64_t runs = tileExtents[depth.tileDim] / kScaleRun;
  SmallVector<IndexExpr> variables = getVariables(tileExtents);
  variables[depth.tileDim] =
      IndexExpr::variable(depth.tileDim, runs) * kScaleRun;
  for (int64_t extent : symbolExtents)
    variables.push_back(IndexExpr::variable(variables.size(), extent));
  depth.position = getPosition(axes.size() - 1).substitute(variables);
  depth.edges = Bound::within(*depth.position, plan.axes.back().group.extent);
  tileExtents[depth.tileDim] = runs;

  constexpr int kFractionBits = 23;
  Type words = getTileType(scale, builder.getI32Type());
  Value exponents = arith::ShRUIOp::create(
      builder, loc, arith::BitcastOp::create(builder, loc, words, emit(scale)),
      rock::createConstant(builder, loc, words, kFractionBits));
  forgetSince(numEmitted);
  return arith::TruncIOp::create(
      builder, loc, getTileType(scale, builder.getI8Type()), exponents);
}
