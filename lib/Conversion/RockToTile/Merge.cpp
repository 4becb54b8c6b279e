// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Merges the states of the workgroups that shared a loop. Each level is:
//
//     store(state, workspace[tile][member])
//     if (arrive(counters[tile][member / fanIn])) {
//       state = merge of workspace[tile][each member of the group]
//       ... the next level, or the rest of the kernel
//     }
//
// The last to arrive reads its own state back with the others. So the order of
// the merge, and with it every bit of the result, is the same whoever is last.

#include "Reducers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace pumice;
using namespace pumice::tile;
using State = ReducerEmitter::State;

namespace pumice::tile {
/// Emits one level.
class Merger {
public:
  Merger(Tiler &tiler, ArrayRef<std::unique_ptr<ReducerEmitter>> reducers,
         ArrayRef<State> states, const Merge::Level &level,
         const IndexExpr &member);

  /// Leaves the states in the workspace. Returns whether this workgroup is the
  /// last of its group.
  Value arrive();
  /// The states of the whole group, as one list.
  SmallVector<Value> mergeGroup();

  /// The group, which is a member of the next level.
  IndexExpr group;

private:
  IndexValueMap getMap(ArrayRef<int64_t> shape, const IndexExpr &member,
                       const Validity &validity) const;
  /// The states before any element, with `count` along dimension 0.
  SmallVector<Value> getEmptyStates(int64_t count);
  SmallVector<State> mergeStack(const IndexExpr &number);

  Tiler &tiler;
  OpBuilder &builder;
  Location loc;
  ArrayRef<std::unique_ptr<ReducerEmitter>> reducers;
  ArrayRef<State> states;
  const Merge::Level &level;
  IndexExpr member;
  /// The members of this group. Only the last can have fewer than the fan-in.
  Value groupSize;
  /// One for each tile of the states.
  SmallVector<Value> buffers;
  Value counters;
};
} // namespace pumice::tile

Merger::Merger(Tiler &tiler, ArrayRef<std::unique_ptr<ReducerEmitter>> reducers,
               ArrayRef<State> states, const Merge::Level &level,
               const IndexExpr &member)
    : tiler(tiler), builder(tiler.builder), loc(tiler.loc), reducers(reducers),
      states(states), level(level), member(member) {
  group = tiler.addSymbol(tiler.emitScalar(member.floorDiv(level.fanIn)),
                          level.getNumGroups());
  groupSize = tiler.constant(level.fanIn);
  if (level.states % level.fanIn)
    groupSize = arith::MinUIOp::create(
        builder, loc, groupSize,
        tiler.emitScalar(IndexExpr(level.states) - group * level.fanIn));

  auto allocate = [&](int64_t perTile, Type element) {
    return WorkspaceOp::create(
        builder, loc,
        MemRefType::get(tiler.schedule.merge->tiles * perTile, element));
  };
  for (Value tile : flatten(states))
    buffers.push_back(
        allocate(level.states * ShapedType::getNumElements(getShape(tile)),
                 getElementTypeOrSelf(tile)));
  counters = allocate(level.getNumGroups() * Merge::kCounterStride,
                      builder.getI32Type());
}

/// A state lies along the same axis as the output, so that one layout suits the
/// loop before it, the workspace and the stores.
IndexValueMap Merger::getMap(ArrayRef<int64_t> shape, const IndexExpr &member,
                             const Validity &validity) const {
  auto order = to_vector(llvm::seq<int>(1, static_cast<int>(shape.size())));
  for (const Tiler::AxisState &axis : tiler.axes)
    if (axis.group.set & tiler.graph.output.contiguous)
      std::stable_partition(order.begin(), order.end(),
                            [&](int dim) { return dim != axis.tileDim; });
  IndexExpr index = tiler.splitTile * level.states + member;
  for (int dim : order)
    index = index * shape[dim] + IndexExpr::variable(dim, shape[dim]);
  return tiler.bind(shape, index, validity);
}

Value Merger::arrive() {
  for (auto [tile, buffer] : zip(flatten(states), buffers)) {
    IndexValueMap map = getMap(getShape(tile), member, {});
    StoreOp::create(builder, loc, tile, buffer,
                    map.getAttr(builder.getContext()), map.symbols,
                    /*accumulate=*/false);
  }
  Value index = tiler.emitScalar(
      (tiler.splitTile * level.getNumGroups() + group) * Merge::kCounterStride);
  Value ticket = LdsAllocOp::create(
      builder, loc, builder.getType<LdsType>(1, 1, builder.getI32Type()),
      nullptr, nullptr);
  return ArriveOp::create(builder, loc, builder.getI1Type(), counters, index,
                          groupSize, ticket);
}

