// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The function, its control flow, and the dispatch of all other ops.

#include "Expansion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Conversion/Passes.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace pumice {
#define GEN_PASS_DEF_TILEEXPAND
#include "pumice/Conversion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

Expansion::Expansion(func::FuncOp kernel, LLVM::LLVMFuncOp function,
                     const Workgroup &workgroup)
    : kernel(kernel), function(function), workgroup(workgroup),
      scalarLayout(LinearLayout::deal(TileShape({}), {}, workgroup.laneBits,
                                      workgroup.waveBits)),
      b(&function.front(), kernel.getLoc()),
      backend(Backend::create(b, this->workgroup)), packer(b, *backend) {}

const LinearLayout &Expansion::getLayoutOf(Value value) const {
  return isTile(value) ? *getLayout(value) : scalarLayout;
}

Value Expansion::getScalar(Value value) {
  return packer.get(registers.at(value)[0], getThreadType(value.getType()));
}

std::optional<RegisterGroups> Expansion::getLoadGroups(Operation *op) {
  Value tile = op->getResult(0);
  const LinearLayout &layout = getLayoutOf(tile);
  std::vector<ThreadMap::Vector> vectors;
  if (auto load = dyn_cast<LoadOp>(op))
    vectors = getGlobalVectors(ThreadMap(load.getMap().getValue(), layout),
                               std::max(getElementBits(tile), 4U));
  else if (auto gather = dyn_cast<GatherOp>(op))
    vectors = getGatherVectors(gather);
  else
    vectors = getLdsVectors(cast<LdsLoadOp>(op));
  RegisterGroups groups;
  size_t count = 0;
  for (const ThreadMap::Vector &vector : vectors) {
    if (vector.registers.size() != vector.size)
      return std::nullopt;
    groups.push_back(to_vector<8>(make_first_range(vector.registers)));
    count += vector.size;
  }
  return count == layout.getNumRegisters() ? std::optional(groups)
                                           : std::nullopt;
}

/// A carried tile is packed as the op that yields it leaves it, so that no
/// register is copied at the end of a trip.
RegisterGroups Expansion::getCarriedGroups(Value yielded) {
  Operation *source = yielded.getDefiningOp();
  std::optional<RegisterGroups> groups;
  if (auto dot = dyn_cast_or_null<DotOp>(source))
    groups = getAccumulatorGroups(dot);
  else if (isa_and_nonnull<LoadOp, GatherOp, LdsLoadOp>(source))
    groups = getLoadGroups(source);
  if (groups)
    return *groups;
  const LinearLayout &layout = getLayoutOf(yielded);
  unsigned bits = getElementBits(yielded);
  unsigned size =
      bits == 1 ? 1 : std::clamp(32 / bits, 1U, 1U << layout.registers.size());
  RegisterGroups words;
  for (unsigned reg = 0; reg < layout.getNumRegisters(); reg += size)
    words.push_back(to_vector<8>(llvm::seq(reg, reg + size)));
  return words;
}

SmallVector<Value> Expansion::packCarried(ValueRange tiles,
                                          ArrayRef<RegisterGroups> groups) {
  SmallVector<Value> packed;
  for (auto [tile, ofTile] : zip(tiles, groups)) {
    const Registers &source = registers.at(tile);
    Type element = getThreadType(getElementTypeOrSelf(tile));
    unsigned bits = getElementBits(tile);
    for (ArrayRef<unsigned> group : ofTile) {
      auto slots =
          map_to_vector(group, [&](unsigned reg) { return source[reg]; });
      packed.push_back(
          group.size() == 1 ? packer.get(slots[0], element)
          : bits < 32
              ? packer.pack(slots, bits)
              : packer.pack(slots, bits,
                            VectorType::get(static_cast<int64_t>(group.size()),
                                            element)));
    }
  }
  return packed;
}

void Expansion::unpackCarried(ValueRange tiles, ArrayRef<RegisterGroups> groups,
                              ValueRange packed) {
  for (auto [tile, ofTile] : zip(tiles, groups)) {
    Registers result(getLayoutOf(tile).getNumRegisters());
    for (ArrayRef<unsigned> group : ofTile) {
      for (auto [reg, slot] : zip(group, Packer::unpack(packed[0], group.size(),
                                                        getElementBits(tile))))
        result[reg] = slot;
      packed = packed.drop_front();
    }
    registers[tile] = std::move(result);
  }
}

