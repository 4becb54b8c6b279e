// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "AnchorLayouts.h"
#include "Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Algebra/ThreadMap.h"
#include "pumice/Algebra/WaveRead.h"
#include "pumice/Algebra/WaveSplit.h"
#include "llvm/ADT/SetVector.h"

namespace pumice::tile {
#define GEN_PASS_DEF_ASSIGNLAYOUTS
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

/// The first use, by a dot as an operand or else by a store, of something that
/// is computed from `tile` and has its shape. Failing that, of any shape.
static OpOperand *findSink(Value tile) {
  llvm::SetVector<Value> reached;
  reached.insert(tile);
  OpOperand *best = nullptr;
  auto getRank = [&](OpOperand *use) {
    return std::pair(getShape(use->get()) == getShape(tile),
                     isa<DotOp>(use->getOwner()));
  };
  for (size_t i = 0; i < reached.size(); ++i) {
    for (OpOperand &use : reached[i].getUses()) {
      Operation *user = use.getOwner();
      if (isa<StoreOp, LdsStoreOp>(user) ||
          (isa<DotOp>(user) && use.getOperandNumber() != 2)) {
        if (!best || getRank(&use) > getRank(best))
          best = &use;
      } else if (isa<scf::YieldOp>(user)) {
        reached.insert(user->getParentOp()->getResult(use.getOperandNumber()));
      } else if (user->getNumResults() == 1 && isTile(user->getResult(0))) {
        reached.insert(user->getResult(0));
      }
    }
  }
  return best;
}

/// The load that `tile` is computed from element by element, or null.
static Operation *getSource(Value tile) {
  Operation *op = tile.getDefiningOp();
  while (op && op->hasTrait<OpTrait::Elementwise>() && op->getNumOperands())
    op = op->getOperand(isa<arith::SelectOp>(op)).getDefiningOp();
  return isGlobalRead(op) ? op : nullptr;
}

/// The position bits of `tile` by their stride in memory, if it has a source.
static Bases getSourceOrder(Value tile) {
  Operation *load = getSource(tile);
  return load ? sortBitsByStride(getAccessPattern(load)) : Bases();
}

static DotUse::Run getRun(DotOp dot, unsigned side) {
  Operation *load = getSource(dot.getOperand(side));
  if (!load)
    return {};
  unsigned bits = std::max(getElementBits(load->getResult(0)), 4U);
  IndexMap map = getAccessPattern(load);
  TileShape shape(map.getShape()), result(getShape(dot));
  DotUse::Run run{{},
                  llvm::Log2_32(std::max(8 * kLeastBytesAcrossK / bits, 2U))};
  Bases order = sortBitsByStride(map);
  if (order.empty() || !shape.rescale(order[0], result))
    return run;
  // A mask that can end within the vector breaks it up.
  for (unsigned count = countContiguousBits(map, order, bits);
       count >= run.least && run.bits.empty(); --count) {
    Bases vector(ArrayRef(order).take_front(count));
    Bases threads(ArrayRef(order).drop_front(count));
    if (ThreadMap(map, LinearLayout::get(shape, threads, {}, vector))
            .getVectors(1 << count, 1)
            .front()
            .size == 1U << count)
      for (Bits bit : vector)
        run.bits.push_back(shape.rescale(bit, result));
  }
  return run;
}

namespace {
class Assigner {
public:
  explicit Assigner(const Workgroup &workgroup) : workgroup(workgroup) {}

  LogicalResult planDots(func::FuncOp kernel);
  void assignBlock(Block &block);

private:
  DotUse getUse(DotOp dot);
  bool readsRowsAsLaid(DotOp dot, const DotLayouts &layouts) const;
  LogicalResult planDot(DotOp dot);
  LinearLayout getPlainLayout(Value tile) const;
  std::optional<LinearLayout> followAsyncDot(const IndexMap &map,
                                             unsigned bits) const;
  LinearLayout getAccessLayout(Operation *op, Value tile);
  void require(OpOperand &use, const LinearLayout &layout);
  void assign(Operation *op);

