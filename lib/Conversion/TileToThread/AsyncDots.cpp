// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Dots whose instruction reads LDS, and runs on while the wave does other work.

#include "Expansion.h"

#include "DotSpace.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Algebra/LdsOperand.h"
#include "llvm/ADT/MapVector.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

/// The registers that ptxas needs for an instruction, beside its sums.
static constexpr int64_t kBesideSums = 32;

static std::optional<LdsOperand>
getLdsOperand(DotOp dot, const MatrixInstruction &instruction, unsigned side) {
  auto view = dot.getOperand(side).getDefiningOp<LdsViewOp>();
  if (!view)
    return std::nullopt;
  return LdsOperand::get(
      view.getMap().getValue(), *getLayout(view),
      view.getBuffer().getDefiningOp<LdsAllocOp>().getSwizzleBases(),
      instruction, side);
}

/// The address that the offsets of `operand` count from, in this wave.
FailureOr<Value> Expansion::getViewBase(LdsViewOp view,
                                        const LdsOperand &operand,
                                        const MatrixInstruction &instruction) {
  FailureOr<LdsStage> stage =
      getStage(view, view.getBuffer(), view.getTrip(), view.getStage());
  if (failed(stage))
    return failure();
  Value base = getLdsAddress(stage->start);
  Value wave = backend->getAsyncOps()->getUniformWaveId();
  for (auto [bit, offset] : enumerate(operand.groupOffsets)) {
    int shift = static_cast<int>(instruction.getGroupBits() + bit);
    if (offset)
      base = b.add(base, b.multiply(b.mask(b.shift(wave, -shift), 1), offset));
  }
  return b.add(b.add(base, stage->offset),
               getUniformIndexer(view).emit(operand.uniformOffset));
}

/// Whether nothing looks at `sums` before they are awaited.
static bool isAwaited(Value sums, const Workgroup &workgroup) {
  llvm::SetVector<Value> inFlight;
  inFlight.insert(sums);
  for (size_t index = 0; index < inFlight.size(); ++index) {
    for (OpOperand &use : Value(inFlight[index]).getUses()) {
      Operation *user = use.getOwner();
      auto next = dyn_cast<DotOp>(user);
      auto await = dyn_cast<AwaitDotsOp>(user);
      auto loop = dyn_cast<scf::ForOp>(user->getParentOp());
      if (loop && isa<scf::YieldOp>(user)) {
        inFlight.insert(loop.getResult(use.getOperandNumber()));
        inFlight.insert(loop.getRegionIterArg(use.getOperandNumber()));
      } else if (await ? await.getLeaving() > 0
                       : !next || !workgroup.getAsyncInstruction(next) ||
                             &use != &next.getAccumulatorMutable()) {
        return false;
      }
    }
  }
  return true;
}

