// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "AsyncDots.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Algebra/LayoutConversion.h"
#include "pumice/Algebra/WaveRead.h"
#include "pumice/Algebra/WaveSplit.h"

namespace pumice::tile {
#define GEN_PASS_DEF_STAGETHROUGHLDS
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

static bool feedsDot(ConvertLayoutOp op) {
  return any_of(op->getUsers(), llvm::IsaPred<DotOp>);
}

/// Staging a result should not cost a kernel its occupancy, so a round takes
/// about what the operands of the dots do. It cannot take their place if a
/// producer is to fill that for the next tile.
static int64_t getRoundBytes(func::FuncOp kernel) {
  constexpr int64_t kMost = 64 * 1024;
  if (any_of(kernel.getOps<scf::ForOp>(),
             [](scf::ForOp loop) { return loop->hasAttr(kChannelStagesAttr); }))
    return kLeastRoundBytes;
  int64_t bytes = 0;
  kernel.walk([&](ConvertLayoutOp op) {
    if (feedsDot(op))
      bytes += op.getType().getNumElements() * getElementBits(op) / 8;
  });
  return std::clamp(bytes, kLeastRoundBytes, kMost);
}

/// The position bits that number the rounds. They are register bits of the
/// reader, so each round fills whole registers. If they are the writer's too,
/// no thread sits out a round.
static Bits chooseRoundBits(ConvertLayoutOp op, ArrayRef<Bits> vector,
                            unsigned elementBits, int64_t roundBytes) {
  if (feedsDot(op))
    return 0;
  const LinearLayout &from = *getLayout(op.getSource());
  Bits allowed = getSupport(getLayout(op)->registers) & ~getSupport(vector);
  Bases common;
  for (const Bases *bases : {&from.lanes, &from.waves, &from.registers})
    common.append(splitBits(getSupport(*bases) & allowed));
  Bits rounds = 0;
  for (int64_t bytes = from.shape.getNumElements() * elementBits / 8;
       bytes > roundBytes && !common.empty(); bytes /= 2)
    rounds |= common.pop_back_val();
  return rounds;
}

/// Splits the number of an element into its round and its place in that round.
static std::pair<IndexExpr, IndexExpr> splitElement(IndexExpr element,
                                                    Bits rounds) {
  IndexExpr round;
  Bases bits = splitBits(rounds);
  for (Bits bit : reverse(bits)) {
    round = round * 2 + element.floorDiv(bit).mod(2);
    element = element.floorDiv(2 * int64_t(bit)) * bit + element.mod(bit);
  }
  return {round, element};
}

static Value stage(OpBuilder &builder, ConvertLayoutOp op, Value source,
                   ArrayRef<Bits> vector, const Target &target,
                   int64_t roundBytes) {
  Location loc = op.getLoc();
  const LinearLayout &from = *getLayout(source), &to = *getLayout(op);
  Type element = getElementTypeOrSelf(source);
  Bits rounds = chooseRoundBits(op, vector, getElementBits(source), roundBytes);
  unsigned bits = getElementBits(source);
  std::optional<Fetch> fetch;
  if (feedsDot(op))
    fetch = chooseFetch(from.registers, to, bits, target);
  if (fetch) {
    vector = fetch->getVector();
    // A wider write must not leave the read's lanes only half of the banks.
    if (size_t next = vector.size();
        bits << next < 128 && next < from.registers.size() &&
        fetch->suits(from.registers) &&
        is_contained(fetch->layout.lanes, from.registers[next]))
      vector = ArrayRef(from.registers).take_front(next + 1);
  }
  Bases swizzle = chooseSwizzle(from, fetch ? fetch->layout : to, vector,
                                rounds, bits, target);
  Value buffer = LdsAllocOp::create(
      builder, loc,
      builder.getType<LdsType>(
          1, from.shape.getNumElements() >> llvm::popcount(rounds), element),
      builder.getDenseI32ArrayAttr(
          SmallVector<int32_t>(swizzle.begin(), swizzle.end())),
      nullptr);

  IndexMap map = IndexValueMap::getIdentity(from.shape).map;
  auto [round, place] = splitElement(map.index, rounds);
  auto getMap = [&](const IndexExpr &index, const Validity &validity) {
    return builder.getAttr<rock::MapAttr>(
        IndexMap{map.extents, map.numDims, index, validity});
  };
  Value result;
  for (int64_t number = 0; number < 1 << llvm::popcount(rounds); ++number) {
    Bound inRound(round, number, number);
    LdsStoreOp::create(builder, loc, source, buffer, getMap(place, inRound), {},
                       nullptr);
    Value part = LdsLoadOp::create(builder, loc, getTileType(to, element),
                                   buffer, getMap(place, {}), {}, nullptr);
    // The choice is fixed for each register, so it costs no instruction.
    if (result)
      part = arith::SelectOp::create(
          builder, loc,
          ValidOp::create(builder, loc, getTileType(to, builder.getI1Type()),
                          getMap(0, inRound), {}),
          part, result);
    result = part;
  }
  return result;
}

/// Converts a tile to integers of `bits`, or to `type`, keeping its low bits.
static Value castBits(OpBuilder &builder, Value tile, Type type) {
  Location loc = tile.getLoc();
  auto as = [&](Type element) {
    return getTileType(*getLayout(tile), element);
  };
  unsigned from = getElementBits(tile), to = type.getIntOrFloatBitWidth();
  tile = builder.createOrFold<arith::BitcastOp>(
      loc, as(builder.getIntegerType(from)), tile);
  if (from < to)
    tile = arith::ExtUIOp::create(builder, loc, as(builder.getIntegerType(to)),
                                  tile);
  else
    tile = arith::TruncIOp::create(builder, loc, as(builder.getIntegerType(to)),
                                   tile);
  return builder.createOrFold<arith::BitcastOp>(loc, as(type), tile);
}

static void stageIfNeeded(ConvertLayoutOp op, const Target &target,
                          int64_t roundBytes) {
  Value source = op.getSource();
  const LinearLayout &from = *getLayout(source), &to = *getLayout(op);
  unsigned bits = getElementBits(source);
  ConversionPlan plan = planConversion(from, to, bits);
  if (plan.kind != ConversionPlan::Kind::Lds)
    return;
  OpBuilder builder(op);
  bool isWidened = getLdsElementBits(from, to, plan.vector, bits) != bits;
  if (isWidened)
    source = castBits(builder, source, builder.getI8Type());
  Value result = stage(builder, op, source, plan.vector, target, roundBytes);
  if (isWidened)
    result = castBits(builder, result, op.getType().getElementType());
  op.replaceAllUsesWith(result);
  op.erase();
}

/// Moves the read of a staged tile down to its first use. Then the stores of a
/// dot's operands come together, and one barrier serves both.
static void sinkToFirstUse(LdsLoadOp load) {
  Operation *first = nullptr;
  for (Operation *user : load->getUsers()) {
    user = load->getBlock()->findAncestorOpInBlock(*user);
    if (!first || user->isBeforeInBlock(first))
      first = user;
  }
  bool isRewritten = any_of(load.getBuffer().getUsers(), [&](Operation *user) {
    return isa<LdsStoreOp>(user) && (user->getBlock() != load->getBlock() ||
                                     load->isBeforeInBlock(user));
  });
  if (first && !isRewritten &&
      load.getBuffer().getParentBlock() == load->getBlock())
    load->moveBefore(first);
}

/// Whether a wave may work in `branch` on values that another wave has tested.
static bool crossesWaves(scf::IfOp branch, ExceedsOp test) {
  Value tested = test.getValues();
  auto isElsewhere = [&](Value tile) {
    return isTile(tile) && getShape(tile) == getShape(tested) &&
           getLayout(tile)->waves != getLayout(tested)->waves;
  };
  return any_of(*branch.thenBlock(), [&](Operation &op) {
    return isa<LdsAllocOp>(op) || any_of(op.getOperands(), isElsewhere);
  });
}

static void takeAlwaysIfShared(scf::IfOp branch) {
  auto exceeds = branch.getCondition().getDefiningOp<ExceedsOp>();
  if (!exceeds || !crossesWaves(branch, exceeds))
    return;
  scf::YieldOp yield = branch.thenYield();
  branch->getBlock()->getOperations().splice(
      branch->getIterator(), branch.thenBlock()->getOperations());
  branch.replaceAllUsesWith(yield.getOperands());
  yield.erase();
  branch.erase();
}

namespace {
struct StageThroughLdsPass
    : tile::impl::StageThroughLdsBase<StageThroughLdsPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    FailureOr<Workgroup> workgroup = Workgroup::get(kernel);
    if (failed(workgroup) || failed(verifyLayouts(kernel, *workgroup)))
      return signalPassFailure();
    int64_t roundBytes = getRoundBytes(kernel);
    stageAsyncDots(kernel, *workgroup);
    kernel.walk([&](ConvertLayoutOp op) {
      stageIfNeeded(op, *workgroup->target, roundBytes);
    });
    kernel.walk(takeAlwaysIfShared);
    SmallVector<LdsLoadOp> loads;
    kernel.walk([&](LdsLoadOp load) { loads.push_back(load); });
    for_each(loads, sinkToFirstUse);
  }
};
} // namespace