  const Workgroup &workgroup;
  DenseMap<Operation *, DotLayouts> dots;
  SmallVector<LinearLayout, 0> asyncResults;
  /// The rows of a chain, for the dots at its end.
  DenseMap<Operation *, VariableSet> chainRows;
};
} // namespace

DotUse Assigner::getUse(DotOp dot) {
  TileShape shape(getShape(dot));
  DotUse use{splitBits(shape.getAllBits()), 2, chainRows.lookup(dot)};
  OpOperand *sink = findSink(dot);
  if (!sink)
    return use;
  use.vectorBits = llvm::Log2_32(128 / getElementBits(sink->get()));
  if (auto next = dyn_cast<DotOp>(sink->getOwner())) {
    // The next dot's K comes first, as its dimensions come last.
    use.vectorBits = llvm::Log2_32(
        (next.getInstruction() ? workgroup.target->family.operandRunBits
                               : 128) /
        getElementBits(sink->get()));
    use.rows = chainRows[next] = getVaryingDims(dot) & getVaryingDims(next);
    return use;
  }
  const IndexMap &map =
      cast<MappedOpInterface>(sink->getOwner()).getMapAttr().getValue();
  Bases order;
  for (Bits bit : sortBitsByStride(map))
    if (Bits own = TileShape(map.getShape()).rescale(bit, shape))
      order.push_back(own);
  // What is reduced before the store is best kept in registers.
  use.reduced = shape.getAllBits() & ~getSupport(order);
  use.order = splitBits(use.reduced);
  use.order.append(order);
  return use;
}

/// Whether a wave read can fetch the instruction's rows in the order that they
/// have in global memory.
bool Assigner::readsRowsAsLaid(DotOp dot, const DotLayouts &layouts) const {
  Value rows = dot.getOperand(layouts.swapsOperands);
  Bases order = getSourceOrder(rows);
  return any_of(
      getFetches(layouts.lhs, getElementBits(rows), *workgroup.target),
      [&](const Fetch &fetch) { return fetch.suits(order); });
}

LogicalResult Assigner::planDot(DotOp dot) {
  const MatrixInstruction *instruction = nullptr;
  if (std::optional<StringRef> name = dot.getInstruction())
    if (!(instruction = workgroup.target->findInstruction(*name)))
      return dot.emitOpError("names an instruction that ")
             << workgroup.target->chip << " does not have";
  DotUse use = getUse(dot);
  if (instruction &&
      canLoadFragments(workgroup.target->family, *instruction->form))
    for (unsigned side : {0, 1})
      if (dot.getOperand(1 - side).getDefiningOp<LdsLoadOp>() ||
          ShapedType::getNumElements(getShape(dot.getOperand(side))) >=
              kLeastElementsAcrossK << workgroup.waveBits)
        use.runs[side] = getRun(dot, side);
  FailureOr<DotLayouts> layouts =
      getDotLayouts(dot, instruction, use, workgroup);
  if (failed(layouts))
    return dot.emitOpError("has tiles too small for its instruction");
  // Wide reads in the loop are worth more than wide stores after it.
  if (instruction && !workgroup.target->family.waveReads.empty() &&
      !layouts->holdsRuns && !readsRowsAsLaid(dot, *layouts)) {
    use.keepsRowOrder = true;
    if (FailureOr<DotLayouts> ordered =
            getDotLayouts(dot, instruction, use, workgroup);
        succeeded(ordered) && readsRowsAsLaid(dot, *ordered))
      layouts = ordered;
  }
  dots.try_emplace(dot, *layouts);
  if (instruction && instruction->isAsync())
    asyncResults.push_back(layouts->result);
  if (!layouts->swapsOperands)
    return success();

  SmallVector<Value> operands(dot.getOperands());
  std::swap(operands[0], operands[1]);
  std::reverse(operands.begin() + 3, operands.end());
  dot->setOperands(operands);
  for (const MatrixInstruction &other :
       workgroup.target->family.matrixInstructions)
    if (other.form == instruction->form && other.a == instruction->b &&
        other.b == instruction->a && other.waves == instruction->waves)
      dot.setInstruction(other.name);
  return success();
}

LogicalResult Assigner::planDots(func::FuncOp kernel) {
  return failure(
      kernel.walk([&](DotOp dot) { return WalkResult(planDot(dot)); })
          .wasInterrupted());
}

LinearLayout Assigner::getPlainLayout(Value tile) const {
  TileShape shape(getShape(tile));
  return LinearLayout::deal(shape, splitBits(shape.getAllBits()),
                            workgroup.laneBits, workgroup.waveBits);
}

/// Reorders the threads of `layout` so that the lanes that write to LDS
/// together reach different banks: for each power of two below a row of banks,
/// one of their bits has a stride that is an odd multiple of it. The bits in
/// `vectors` stay in registers.
static LinearLayout spreadOverBanks(const LinearLayout &layout, Bits vectors,
                                    const IndexMap &staged, unsigned bits,
                                    const Workgroup &workgroup) {
  auto getAlignment = [&](Bits bit) -> int64_t {
    for (auto [dim, step] : enumerate(layout.shape.getCoordinates(bit)))
      if (int64_t stride = step ? staged.getTypicalStride(dim, step) * bits : 0)
        return stride & -stride;
    return 0;
  };
  Bases threads = layout.getThreadBases();
  copy_if(layout.registers, std::back_inserter(threads),
          [&](Bits bit) { return !(bit & vectors); });
  Bits together = 0;
  for (int64_t step = std::max(bits, 32U);
       step < workgroup.target->family.ldsBanks * 32; step *= 2) {
    const Bits *bit =
        find_if(threads, [&](Bits bit) { return getAlignment(bit) == step; });
    together |= bit != threads.end() ? *bit : 0;
  }
  std::stable_partition(threads.begin(), threads.end(),
                        [&](Bits bit) { return bit & together; });
  threads.truncate(workgroup.laneBits + workgroup.waveBits);
  Bases registers = layout.registers;
  erase_if(registers, [&](Bits bit) { return bit & together; });
  return LinearLayout::deal(layout.shape, threads, workgroup.laneBits,
                            workgroup.waveBits, registers);
}

/// An asynchronous dot leaves a lane only two neighbours of its result. For an
/// access to a tile of that shape, lanes trade until each has a whole vector.
/// Going through LDS would make all groups of waves wait for each other.
std::optional<LinearLayout> Assigner::followAsyncDot(const IndexMap &map,
                                                     unsigned bits) const {
  for (const LinearLayout &result : asyncResults) {
    if (result.shape.getExtents() != map.getShape())
      continue;
    Bases order = sortBitsByStride(map), lanes = result.lanes;
    unsigned width = countContiguousBits(map, order, bits);
    if (width < 2 || order[0] != result.registers[0] || order[1] != lanes[0])
      continue;
    Bases vector(ArrayRef(order).take_front(width));
    const Bits *next = order.begin();
    for (Bits &lane : lanes) {
      if (!is_contained(vector, lane))
        continue;
      next = std::find_if(next, std::as_const(order).end(), [&](Bits bit) {
        return is_contained(result.registers, bit) &&
               !is_contained(vector, bit);
      });
      if (next != order.end())
        lane = *next++;
    }
    erase_if(vector, [&](Bits bit) {
      return is_contained(lanes, bit) || is_contained(result.waves, bit);
    });
    return LinearLayout::get(result.shape, lanes, result.waves, vector);
  }
  return std::nullopt;
}

LinearLayout Assigner::getAccessLayout(Operation *op, Value tile) {
  IndexMap map = getAccessPattern(op);
  unsigned bits = std::max(getElementBits(tile), 4U);
  if (std::optional<LinearLayout> layout = followAsyncDot(map, bits))
    return *layout;
  Bases wanted;
  OpOperand *sink = isGlobalRead(op) ? findSink(tile) : nullptr;
  if (sink && getShape(sink->get()) == getShape(tile)) {
    if (auto dot = dots.find(sink->getOwner()); dot != dots.end()) {
      const DotLayouts &layouts = dot->second;
      const LinearLayout &operand =
          sink->getOperandNumber() ? layouts.rhs : layouts.lhs;
      wanted = operand.registers;
      wanted.truncate(std::min<size_t>(layouts.runBitsAlongK, wanted.size()));
      Bases order = sortBitsByStride(map);
      for (const Fetch &fetch : getFetches(operand, getElementBits(sink->get()),
                                           *workgroup.target)) {
        if (fetch.read->isStraight())
          wanted = Bases(fetch.getVector());
        else if (fetch.suits(order))
          if (LinearLayout plain = getCoalescedLayout(map, bits, {}, workgroup);
              fetch.suits(plain.registers))
            return plain;
      }
    } else if (auto store = dyn_cast<LdsStoreOp>(sink->getOwner())) {
      const IndexMap &staged = store.getMap().getValue();
      wanted = sortBitsByStride(staged);
      wanted.truncate(
          countContiguousBits(staged, wanted, getElementBits(sink->get())));
      Bases loaded = sortBitsByStride(map);
      loaded.truncate(countContiguousBits(map, loaded, bits));
      return spreadOverBanks(getCoalescedLayout(map, bits, wanted, workgroup),
                             getSupport(loaded) | getSupport(wanted), staged,
                             getElementBits(sink->get()), workgroup);
    }
  }
  return getCoalescedLayout(map, bits, wanted, workgroup);
}

void Assigner::require(OpOperand &use, const LinearLayout &layout) {
  if (!isTile(use.get()))
    return;
  OpBuilder builder(use.getOwner());
  use.set(convertLayout(builder, use.get(),
                        layout.adaptTo(TileShape(getShape(use.get())))));
}

void Assigner::assign(Operation *op) {
  if (auto dot = dyn_cast<DotOp>(op)) {
    const DotLayouts &layouts = dots.at(dot);
    std::array<const LinearLayout *, 5> wanted = {&layouts.lhs, &layouts.rhs,
                                                  &layouts.result, &layouts.lhs,
                                                  &layouts.rhs};
    for (auto [use, layout] : zip(op->getOpOperands(), wanted))
      require(use, *layout);
    return setLayout(dot, layouts.result);
  }
  if (isGlobalAccess(op)) {
    Value tile = getAccessedTile(op);
    if (isa<StoreOp>(op))
      require(op->getOpOperand(0), getAccessLayout(op, tile));
    else if (tile)
      setLayout(tile, getAccessLayout(op, tile));
    if (auto gather = dyn_cast<GatherOp>(op))
      require(gather.getOffsetsMutable(), *getLayout(tile));
    return;
  }
  if (isa<scf::ForOp, scf::IfOp>(op)) {
    // Carried tiles take a plain layout, and the yields convert to it.
    for (Value result : make_filter_range(op->getResults(), isTile))
      setLayout(result, getPlainLayout(result));
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      for (auto [init, argument, result] :
           zip(loop.getInitArgsMutable(), loop.getRegionIterArgs(),
               loop.getResults())) {
        argument.setType(result.getType());
        if (isTile(result))
          require(init, *getLayout(result));
      }
    }
    for (Region &region : op->getRegions())
      for (Block &block : region)
        assignBlock(block);
    return;
  }
  if (isa<scf::YieldOp>(op)) {
    for (auto [use, result] :
         zip(op->getOpOperands(), op->getParentOp()->getResults()))
      if (isTile(result))
        require(use, *getLayout(result));
    return;
  }

