// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Dots whose operands are in registers.

#include "Expansion.h"

#include "DotSpace.h"
#include "mlir/IR/TypeUtilities.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

/// Whether two neighbouring sums take one packed multiply-add.
bool Expansion::multipliesPairs(DotOp op) const {
  return !op.getInstruction() && packsF32() &&
         op.getType().getElementType().isF32() &&
         !backend->hasDotProduct(getElementTypeOrSelf(op.getLhs())) &&
         !getLayout(op)->registers.empty();
}

std::optional<RegisterGroups> Expansion::getAccumulatorGroups(DotOp op) {
  DotSpace space(op);
  if (multipliesPairs(op)) {
    RegisterGroups pairs;
    for (unsigned reg = 0; reg < space.result.getNumRegisters(); reg += 2)
      pairs.push_back({reg, reg + 1});
    return pairs;
  }
  std::optional<Fragments> fragments =
      op.getInstruction() ? Fragments::match(op, space, *workgroup.target)
                          : std::nullopt;
  if (!fragments || fragments->instruction->isAsync())
    return std::nullopt;
  RegisterGroups groups;
  for (ArrayRef<int64_t> point : space.getPoints(
           space.result, ~VariableSet(0), getSupport(fragments->accumulator)))
    groups.push_back(
        space.getFragment(space.result, point, fragments->accumulator));
  return groups;
}