LogicalResult Expansion::expandLoop(scf::ForOp loop) {
  auto groups = map_to_vector(loop.getYieldedValues(), [&](Value yielded) {
    return getCarriedGroups(yielded);
  });
  llvm::SaveAndRestore beside(isBesideMatrixUnit,
                              isBesideMatrixUnit ||
                                  any_of(loop.getOps<DotOp>(), [](DotOp dot) {
                                    return dot.getInstruction();
                                  }));
  SmallVector<Value> initial = packCarried(loop.getInitArgs(), groups);
  auto expanded =
      scf::ForOp::create(b, b.loc, getScalar(loop.getLowerBound()),
                         getScalar(loop.getUpperBound()),
                         getScalar(loop.getStep()), initial, [](auto &&...) {});
  b.enter(expanded.getBody());
  registers[loop.getInductionVar()] = {{expanded.getInductionVar()}};
  unpackCarried(loop.getRegionIterArgs(), groups, expanded.getRegionIterArgs());
  if (failed(expandBlock(*loop.getBody())))
    return failure();
  scf::YieldOp::create(b, b.loc, packCarried(loop.getYieldedValues(), groups));
  b.leave();
  unpackCarried(loop.getResults(), groups, expanded.getResults());
  return success();
}

/// The result of the dot that `tile` is only the accumulator of, or else
/// `otherwise`.
static Value getSumOf(Value tile, Value otherwise) {
  return tile.hasOneUse() && isa<DotOp>(*tile.user_begin()) &&
                 tile.use_begin()->getOperandNumber() == 2
             ? tile.user_begin()->getResult(0)
             : otherwise;
}

LogicalResult Expansion::expandBranch(scf::IfOp branch) {
  // What passes through unchanged sets the packing.
  SmallVector<RegisterGroups> groups;
  SmallVector<Type> types;
  for (auto [index, result] : enumerate(branch.getResults())) {
    groups.push_back(getCarriedGroups(
        getSumOf(result, branch.elseYield().getOperand(index))));
    registers[result].assign(getLayoutOf(result).getNumRegisters(), {b.i32(0)});
  }
  for (Value placeholder : packCarried(branch.getResults(), groups))
    types.push_back(placeholder.getType());

  auto expanded =
      scf::IfOp::create(b, b.loc, types, getScalar(branch.getCondition()),
                        /*addThenBlock=*/true, !branch.getElseRegion().empty());
  for (auto [from, to] : zip(branch->getRegions(), expanded->getRegions())) {
    if (from.empty())
      continue;
    b.enter(&to.front());
    if (failed(expandBlock(from.front())))
      return failure();
    scf::YieldOp::create(
        b, b.loc, packCarried(from.front().back().getOperands(), groups));
    b.leave();
  }
  unpackCarried(branch.getResults(), groups, expanded.getResults());
  return success();
}