  if (auto exceeds = dyn_cast<ExceedsOp>(op))
    require(exceeds.getLimitsMutable(), *getLayout(exceeds.getValues()));
  if (op->getNumResults() != 1 || !isTile(op->getResult(0)))
    return;
  Value result = op->getResult(0);
  auto leader = find_if(op->getOperands(), isTile);
  LinearLayout layout =
      leader == op->getOperands().end()
          ? getPlainLayout(result)
          : getLayout(*leader)->adaptTo(TileShape(getShape(result)));
  setLayout(result, layout);
  if (!isa<ReduceOp>(op))
    for (OpOperand &use : op->getOpOperands())
      require(use, layout);
}

void Assigner::assignBlock(Block &block) {
  for (Operation &op : block)
    assign(&op);
}

/// Whether the pass knows how layouts flow through `op`.
static LogicalResult checkOp(Operation *op) {
  for (Type type : op->getResultTypes()) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!isa<TensorType>(type))
      continue;
    if (!tensor || tensor.getEncoding() || !tensor.hasStaticShape() ||
        tensor.getNumElements() < 1 ||
        tensor.getNumElements() > kMaxTileElements)
      return op->emitOpError("must give a tile of 1 to ")
             << kMaxTileElements << " elements, with no layout yet";
  }
  bool hasTiles =
      any_of(op->getOperands(), isTile) || any_of(op->getResults(), isTile);
  if ((hasTiles || op->getNumRegions()) && !isGenerator(op) &&
      !op->hasTrait<OpTrait::Elementwise>() &&
      !isa_and_nonnull<TileDialect>(op->getDialect()) &&
      !isa<scf::ForOp, scf::IfOp, scf::YieldOp>(op))
    return op->emitOpError("does not belong in a tiled kernel");
  return success();
}

namespace {
struct AssignLayoutsPass : tile::impl::AssignLayoutsBase<AssignLayoutsPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    FailureOr<Workgroup> workgroup = Workgroup::get(kernel);
    if (failed(workgroup))
      return signalPassFailure();
    if (any_of(kernel.getArguments(), isTile)) {
      emitError(kernel.getLoc(), "a kernel takes buffers, not tiles");
      return signalPassFailure();
    }
    Assigner assigner(*workgroup);
    if (kernel.getBody()
            .walk([](Operation *op) { return WalkResult(checkOp(op)); })
            .wasInterrupted() ||
        failed(assigner.planDots(kernel)))
      return signalPassFailure();
    assigner.assignBlock(kernel.front());
  }
};
} // namespace
