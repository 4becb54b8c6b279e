// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Walks the schedule's tree of loops.

#include "Reducers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pumice;
using namespace pumice::tile;

Tiler::Scope::Scope(Tiler &tiler, VariableSet hidden)
    : tiler(tiler), axes(tiler.axes), tileExtents(tiler.tileExtents),
      numSymbols(tiler.symbols.size()), tiles(tiler.tiles),
      operands(std::exchange(tiler.operands, {})) {
  for (Value original : make_first_range(tiles))
    if (getVaryingDims(original) & hidden)
      tiler.tiles.erase(original);
}

Tiler::Scope::~Scope() {
  tiler.axes = std::move(axes);
  tiler.tileExtents = std::move(tileExtents);
  tiler.symbols.truncate(numSymbols);
  tiler.symbolExtents.truncate(numSymbols);
  tiler.tiles = std::move(tiles);
  tiler.operands = std::move(operands);
}

//===----------------------------------------------------------------------===//
// Values in LDS
//===----------------------------------------------------------------------===//

static const KeptValue *findKept(const Schedule &schedule, Value original) {
  const KeptValue *kept = find_if(schedule.kept, [&](const KeptValue &kept) {
    return kept.step->value == original;
  });
  return kept == schedule.kept.end() ? nullptr : kept;
}

bool Tiler::isKept(Value original) const {
  const KeptValue *kept = findKept(schedule, original);
  return kept && (open.size() < 2 || open[1].index != kept->writer);
}

IndexValueMap Tiler::getKeptMap(const KeptValue &kept) const {
  IndexExpr index;
  for (auto [axis, stride] : zip(axes, kept.strides)) {
    bool isWhole = axis.group.set & kept.dims;
    index = index +
            (isWhole ? getPosition(axis) : getPositionInTile(axis)) * stride;
  }
  return bind(getTileShape(kept.step->dims), index, {});
}

