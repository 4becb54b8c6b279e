// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Producers and consumers, their channels, and bulk copies.
//
// A stage has two signals. The first passes a round when the stage is full, and
// the second when it is free again. A wait names only the parity of its round,
// which is enough as neither side can get a whole round ahead.

#include "Expansion.h"

#include "pumice/Algebra/Box.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;
using LLVM::ICmpPredicate;

static constexpr int64_t kSignalBytes = 8;

namespace {
/// What fills the stages of a channel.
struct Traffic {
  int64_t boxBytes = 0;
  bool lanesCopy = false;

  static Traffic get(Value channel);
};
} // namespace

Traffic Traffic::get(Value channel) {
  Traffic traffic;
  for (Value buffer :
       cast<PublishOp>(*find_if(channel.getUsers(), llvm::IsaPred<PublishOp>))
           .getBuffers()) {
    if (any_of(buffer.getUsers(), llvm::IsaPred<CopyOp>))
      traffic.lanesCopy = true;
    else
      traffic.boxBytes += cast<LdsType>(buffer.getType()).getStageBytes();
  }
  return traffic;
}

static bool lanesCopy(RolesOp op) {
  return op.getProducer()
      .walk([](CopyOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

Target::RegisterShares Expansion::shareRegisters(RolesOp op) const {
  return workgroup.target->shareRegisters(
      int64_t(1) << workgroup.waveBits, static_cast<int64_t>(op.getResidents()),
      lanesCopy(op));
}

LogicalResult Expansion::expandRoles(RolesOp op) {
  AsyncOps &async = *backend->getAsyncOps();
  Workgroup producers = workgroup.getProducers();
  int64_t consumers = int64_t(1) << workgroup.waveBits;
  if (consumers < kProducerWaves || workgroup.getNumThreads() >= 1024)
    return op.emitOpError("needs a kernel of 4, 8 or 16 waves");
  SmallVector<AsyncOps::Signal> signals;
  WalkResult found = op.walk([&](PublishOp publish) {
    Traffic traffic = Traffic::get(publish.getChannel());
    int64_t arrivals = (traffic.boxBytes > 0) +
                       (traffic.lanesCopy ? producers.getNumThreads() : 0);
    for (int64_t number :
         llvm::seq(publish.getChannel().getType().getStages())) {
      FailureOr<LdsStage> stage =
          getStage(publish, publish.getChannel(), {}, number);
      if (failed(stage))
        return WalkResult::interrupt();
      signals.push_back({getLdsAddress(stage->start), arrivals});
      signals.push_back(
          {getLdsAddress(stage->start + kSignalBytes), consumers});
    }
    return WalkResult::advance();
  });
  if (found.wasInterrupted())
    return failure();
  async.openSignals(signals);

  Target::RegisterShares shares = shareRegisters(op);
  Value wave = async.getUniformWaveId();
  auto branch = scf::IfOp::create(
      b, b.loc, TypeRange(), b.compare(ICmpPredicate::uge, wave, consumers),
      /*addThenBlock=*/true, /*addElseBlock=*/true);
  auto expandIn = [&](Block *block, function_ref<LogicalResult()> body) {
    b.enter(block);
    LogicalResult status = body();
    scf::YieldOp::create(b, b.loc);
    b.leave();
    return status;
  };
  auto produce = [&] {
    async.setRegisters(shares.launch, shares.producer);
    llvm::SaveAndRestore role(backend->roles->isInProducer, true);
    llvm::SaveAndRestore waves(workgroup, producers);
    llvm::SaveAndRestore layout(
        scalarLayout, LinearLayout::deal(TileShape({}), {}, producers.laneBits,
                                         producers.waveBits));
    isFirstProducer = b.compare(ICmpPredicate::eq, wave, consumers);
    if (lanesCopy(op)) {
      LogicalResult status = expandBlock(op.getProducer().front());
      backend->awaitCopies(0, 0);
      return status;
    }
    // The other waves have only their registers to give.
    auto first = scf::IfOp::create(b, b.loc, TypeRange(), isFirstProducer,
                                   /*addThenBlock=*/true,
                                   /*addElseBlock=*/false);
    isFirstProducer = b.integer(1, b.getI1Type());
    return expandIn(first.thenBlock(),
                    [&] { return expandBlock(op.getProducer().front()); });
  };
  auto consume = [&] {
    async.setRegisters(shares.launch, shares.consumer);
    return expandBlock(op.getConsumer().front());
  };
  return success(succeeded(expandIn(branch.thenBlock(), produce)) &&
                 succeeded(expandIn(branch.elseBlock(), consume)));
}

FailureOr<Value> Expansion::getStageAddress(Operation *op, Value buffer,
                                            Value position, int64_t offset) {
  FailureOr<LdsStage> stage = getStage(op, buffer, position, 0);
  if (failed(stage))
    return failure();
  return b.add(getLdsAddress(stage->start + offset), stage->offset);
}

LogicalResult Expansion::expandChannelOp(Operation *op) {
  AsyncOps &async = *backend->getAsyncOps();
  Value channel = op->getOperand(0), position = op->getOperand(1);
  FailureOr<Value> signal = getStageAddress(
      op, channel, position, isa<AcquireOp, ReleaseOp>(op) ? kSignalBytes : 0);
  if (failed(signal))
    return failure();
  Traffic traffic = Traffic::get(channel);

  if (auto release = dyn_cast<ReleaseOp>(op)) {
    Value condition = isFirstCopy((1U << workgroup.laneBits) - 1);
    if (Value given = release.getCondition())
      condition = b.binary<LLVM::AndOp>(condition, getScalar(given));
    async.arrive(*signal, condition);
  } else if (isa<PublishOp>(op)) {
    if (traffic.boxBytes)
      async.arrive(*signal, isFirstCopy(workgroup.getNumThreads() - 1),
                   traffic.boxBytes);
    if (traffic.lanesCopy)
      async.arriveAfterCopies(*signal);
  } else {
    // The producer waits for the round before, which at first counts as passed.
    int64_t stages = cast<LdsType>(channel.getType()).getStages();
    Value round = b.binary<LLVM::UDivOp>(getScalar(position), b.i32(stages));
    // Nothing waits for a wave that does not publish, so it could miss a round.
    bool isForOne = isa<AcquireOp>(op) && !traffic.lanesCopy;
    async.awaitSignal(*signal, b.mask(b.add(round, isa<AcquireOp>(op)), 1),
                      isForOne ? isFirstProducer : Value());
    if (isa<ReceiveOp>(op) && traffic.lanesCopy)
      async.fenceForDots();
  }
  return success();
}

LogicalResult Expansion::expandBulkCopy(BulkCopyOp op) {
  auto alloc = op.getBuffer().getDefiningOp<LdsAllocOp>();
  unsigned bits = alloc.getType().getElementType().getIntOrFloatBitWidth();
  std::optional<Box> box =
      Box::match(op.getMap().getValue(), alloc.getSwizzleBases(), bits);
  if (!box)
    return op.emitOpError("needs a map that is a box, and a buffer in panels; "
                          "let tile-assign-roles choose the kind of copy");
  Lengths extents = map_to_vector(box->sides, std::mem_fn(&Box::Side::extent));
  Lengths strides = map_to_vector(box->sides, std::mem_fn(&Box::Side::stride));
  auto ifDynamic = [&](const Lengths &lengths) {
    return lengths.isStatic() ? nullptr : b.getAttr<rock::LengthsAttr>(lengths);
  };
  auto map = b.getAttr<TensorMapAttr>(
      cast<BlockArgument>(op.getSource()).getArgNumber(),
      box->base * (bits / 8), bits / 8,
      b.getDenseI64ArrayAttr(getNominalShape(extents)),
      b.getDenseI64ArrayAttr(getNominalShape(strides)),
      b.getDenseI64ArrayAttr(
          map_to_vector(box->sides, std::mem_fn(&Box::Side::size))),
      ifDynamic(extents), ifDynamic(strides));

  FailureOr<Value> signal =
      getStageAddress(op, op.getChannel(), op.getPosition(), 0);
  if (failed(signal))
    return failure();
  Indexer indexer = getUniformIndexer(op);
  Value isValid = indexer.emitCondition(box->validity);
  for (const Box::Piece &piece : box->pieces) {
    SmallVector<Value> origin;
    for (auto [side, shift] : zip(box->sides, piece.shifts))
      origin.push_back(indexer.emit(side.origin + shift));
    if (isValid)
      origin.back() = b.select(isValid, origin.back(), b.i32(-1));
    FailureOr<Value> destination =
        getStageAddress(op, op.getBuffer(), op.getPosition(), piece.offset);
    if (failed(destination))
      return failure();
    backend->getAsyncOps()->copyBox(map, origin, *destination, *signal,
                                    isFirstProducer);
  }
  return success();
}
