// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Before, and after with a grid that fits the chip:
//
//     for t:                     producer:              consumer:
//       store(load(t))             for t:                 for t:
//       dot(view())                  acquire(t)             receive(t)
//     epilogue                       copy(t)                dot(view(t))
//                                    publish(t)             release(t)
//                                                         epilogue
//
// No barrier is left in the loop, so the groups of consumers drift apart. One
// then multiplies while another does the arithmetic of its trip.

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "AsyncDots.h"
#include "DirectCopies.h"
#include "Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "pumice/Algebra/Box.h"
#include "llvm/ADT/MapVector.h"

namespace pumice::tile {
#define GEN_PASS_DEF_ASSIGNROLES
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

namespace {
/// An operand that the producer takes over.
struct Transfer {
  LoadOp load;
  LdsStoreOp store;
  /// Of a `tile.copy`; none for a box.
  std::optional<LinearLayout> layout;
  Value buffer = {};
};

/// The operands that one dot is the first to need in a trip, or those that the
/// whole loop keeps.
struct Channel {
  SmallVector<Transfer, 2> transfers;
  /// The last dot or the loop.
  Operation *last = nullptr;
  Value signals;
};

struct Request {
  int64_t stages, residents, maxGrid;
};

class RoleAssigner {
public:
  RoleAssigner(scf::ForOp loop, Request request, const Workgroup &workgroup)
      : loop(loop), kernel(loop->getParentOfType<func::FuncOp>()),
        request(request), workgroup(workgroup), builder(loop),
        loc(loop.getLoc()) {}

  void run();

private:
  bool addScalar(Value value);
  void addTransfer(LdsStoreOp store);
  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(builder, loc, value, 32);
  }
  void emitTiles(Region &role, function_ref<scf::ForOp(Value)> emitTile,
                 function_ref<void(scf::ForOp, Value, Value)> fillTrip);
  scf::ForOp cloneScalars(Value tile, IRMapping &mapping);
  void produce(Channel &channel, Value position, const IRMapping &mapping);
  void consume(Channel &channel, Operation *first, Value position);
  bool takesTurns() const {
    return std::min<int64_t>(grid.getMax(), INT32_MAX) > request.maxGrid;
  }
  Value countTiles(Value tile) {
    return builder.createOrFold<arith::DivUIOp>(loc, tile,
                                                constant(request.maxGrid));
  }

  scf::ForOp loop;
  func::FuncOp kernel;
  Request request;
  const Workgroup &workgroup;
  OpBuilder builder;
  Location loc;
  llvm::MapVector<Operation *, Channel> channels;
  /// What the producer must compute too.
  DenseSet<Operation *> scalars;
  /// In tiles.
  Length grid;
};
} // namespace

/// Whether the producer can compute `value`.
bool RoleAssigner::addScalar(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return value == loop.getInductionVar() ||
           value.getParentBlock() == &kernel.front();
  if (scalars.contains(op))
    return true;
  if (isTile(value) || op->getNumRegions() ||
      !(isPure(op) || readsConstantMemory(op)) ||
      !all_of(op->getOperands(), [&](Value x) { return addScalar(x); }))
    return false;
  scalars.insert(op);
  return true;
}

void RoleAssigner::addTransfer(LdsStoreOp store) {
  auto load = store.getValue().getDefiningOp<LoadOp>();
  auto alloc = store.getBuffer().getDefiningOp<LdsAllocOp>();
  if (!load || !readsConstantMemory(load) ||
      alloc->getBlock() != store->getBlock() ||
      store.getMap().getValue() !=
          IndexValueMap::getIdentity(TileShape(getShape(load))).map)
    return;
  SmallVector<Operation *> dots;
  for (Operation *user : alloc->getUsers()) {
    if (user != store && (!isa<LdsViewOp>(user) || user->getParentOp() != loop))
      return;
    llvm::append_range(dots, user->getUsers());
  }
  Transfer transfer{load, store, std::nullopt};
  bool isBox = isa<BlockArgument>(load.getBuffer()) &&
               Box::match(load.getMap().getValue(), alloc.getSwizzleBases(),
                          getElementBits(load));
  auto isAwaited = [](Operation *dot) {
    return dot->hasOneUse() && isa<AwaitDotsOp>(*dot->user_begin()) &&
           dot->user_begin()->getBlock() == dot->getBlock();
  };
  if (dots.empty() || !all_of(dots, isAwaited) ||
      !(isBox || (transfer.layout =
                      prepareDirectCopy(store, workgroup.getProducers()))) ||
      !all_of(load->getOperands(), [&](Value x) { return addScalar(x); }))
    return;
  if (store->getParentOp() != loop)
    dots = {loop};
  sort(dots, std::mem_fn(&Operation::isBeforeInBlock));
  Channel &channel = channels[dots.front()];
  channel.transfers.push_back(transfer);
  if (!channel.last || channel.last->isBeforeInBlock(dots.back()))
    channel.last = dots.back();
}