SmallVector<Value> Merger::getEmptyStates(int64_t count) {
  SmallVector<Value> empty;
  for (auto [reducer, state] : zip(reducers, states)) {
    for (auto [initial, tile] : zip(reducer->init(), state)) {
      SmallVector<int64_t> shape(getShape(tile));
      shape[0] = count;
      auto splat = cast<DenseElementsAttr>(
          initial.getDefiningOp<arith::ConstantOp>().getValue());
      empty.push_back(arith::ConstantOp::create(
          builder, loc, splat.resizeSplat(splat.getType().clone(shape))));
    }
  }
  return empty;
}

/// Loads and merges one stack of the group's states.
SmallVector<State> Merger::mergeStack(const IndexExpr &number) {
  IndexExpr inGroup =
      number * level.stack + IndexExpr::variable(0, level.stack);
  IndexExpr inLevel = group * level.fanIn + inGroup;
  Validity exists = Validity(Bound::within(inGroup, level.fanIn)) &
                    Bound::within(inLevel, level.states);
  SmallVector<Value> loaded;
  for (auto [empty, buffer] : zip(getEmptyStates(level.stack), buffers)) {
    IndexValueMap map = getMap(getShape(empty), inLevel, exists);
    Value tile = LoadOp::create(builder, loc, empty.getType(), buffer,
                                map.getAttr(builder.getContext()), map.symbols);
    bool isZero =
        matchPattern(empty, m_Zero()) || matchPattern(empty, m_AnyZeroFloat());
    loaded.push_back(isZero ? tile : tiler.mask(tile, exists, empty));
  }
  SmallVector<State> merged(states);
  unflatten(loaded, merged);
  if (level.stack > 1)
    for (auto [reducer, state] : zip(reducers, merged))
      state = reducer->mergeStack(state);
  return merged;
}

SmallVector<Value> Merger::mergeGroup() {
  int64_t stacks = llvm::divideCeilSigned(level.fanIn, level.stack);
  if (stacks == 1)
    return flatten(mergeStack(0));
  Value end = builder.createOrFold<arith::DivUIOp>(
      loc,
      builder.createOrFold<arith::AddIOp>(loc, groupSize,
                                          tiler.constant(level.stack - 1)),
      tiler.constant(level.stack));
  Value start = tiler.constant(0);
  return tiler.emitFor(start, end, stacks, getEmptyStates(1),
                       [&](const IndexExpr &number, ValueRange before) {
                         SmallVector<State> merged(states);
                         unflatten(before, merged);
                         for (auto [reducer, state, next] :
                              zip(reducers, merged, mergeStack(number)))
                           state = reducer->merge(state, next);
                         return flatten(merged);
                       });
}

void Tiler::emitMerge(ArrayRef<std::unique_ptr<ReducerEmitter>> reducers,
                      MutableArrayRef<State> states) {
  for (auto [reducer, state] : zip(reducers, states))
    state = reducer->condense(state);
  // A whole tile keeps what it has.
  auto emitIfSplit = [&](function_ref<SmallVector<Value>()> body,
                         ValueRange otherwise) -> SmallVector<Value> {
    if (!isInTail)
      return body();
    return scf::IfOp::create(
               builder, loc, isInTail,
               [&](OpBuilder &, Location) {
                 scf::YieldOp::create(builder, loc, body());
               },
               [&](OpBuilder &, Location) {
                 scf::YieldOp::create(builder, loc, otherwise);
               })
        .getResults();
  };

  IndexExpr member = split;
  for (const Merge::Level &level : schedule.merge->levels) {
    Merger merger(*this, reducers, states, level, member);
    Value isLast = emitIfSplit(
        [&] { return SmallVector<Value>{merger.arrive()}; },
        arith::ConstantIntOp::create(builder, loc, 1, 1).getResult())[0];
    builder.setInsertionPoint(
        scf::IfOp::create(builder, loc, isLast).thenYield());
    unflatten(emitIfSplit([&] { return merger.mergeGroup(); }, flatten(states)),
              states);
    member = merger.group;
  }
}