LogicalResult Expansion::expandAsyncDot(DotOp op, const DotSpace &space,
                                        const Fragments &fragments) {
  const MatrixInstruction &instruction = *fragments.instruction;
  std::array operands = {getLdsOperand(op, instruction, 0),
                         getLdsOperand(op, instruction, 1)};
  ArrayRef<Bits> inGroup =
      ArrayRef(space.lhs.waves).take_front(instruction.getGroupBits());
  if (!operands[0] || getSupport(inGroup) ||
      (!operands[1] && op.getRhs().getDefiningOp<LdsViewOp>()) ||
      !isAwaited(op, workgroup))
    return op.emitOpError(
        "is asynchronous, so it needs views of panels and a "
        "tile.await_dots; let tile-stage-through-lds add them");
  std::array<Value, 2> bases;
  for (auto [side, operand, base] : enumerate(operands, bases)) {
    if (!operand)
      continue;
    FailureOr<Value> found = getViewBase(
        op.getOperand(side).getDefiningOp<LdsViewOp>(), *operand, instruction);
    if (failed(found))
      return failure();
    base = *found;
  }

  // Blocks with the same columns make one instruction, as far as their rows are
  // evenly spaced in LDS.
  using Point = SmallVector<int64_t>;
  llvm::MapVector<unsigned, SmallVector<Point>> byColumns;
  for (const Point &block : space.getPoints(space.result, ~VariableSet(0),
                                            getSupport(fragments.accumulator)))
    byColumns[space.getRegister(space.rhs, block)].push_back(block);
  auto steps =
      space.getPoints(space.lhs, ~getVaryingDims(op), getSupport(fragments.a));
  auto locate = [](Point block, const Point &step) {
    for (auto [x, y] : zip(block, step))
      x += y;
    return block;
  };
  auto matchRows = [&](ArrayRef<Point> blocks, const Point &step) {
    return operands[0]->match(map_to_vector(blocks, [&](const Point &block) {
      return space.getRegister(space.lhs, locate(block, step));
    }));
  };
  // An instruction must do with the registers that a wave has at the launch.
  const Target &target = *workgroup.target;
  int64_t budget = backend->roles
                       ? backend->roles->launchRegisters
                       : int64_t(4) * target.registerFile >> workgroup.waveBits;
  size_t mostBlocks = std::min<int64_t>(
      MatrixInstruction::kMostAsyncRows / instruction.form->getExtent('m'),
      std::max<int64_t>((budget - kBesideSums) >> fragments.accumulator.size(),
                        1));
  SmallVector<ArrayRef<Point>> runs;
  for (ArrayRef<Point> rest : make_second_range(byColumns)) {
    while (!rest.empty()) {
      ArrayRef<Point> run = rest.take_front(mostBlocks);
      while (!all_of(steps,
                     [&](const Point &step) { return matchRows(run, step); }))
        run = run.drop_back();
      runs.push_back(run);
      rest = rest.drop_front(run.size());
    }
  }

  Type sumType = op.getType().getElementType();
  SmallVector<unsigned> order;
  for (ArrayRef<Point> run : runs)
    for (const Point &block : run)
      order.append(
          space.getFragment(space.result, block, fragments.accumulator));
  auto sums = map_to_vector(order, [&](unsigned reg) {
    return packer.get(registers[op.getAccumulator()][reg], sumType);
  });
  bool isZero = all_of(sums, [&](Value sum) { return sum == b.zero(sumType); });

  SmallVector<AsyncOps::Product> products;
  for (const Point &step : steps) {
    size_t first = 0;
    for (ArrayRef<Point> run : runs) {
      size_t count = run.size() << fragments.accumulator.size();
      AsyncOps::Product &product = products.emplace_back(
          AsyncOps::Product{std::exchange(first, first + count),
                            count,
                            isZero && &step == steps.begin(),
                            *matchRows(run, step),
                            {},
                            {}});
      SmallVector<unsigned, 8> columns =
          space.getFragment(space.rhs, locate(run[0], step), fragments.b);
      if (operands[1])
        product.b = *operands[1]->match(columns[0]);
      else
        product.fragment =
            packer.pack(map_to_vector(columns,
                                      [&](unsigned reg) {
                                        return registers[op.getRhs()][reg];
                                      }),
                        getElementBits(op.getRhs()));
    }
  }
  Registers result(order.size());
  for (auto [reg, sum] : zip(order, backend->getAsyncOps()->startDot(
                                        instruction, products, bases, sums)))
    result[reg] = {sum};
  registers[op] = std::move(result);
  return success();
}

void Expansion::expandDotAwait(AwaitDotsOp op) {
  SmallVector<Value> pending;
  for (Value tile : op.getTiles())
    for (Slot slot : registers.at(tile))
      pending.push_back(packer.get(slot, getElementTypeOrSelf(tile)));
  SmallVector<Value> sums =
      backend->getAsyncOps()->awaitDots(pending, op.getLeaving());
  const Value *next = sums.begin();
  for (Value tile : op.getResults())
    for (unsigned left = getLayoutOf(tile).getNumRegisters(); left > 0; --left)
      registers[tile].push_back({*next++});
}