/// Fills one role. `emitTile` takes the number of a tile of the grid, and gives
/// the loop that it has. `fillTrip` takes both, and the position of a trip.
void RoleAssigner::emitTiles(
    Region &role, function_ref<scf::ForOp(Value)> emitTile,
    function_ref<void(scf::ForOp, Value, Value)> fillTrip) {
  builder.createBlock(&role);
  Value tile = WorkgroupIdOp::create(builder, loc, builder.getI32Type());
  Value start = constant(0);
  scf::ForOp tiles;
  if (takesTurns()) {
    Value end = grid.isStatic()
                    ? constant(grid.getFactor())
                    : IndexOp::create(builder, loc, builder.getI32Type(),
                                      builder.getAttr<rock::MapAttr>(
                                          IndexMap::get({}, grid)),
                                      ValueRange());
    tiles =
        scf::ForOp::create(builder, loc, tile, end, constant(request.maxGrid),
                           start, [](auto &&...) {});
    builder.setInsertionPointToStart(tiles.getBody());
    tile = tiles.getInductionVar();
    start = tiles.getRegionIterArg(0);
  }
  scf::ForOp trips = emitTile(tile);
  OpBuilder before(trips);
  Value offset =
      before.createOrFold<arith::SubIOp>(loc, start, trips.getLowerBound());
  if (tiles) {
    Value end = builder.createOrFold<arith::MaxSIOp>(loc, trips.getLowerBound(),
                                                     trips.getUpperBound());
    end = arith::AddIOp::create(builder, loc, end, offset);
    scf::YieldOp::create(builder, loc, end);
  }
  builder.setInsertionPointToStart(trips.getBody());
  fillTrip(
      trips, tile,
      arith::AddIOp::create(builder, loc, trips.getInductionVar(), offset));
}

scf::ForOp RoleAssigner::cloneScalars(Value tile, IRMapping &mapping) {
  auto cloneFrom = [&](Block &block, OpBuilder &to) {
    for (Operation &op : block)
      if (isa<WorkgroupIdOp>(op))
        mapping.map(op.getResult(0), tile);
      else if (scalars.contains(&op))
        to.clone(op, mapping);
  };
  cloneFrom(kernel.front(), builder);
  auto trips = scf::ForOp::create(builder, loc,
                                  mapping.lookupOrDefault(loop.getLowerBound()),
                                  mapping.lookupOrDefault(loop.getUpperBound()),
                                  mapping.lookupOrDefault(loop.getStep()));
  mapping.map(loop.getInductionVar(), trips.getInductionVar());
  OpBuilder inside = OpBuilder::atBlockBegin(trips.getBody());
  cloneFrom(*loop.getBody(), inside);
  return trips;
}

void RoleAssigner::produce(Channel &channel, Value position,
                           const IRMapping &mapping) {
  AcquireOp::create(builder, loc, channel.signals, position);
  SmallVector<Value> buffers;
  for (auto &[load, store, layout, buffer] : channel.transfers) {
    auto operands = map_to_vector(load->getOperands(), [&](Value operand) {
      return mapping.lookupOrDefault(operand);
    });
    ValueRange symbols = ValueRange(operands).drop_front();
    if (layout)
      CopyOp::create(
          builder, load.getLoc(), operands[0], buffer, load.getMap(), symbols,
          getTileType(*layout, store.getValue().getType().getElementType()),
          position);
    else
      BulkCopyOp::create(builder, load.getLoc(), operands[0], buffer,
                         channel.signals, position, load.getMap(), symbols);
    buffers.push_back(buffer);
  }
  PublishOp::create(builder, loc, channel.signals, position, buffers);
}

void RoleAssigner::consume(Channel &channel, Operation *first, Value position) {
  for (Transfer &transfer : channel.transfers) {
    Value old = transfer.store.getBuffer();
    transfer.store.erase();
    for (Operation *view : old.getUsers())
      cast<LdsViewOp>(view).getTripMutable().assign(position);
    old.replaceAllUsesWith(transfer.buffer);
  }
  builder.setInsertionPoint(first);
  ReceiveOp::create(builder, loc, channel.signals, position);
  builder.setInsertionPointAfter(first == loop ? first
                                               : *channel.last->user_begin());
  ReleaseOp::create(builder, loc, channel.signals, position, nullptr);
}