/// A product marked `tile.mostly_one` is skipped by a wave whose second factors
/// are all 1.
LogicalResult Expansion::expandSkippableProduct(Operation *op) {
  Value differs;
  DenseSet<Value> tested;
  for (Slot slot : registers.at(op->getOperand(1))) {
    Value test =
        b.pure<LLVM::FCmpOp>(b.getI1Type(), LLVM::FCmpPredicate::une,
                             packer.get(slot, b.getF32Type()), b.f32(1));
    if (tested.insert(test).second)
      differs = differs ? b.binary<LLVM::OrOp>(differs, test) : test;
  }
  Value result = op->getResult(0);
  RegisterGroups groups = getCarriedGroups(getSumOf(result, result));
  SmallVector<Value> unchanged = packCarried(op->getOperand(0), groups);
  auto branch = scf::IfOp::create(b, b.loc, ValueRange(unchanged).getTypes(),
                                  backend->holdsInAnyLane(differs),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  b.enter(branch.thenBlock());
  if (failed(expandElementwise(op)))
    return failure();
  scf::YieldOp::create(b, b.loc, packCarried(result, groups));
  b.leave();
  b.enter(branch.elseBlock());
  scf::YieldOp::create(b, b.loc, unchanged);
  b.leave();
  unpackCarried(result, groups, branch.getResults());
  return success();
}

void Expansion::expandBarrierOfHalf(bool isUpper) {
  Value isMine =
      b.compare(isUpper ? LLVM::ICmpPredicate::uge : LLVM::ICmpPredicate::ult,
                backend->getWaveId(), (int64_t(1) << workgroup.waveBits) / 2);
  auto branch =
      scf::IfOp::create(b, b.loc, TypeRange(), isMine,
                        /*addThenBlock=*/true, /*addElseBlock=*/false);
  b.enter(branch.thenBlock());
  backend->wavesLag = true;
  backend->barrier();
  backend->wavesLag = isUpper;
  scf::YieldOp::create(b, b.loc);
  b.leave();
  b.record(branch, Unit::Barrier);
}

static std::optional<TypedAttr> getSplatValue(arith::ConstantOp op) {
  TypedAttr value = op.getValue();
  if (auto splat = dyn_cast<SplatElementsAttr>(value))
    value = cast<TypedAttr>(splat.getSplatValue<Attribute>());
  if (!value.getType().isIntOrFloat())
    return std::nullopt;
  if (Type type = getThreadType(value.getType()); type != value.getType())
    return IntegerAttr::get(type,
                            cast<FloatAttr>(value).getValue().bitcastToAPInt());
  return value;
}

LogicalResult Expansion::expand(Operation *op) {
  auto isKnown = [&](Type type) {
    Type element = getElementTypeOrSelf(type);
    if (isa<ResourceType, LdsType, MemRefType>(type))
      return !isa<scf::ForOp, scf::IfOp, arith::SelectOp>(op);
    return !isa<VectorType>(type) && element.isSignlessIntOrFloat() &&
           is_contained({1U, 4U, 8U, 16U, 32U, 64U},
                        element.getIntOrFloatBitWidth());
  };
  auto refuse = [&] {
    return emitUnsupported(op->getLoc())
           << op->getName() << " has no code in a kernel, "
           << "or none for these types";
  };
  if (!all_of(op->getResultTypes(), isKnown) ||
      !all_of(op->getOperandTypes(), isKnown) ||
      (isa<AwaitDotsOp, RolesOp>(op) && !backend->getAsyncOps()))
    return refuse();

  b.loc = op->getLoc();
  LogicalResult status = success();
  TypeSwitch<Operation *>(op)
      .Case([&](scf::ForOp op) { status = expandLoop(op); })
      .Case([&](scf::IfOp op) { status = expandBranch(op); })
      .Case([&](WorkgroupIdOp op) {
        registers[op] = {{backend->getWorkgroupId()}};
      })
      .Case([&](rock::LiteralOp op) { expandLiteral(op); })
      .Case([&](MisalignmentOp op) { expandMisalignment(op); })
      .Case([&](BufferRsrcOp op) { status = expandResource(op); })
      .Case<IndexOp, ValidOp>([&](auto op) { expandIndex(op); })
      .Case([&](LoadOp op) { expandLoad(op); })
      .Case([&](GatherOp op) { expandGather(op); })
      .Case([&](StoreOp op) { expandStore(op); })
      .Case<LdsAllocOp, LdsViewOp>([](auto) {})
      .Case([&](LdsLoadOp op) { status = expandLdsLoad(op); })
      .Case([&](LdsStoreOp op) { status = expandLdsStore(op); })
      .Case([&](CopyOp op) { status = expandCopy(op); })
      .Case([&](AwaitCopiesOp op) { expandAwait(op); })
      .Case([&](AwaitDotsOp op) { expandDotAwait(op); })
      .Case([&](RolesOp op) { status = expandRoles(op); })
      .Case<AcquireOp, PublishOp, ReceiveOp, ReleaseOp>(
          [&](auto) { status = expandChannelOp(op); })
      .Case([&](BulkCopyOp op) { status = expandBulkCopy(op); })
      .Case([&](BarrierOp) { backend->barrier(); })
      .Case<LagOp, CatchUpOp>(
          [&](auto) { expandBarrierOfHalf(isa<LagOp>(op)); })
      .Case([&](PhaseOp op) {
        backend->beginPhase(op.getMultiplies());
        backend->barrier();
      })
      .Case([&](ExceedsOp op) { expandExceeds(op); })
      .Case([&](WorkspaceOp op) { status = expandWorkspace(op); })
      .Case([&](ArriveOp op) { status = expandArrival(op); })
      .Case([&](DotOp op) { status = expandDot(op); })
      .Case([&](BroadcastOp op) { expandBroadcast(op); })
      .Case([&](ConvertLayoutOp op) { status = expandConversion(op); })
      .Case([&](PartialReduceOp op) { expandReduction(op); })
      .Case([&](ReduceOp op) {
        status = op.emitOpError("needs tile-lower-reductions first");
      })
      .Case([&](arith::MulFOp op) {
        bool isSkippable =
            op->hasAttr(kMostlyOneAttr) && getElementBits(op) == 32;
        status =
            isSkippable ? expandSkippableProduct(op) : expandElementwise(op);
      })
      .Case([&](arith::ConstantOp op) {
        if (std::optional<TypedAttr> value = getSplatValue(op))
          registers[op].assign(getLayoutOf(op).getNumRegisters(),
                               {b.constant(*value)});
        else
          status = refuse();
      })
      .Default([&](Operation *) {
        bool isArithmetic =
            op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1;
        status = isArithmetic ? expandElementwise(op) : refuse();
      });
  return status;
}

LogicalResult Expansion::expandBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (failed(expand(&op)))
      return failure();
    // What is stored from here on is for no dot.
    if (lastView && isa<scf::ForOp>(op) && lastView->getParentOp() == &op)
      backend->dotsReadLds = false;
  }
  return success();
}