Value Tiler::readKept(Value original) {
  while (!buffers.contains(original))
    emitNextLoop();
  IndexValueMap map = getKeptMap(*findKept(schedule, original));
  return LdsLoadOp::create(builder, original.getLoc(), getTileType(original),
                           buffers[original], map.getAttr(builder.getContext()),
                           map.symbols, nullptr);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// The largest first, as they can be on their way while the others are reduced.
void Tiler::emitStores(const Loop &loop) {
  auto stores = filter_to_vector(loop.steps, [](const Step *step) {
    return step->kind == Step::Kind::Store;
  });
  stable_sort(stores, [](const Step *a, const Step *b) {
    return llvm::popcount(a->dims) > llvm::popcount(b->dims);
  });
  for (const Step *step : stores)
    emitStore(cast<rock::StoreOp>(step->op));
}

void Tiler::emitNextLoop() {
  assert(!open.back().pending.empty() && "the schedule lacks a loop");
  emitLoop(open.back().pending.consume_front());
}

SmallVector<Value> Tiler::emitFor(
    Value lower, Value upper, const Length &extent, ValueRange state,
    function_ref<SmallVector<Value>(const IndexExpr &, ValueRange)> body) {
  auto op = scf::ForOp::create(builder, loc, lower, upper, constant(1), state,
                               [](auto &&...) {});
  op->setAttr(kStagesAttr,
              builder.getI64IntegerAttr(schedule.config.numStages));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(op.getBody());
  SmallVector<Value> after =
      body(addSymbol(op.getInductionVar(), extent), op.getRegionIterArgs());
  scf::YieldOp::create(builder, loc, after);
  return op.getResults();
}

/// This workgroup's part of the tiles from `lower` to `upper`, which are null
/// for all. The shares differ by at most one, however few tiles a mask leaves.
std::pair<Value, Value> Tiler::getShare(const Loop &loop, Value lower,
                                        Value upper) {
  lower = lower ? lower : constant(0);
  upper = upper ? upper : emitScalar(countTiles(loop.dims));
  if (loop.splits == 1)
    return {lower, upper};
  auto add = [&](Value a, Value b) {
    return builder.createOrFold<arith::AddIOp>(loc, a, b);
  };
  Value count = builder.createOrFold<arith::SubIOp>(loc, upper, lower);
  Value splits = constant(loop.splits);
  Value each = builder.createOrFold<arith::DivUIOp>(loc, count, splits);
  Value rest = builder.createOrFold<arith::RemUIOp>(loc, count, splits);
  auto getStart = [&](const IndexExpr &share) {
    Value number = emitScalar(share);
    Value start =
        add(lower, builder.createOrFold<arith::MulIOp>(loc, number, each));
    return add(start, builder.createOrFold<arith::MinUIOp>(loc, number, rest));
  };
  // A whole tile has share 0, which starts where it should.
  Value start = getStart(split), end = getStart(split + 1);
  if (isInTail)
    end = arith::SelectOp::create(builder, loc, isInTail, end, upper);
  return {start, end};
}

/// Tells later passes what the waves of the loop at `index` are to do.
static void requestRoles(scf::ForOp op, const Schedule &schedule,
                         unsigned index) {
  Builder builder(op);
  if (schedule.loops[index].isPingPong)
    op->setAttr(kPingPongAttr, builder.getUnitAttr());
  const std::optional<Roles> &roles = schedule.roles;
  if (!roles || roles->loop != index)
    return;
  op->setAttr(kChannelStagesAttr, builder.getI64IntegerAttr(roles->buffers));
  op->setAttr(kResidentsAttr, builder.getI64IntegerAttr(roles->residents));
  if (roles->maxGrid)
    op->setAttr(kMaxGridAttr, builder.getI64IntegerAttr(roles->maxGrid));
}

void Tiler::emitLoop(unsigned index) {
  const Loop &loop = schedule.loops[index];
  llvm::SaveAndRestore location(
      loc, loop.reducers.empty() ? loc : loop.reducers[0].step->op->getLoc());
  llvm::SaveAndRestore readable(getReadable);
  auto reducers = map_to_vector(loop.reducers, [&](const Reducer &reducer) {
    return ReducerEmitter::create(*this, reducer, loop);
  });
  const KeptValue *kept = find_if(schedule.kept, [&](const KeptValue &kept) {
    return kept.writer == index;
  });
  Value buffer;
  if (kept != schedule.kept.end())
    buffer = buffers[kept->step->value] = LdsAllocOp::create(
        builder, kept->step->value.getLoc(),
        builder.getType<LdsType>(1, kept->size,
                                 getElementTypeOrSelf(kept->step->value)),
        nullptr, nullptr);

  bool merges = schedule.merge && schedule.merge->loop == index;
  // From here on, no two workgroups of a split compute the same.
  if (merges)
    isFirstSplit = {};

  SmallVector<ReducerEmitter::State> states;
  auto emitTrip = [&](const IndexExpr &tile, ValueRange before) {
    setTileNumbers(loop.dims, tile);
    open.push_back({index, loop.children});
    emitStores(loop);
    if (buffer) {
      Value value = emit(kept->step->value);
      IndexValueMap map = getKeptMap(*kept);
      LdsStoreOp::create(builder, buffer.getLoc(), value, buffer,
                         map.getAttr(builder.getContext()), map.symbols,
                         nullptr);
    }
    SmallVector<Value> after;
    for (auto [reducer, state] : zip(reducers, states))
      after.append(reducer->update(before.slice(after.size(), state.size())));
    while (!open.back().pending.empty())
      emitNextLoop();
    open.pop_back();
    return after;
  };

  {
    // What a loop over a single tile computes is still good after it, unless it
    // is masked as attention's is.
    std::optional<Scope> scope;
    if (loop.tiledDims || any_of(loop.reducers, [](const Reducer &reducer) {
          return reducer.kind == ReducerKind::Attention;
        }))
      scope.emplace(*this, loop.tiledDims);
    if (loop.widening > 1) {
      AxisState &axis = axes[schedule.getInnermostAxis(loop)];
      tileExtents[axis.tileDim] = axis.tile *= loop.widening;
    }
    // A reducer that skips trips has its loop to itself.
    Value lower, upper;
    for (std::unique_ptr<ReducerEmitter> &reducer : reducers) {
      std::tie(lower, upper) = reducer->getTripRange();
      states.push_back(reducer->init());
    }
    IndexExpr first = loop.splits > 1 ? split * loop.trips : 0;
    auto emitFromFirst = [&](const IndexExpr &trip, ValueRange before) {
      return emitTrip(first + trip, before);
    };
    SmallVector<Value> state = flatten(states);
    // Under a mask, a share of at most one tile may be none.
    if (!loop.repeats() && !lower) {
      state = emitTrip(first, state);
    } else if (!lower && !loop.isDynamic &&
               loop.trips * loop.splits == loop.tiles &&
               !(merges && isInTail)) {
      lower = constant(0);
      state = emitFor(lower, constant(loop.trips), loop.trips, state,
                      emitFromFirst);
    } else {
      std::tie(lower, upper) = getShare(loop, lower, upper);
      state = emitFor(lower, upper, countTiles(loop.dims), state, emitTrip);
    }
    if (auto emitted =
            state.empty() ? nullptr : state[0].getDefiningOp<scf::ForOp>())
      requestRoles(emitted, schedule, index);
    unflatten(state, states);
  }
  if (merges)
    emitMerge(reducers, states);
  for (auto [reducer, state] : zip(reducers, states))
    reducer->finish(state);
}

void Tiler::run(Value workgroup) {
  locateWorkgroup(workgroup);
  const Loop &root = schedule.loops[0];
  open.push_back({0, root.children});
  emitStores(root);
  while (!open.back().pending.empty())
    emitNextLoop();
}