void RoleAssigner::run() {
  auto size = kernel->getAttrOfType<IntegerAttr>(kGridAttr);
  if (!size || !addScalar(loop.getLowerBound()) ||
      !addScalar(loop.getUpperBound()) || !addScalar(loop.getStep()))
    return;
  rock::DynamicAttr dynamic = rock::getDynamic(kernel);
  int64_t typicalGrid = size.getValue().getSExtValue();
  grid = dynamic && dynamic.getGrid() ? Length::of(dynamic.getGrid().getValue())
                                      : typicalGrid;
  for (LdsStoreOp store : loop.getOps<LdsStoreOp>())
    addTransfer(store);
  if (channels.empty())
    return;
  auto inTrips = to_vector(channels.keys());
  sort(inTrips, std::mem_fn(&Operation::isBeforeInBlock));
  for (LdsStoreOp store : kernel.getOps<LdsStoreOp>())
    addTransfer(store);

  auto work =
      to_vector(make_pointer_range(kernel.front().without_terminator()));
  builder.setInsertionPoint(kernel.front().getTerminator());
  for (auto &[first, channel] : channels) {
    int64_t stages = first == loop ? 1 + takesTurns() : request.stages;
    for (Transfer &transfer : channel.transfers) {
      auto old = transfer.store.getBuffer().getDefiningOp<LdsAllocOp>();
      transfer.buffer = LdsAllocOp::create(
          builder, old.getLoc(),
          builder.getType<LdsType>(stages, old.getType().getSize(),
                                   old.getType().getElementType()),
          old.getSwizzleAttr(), nullptr);
    }
    channel.signals = LdsAllocOp::create(
        builder, loc, builder.getType<LdsType>(stages, 2, builder.getI64Type()),
        nullptr, nullptr);
  }
  auto roles = RolesOp::create(builder, loc, request.residents);

  IRMapping mapping;
  emitTiles(
      roles.getProducer(),
      [&](Value tile) { return cloneScalars(tile, mapping); },
      [&](scf::ForOp trips, Value tile, Value position) {
        builder.setInsertionPoint(trips.getBody()->getTerminator());
        for (Operation *dot : inTrips)
          produce(channels[dot], position, mapping);
        builder.setInsertionPoint(trips);
        if (channels.contains(loop))
          produce(channels[loop], countTiles(tile), mapping);
      });
  emitTiles(
      roles.getConsumer(),
      [&](Value tile) {
        for (Operation *op : work) {
          op->moveBefore(builder.getBlock(), builder.getBlock()->end());
          if (isa<WorkgroupIdOp>(op))
            op->getResult(0).replaceAllUsesWith(tile);
        }
        return loop;
      },
      [&](scf::ForOp, Value tile, Value position) {
        for (Operation *dot : inTrips)
          consume(channels[dot], dot, position);
        builder.setInsertionPoint(loop);
        if (channels.contains(loop))
          consume(channels[loop], loop, countTiles(tile));
      });
  deferAwaits(loop);

  // What is left to the consumers goes through registers.
  loop->setAttr(kStagesAttr, builder.getI64IntegerAttr(3));
  kernel->setAttr(kGridAttr, builder.getI64IntegerAttr(
                                 std::min(typicalGrid, request.maxGrid)));
  if (dynamic && takesTurns())
    kernel->setAttr(rock::kDynamicAttr,
                    dynamic.withGrid(Length::clamp(grid, 0, request.maxGrid)));
  rock::eraseDeadOps(kernel);
}

namespace {
struct AssignRolesPass : tile::impl::AssignRolesBase<AssignRolesPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    FailureOr<Workgroup> workgroup = Workgroup::get(kernel);
    if (failed(workgroup))
      return signalPassFailure();
    std::optional<std::pair<scf::ForOp, Request>> chosen;
    kernel.walk([&](scf::ForOp loop) {
      auto take = [&](StringRef name, int64_t most, int64_t otherwise) {
        auto given = dyn_cast_or_null<IntegerAttr>(loop->removeAttr(name));
        return given && given.getValue().isStrictlyPositive()
                   ? static_cast<int64_t>(
                         given.getValue().getLimitedValue(most))
                   : otherwise;
      };
      Request request{take(kChannelStagesAttr, 8, 0),
                      take(kResidentsAttr, 4, 1),
                      take(kMaxGridAttr, INT32_MAX, INT32_MAX)};
      if (request.stages > 1 && loop->getParentOp() == kernel &&
          getConstantIntValue(loop.getStep()) == 1 &&
          loop.getInductionVar().getType().isInteger(32))
        chosen = {loop, request};
    });
    const Family &family = workgroup->target->family;
    if (chosen && family.hasWaveRoles && kernel.getOps<RolesOp>().empty() &&
        workgroup->getNumThreads() < 1024)
      RoleAssigner(chosen->first, chosen->second, *workgroup).run();
  }
};
} // namespace