LogicalResult Expansion::run() {
  for (RolesOp roles : kernel.getOps<RolesOp>()) {
    backend->roles = {shareRegisters(roles).launch};
    function->setAttr(kProducerWavesAttr, b.getI64IntegerAttr(kProducerWaves));
  }
  kernel.walk([&](LdsViewOp view) {
    if (none_of(view.getBuffer().getUsers(), llvm::IsaPred<PublishOp>))
      lastView = view;
  });
  backend->configure(function);
  backend->dotsReadLds = lastView && backend->getAsyncOps();
  for (auto [buffer, pointer] :
       zip(kernel.getArguments(), function.getArguments()))
    registers[buffer] = {{pointer}};
  if (rock::DynamicAttr dynamic = rock::getDynamic(kernel))
    for (auto [size, value] :
         zip(dynamic.getSizes(),
             function.getArguments().drop_front(kernel.getNumArguments())))
      sizes[size.getName()] = value;
  if (failed(expandBlock(kernel.front())))
    return failure();
  LLVM::ReturnOp::create(b, kernel.getLoc(), ValueRange());
  // Half of all registers are left to operands and addresses.
  int64_t spare = workgroup.target->family.maxRegisters / 2;
  kernel.walk([&](DotOp dot) { spare -= getLayoutOf(dot).getNumRegisters(); });
  function->setAttr(kSpareRegistersAttr,
                    b.getI64IntegerAttr(std::max<int64_t>(spare, 0)));
  return success();
}

static LogicalResult expandKernel(func::FuncOp kernel) {
  FailureOr<Workgroup> workgroup = Workgroup::get(kernel);
  if (failed(workgroup) || failed(verifyLayouts(kernel, *workgroup)) ||
      failed(rock::verifySizes(kernel)))
    return failure();
  if (kernel.getNumResults() ||
      !all_of(kernel.getArgumentTypes(), llvm::IsaPred<MemRefType>))
    return emitError(kernel.getLoc(),
                     "a kernel takes buffers and returns nothing");

  OpBuilder builder(kernel);
  MLIRContext *context = kernel.getContext();
  SmallVector<Type> types(
      kernel.getNumArguments(),
      LLVM::LLVMPointerType::get(context, kGlobalAddressSpace));
  if (rock::DynamicAttr dynamic = rock::getDynamic(kernel))
    types.append(dynamic.getSizes().size(), builder.getI64Type());
  auto function = LLVM::LLVMFuncOp::create(
      builder, kernel.getLoc(), kernel.getName(),
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), types));
  function.addEntryBlock(builder);
  function->setDiscardableAttrs(kernel->getDiscardableAttrDictionary());
  function->setAttr(rock::kArchAttr,
                    rock::getKernelAttr(kernel, rock::kArchAttr));
  for (unsigned index = 0; index < kernel.getNumArguments(); ++index)
    if (DictionaryAttr attrs = kernel.getArgAttrDict(index))
      function.setArgAttrs(index, attrs);

  LogicalResult status = Expansion(kernel, function, *workgroup).run();
  (succeeded(status) ? kernel.getOperation() : function)->erase();
  return status;
}

namespace {
struct ExpandPass : pumice::impl::TileExpandBase<ExpandPass> {
  void runOnOperation() override {
    for (func::FuncOp kernel :
         make_early_inc_range(getOperation().getOps<func::FuncOp>()))
      if (failed(expandKernel(kernel)))
        return signalPassFailure();
  }
};
} // namespace
