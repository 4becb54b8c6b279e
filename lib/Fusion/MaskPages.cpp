// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Fusion/Passes.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

namespace pumice {
#define GEN_PASS_DEF_MASKPAGES
#include "pumice/Fusion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using rock::getLengths;

/// The dimensions that `condition` changes along, if it is arithmetic on loads
/// and positions. Its type may have more.
static std::optional<VariableSet> getUsedDims(Value condition) {
  VariableSet dims = 0;
  for (Operation *op : rock::getSlice(condition)) {
    if (isa<rock::LoadOp, rock::IndexOp, rock::ValidOp>(op))
      dims |=
          op->getAttrOfType<rock::MapAttr>("map").getValue().getUsedVariables();
    else if (!isa<arith::ConstantOp, rock::BroadcastOp>(op) &&
             !op->hasTrait<OpTrait::Elementwise>())
      return std::nullopt;
  }
  return dims;
}

/// Computes `condition` again, over its used `dims` alone.
static Value narrow(OpBuilder &builder, Value condition, VariableSet dims) {
  IRMapping narrowed;
  for (Operation *op : rock::getSlice(condition)) {
    if (auto load = dyn_cast<rock::LoadOp>(op))
      if (Operation *literal = load.getBuffer().getDefiningOp())
        literal->moveBefore(&literal->getBlock()->front());
    Value result = op->getResult(0);
    Lengths lengths = rock::keepLengths(getLengths(result), dims);
    if (auto repeated = dyn_cast<rock::BroadcastOp>(op)) {
      narrowed.map(result, rock::createBroadcast(
                               builder, op->getLoc(),
                               narrowed.lookup(repeated.getSource()), lengths));
      continue;
    }
    Operation *copy = builder.clone(*op, narrowed);
    auto type = rock::getTensorType(lengths, getElementTypeOrSelf(result));
    copy->getResult(0).setType(type);
    if (auto constant = dyn_cast<arith::ConstantOp>(copy))
      constant.setValueAttr(
          cast<SplatElementsAttr>(constant.getValue()).resizeSplat(type));
    if (auto map = copy->getAttrOfType<rock::MapAttr>("map"))
      copy->setAttr(
          "map", builder.getAttr<rock::MapAttr>(IndexMap::get(
                     lengths, map.getValue().index, map.getValue().validity)));
  }
  return narrowed.lookup(condition);
}

/// Gives `gather` a negative address where `select` drops its operand `use`.
static void mask(rock::GatherOp gather, arith::SelectOp select, OpOperand &use,
                 VariableSet allowed) {
  std::optional<VariableSet> dims = getUsedDims(select.getCondition());
  if (!dims || (*dims & ~allowed))
    return;
  OpBuilder builder(gather);
  Location loc = gather.getLoc();
  Lengths lengths = rock::keepLengths(
      getLengths(gather), *dims | rock::getVaryingDims(gather.getOffsets()));
  Value holds = rock::createBroadcast(
      builder, loc, narrow(builder, select.getCondition(), *dims), lengths);
  Value a = rock::createBroadcast(builder, loc, gather.getOffsets(), lengths);
  Value b = rock::createConstant(builder, loc, a.getType(), -1);
  if (&use == &select.getFalseValueMutable())
    std::swap(a, b);
  gather.getOffsetsMutable().set(
      arith::SelectOp::create(builder, loc, holds, a, b));
}

/// Follows the elements of `gather` for as long as they have one use.
static void maskWhereDropped(rock::GatherOp gather) {
  // Along these, each element of `value` comes of the same one of the gather.
  VariableSet dims = rock::getVaryingDims(gather);
  for (Value value = gather; value.hasOneUse();) {
    OpOperand &use = *value.use_begin();
    Operation *user = use.getOwner();
    if (!isa<rock::ContractOp, rock::BroadcastOp>(user) &&
        !user->hasTrait<OpTrait::Elementwise>())
      return;
    value = user->getResult(0);
    dims &= rock::getVaryingDims(value);
    if (auto select = dyn_cast<arith::SelectOp>(user);
        select && &use != &select.getConditionMutable())
      mask(gather, select, use, dims);
  }
}

namespace {
struct MaskPagesPass : pumice::impl::MaskPagesBase<MaskPagesPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    if (failed(rock::verifyKernel(kernel)))
      return signalPassFailure();
    for (rock::GatherOp gather : kernel.getOps<rock::GatherOp>()) {
      auto reads = [&](rock::AttentionOp attention) {
        return rock::dependsOn(attention.getOutput(),
                               [&](Operation *op) { return op == gather; });
      };
      if (!gather.getBuffer() &&
          none_of(kernel.getOps<rock::AttentionOp>(), reads))
        maskWhereDropped(gather);
    }
  }
};
} // namespace