LogicalResult Expansion::expandDot(DotOp op) {
  DotSpace space(op);
  Type element = getElementTypeOrSelf(op.getLhs()),
       sumType = op.getType().getElementType();
  std::optional<Fragments> fragments = Fragments{};
  if (op.getInstruction())
    fragments = Fragments::match(op, space, *workgroup.target);
  else if (!space.holdsOperands(&LinearLayout::lanes) ||
           !space.holdsOperands(&LinearLayout::waves) ||
           element != getElementTypeOrSelf(op.getRhs()))
    fragments.reset();
  if (!fragments)
    return op.emitOpError("has types or layouts that it cannot multiply on ")
           << workgroup.target->chip << "; let tile-assign-layouts choose them";
  if (fragments->instruction && fragments->instruction->isAsync())
    return expandAsyncDot(op, space, *fragments);
  if (any_of(op.getOperands(),
             [](Value operand) { return operand.getDefiningOp<LdsViewOp>(); }))
    return op.emitOpError("cannot read LDS with this instruction; use "
                          "tile.lds_load");

  // A vector dot instruction takes a word of each operand.
  unsigned bits = getElementBits(op.getLhs());
  Bases bitsAlongK = space.lift(space.lhs.registers, space.lhs);
  erase_if(bitsAlongK, [&](Bits bit) { return !(bit & space.contracted); });
  if (!fragments->instruction && backend->hasDotProduct(element) &&
      (bits << bitsAlongK.size()) >= 32)
    fragments->a = fragments->b =
        Bases(ArrayRef(bitsAlongK).take_front(llvm::Log2_32(32 / bits)));
  Bases ofLhs = fragments->a, ofRhs = fragments->b;
  if (fragments->a.empty() && multipliesPairs(op))
    ofLhs = ofRhs = fragments->accumulator =
        space.lift(space.result.registers[0], space.result);

  // K advances by what one LDS read brings, so that few are live.
  auto steps =
      space.getPoints(space.lhs, ~getVaryingDims(op), getSupport(fragments->a));
  size_t perRead = std::max<size_t>(
      std::min<size_t>(128 / bits, size_t(1) << bitsAlongK.size()) >>
          fragments->a.size(),
      1);
  auto blocks = space.getPoints(space.result, ~VariableSet(0),
                                getSupport(fragments->accumulator));
  // The operand with more fragments streams past the other.
  const LinearLayout &larger =
      space.lhs.getNumRegisters() >= space.rhs.getNumRegisters() ? space.lhs
                                                                 : space.rhs;
  stable_sort(blocks, [&](ArrayRef<int64_t> x, ArrayRef<int64_t> y) {
    return space.getRegister(larger, x) < space.getRegister(larger, y);
  });
  size_t perFragment = count_if(blocks, [&](ArrayRef<int64_t> block) {
    return space.getRegister(larger, block) == 0;
  });
  // Multiply-adds need others beside them to pair with, and to wait behind.
  constexpr size_t kIndependentSums = 16;
  while (!fragments->instruction && perFragment < kIndependentSums &&
         blocks.size() % (2 * perFragment) == 0)
    perFragment *= 2;

  Registers sums = registers[op.getAccumulator()];
  auto multiply = [&](ArrayRef<int64_t> block, ArrayRef<int64_t> step) {
    SmallVector<int64_t> point;
    for (auto [x, y] : zip(block, step))
      point.push_back(x + y);
    auto gather = [&](const Registers &source, const LinearLayout &layout,
                      ArrayRef<Bits> elements) {
      return map_to_vector(space.getFragment(layout, point, elements),
                           [&](unsigned reg) { return source[reg]; });
    };
    SmallVector<Slot> x = gather(registers[op.getLhs()], space.lhs, ofLhs);
    SmallVector<Slot> y = gather(registers[op.getRhs()], space.rhs, ofRhs);
    SmallVector<Slot> before =
        gather(sums, space.result, fragments->accumulator);
    Value sum;
    if (const MatrixInstruction *instruction = fragments->instruction) {
      SmallVector<Backend::Scale, 2> scales;
      for (Value scale : op.getScales()) {
        Slot word =
            packer.getWord(gather(registers[scale], *getLayout(scale), {})[0]);
        scales.push_back({word.container, word.offset / 8});
      }
      Type type = VectorType::get(static_cast<int64_t>(before.size()), sumType);
      Value a = packer.pack(x, bits), c = packer.pack(y, bits);
      sum = backend->multiply(*instruction, a, c, packer.pack(before, 32, type),
                              scales);
    } else {
      sum = before.size() == 1 ? packer.get(before[0], sumType) : nullptr;
      if (before.size() == 2) {
        auto widen = [&](ArrayRef<Slot> slots) {
          return b.join({toF32(slots[0], element), toF32(slots[1], element)});
        };
        Type pair = VectorType::get(2, sumType);
        sum = b.intrinsic("fma", pair,
                          {widen(x), widen(y), packer.pack(before, 32, pair)});
      } else if (x.size() > 1) {
        sum = backend->addDotProduct(element, packer.pack(x, bits),
                                     packer.pack(y, bits), sum);
      } else if (sumType.isF32()) {
        sum = b.intrinsic("fma", sumType,
                          {toF32(x[0], element), toF32(y[0], element), sum});
      } else {
        auto widen = [&](Slot slot) {
          Value value = packer.get(slot, element);
          return bits < 32 ? b.pure<LLVM::SExtOp>(sumType, value) : value;
        };
        sum = b.add(sum, b.binary<LLVM::MulOp>(widen(x[0]), widen(y[0])));
      }
      if (Operation *last = sum.getDefiningOp();
          last && last->getBlock() == b.getBlock())
        b.record(last, Unit::Matrix, workgroup.target->family.waveSize / 16);
    }
    for (auto [position, reg] : enumerate(
             space.getFragment(space.result, point, fragments->accumulator)))
      sums[reg] = {sum, unsigned(position * 32)};
  };

  for (size_t read = 0; read < steps.size(); read += perRead)
    for (size_t first = 0; first < blocks.size(); first += perFragment)
      for (ArrayRef<int64_t> step : ArrayRef(steps).slice(read, perRead))
        for (ArrayRef<int64_t> block :
             ArrayRef(blocks).slice(first, perFragment))
          multiply(block, step);
  registers[op] = std::move(sums);
  return success();
}
