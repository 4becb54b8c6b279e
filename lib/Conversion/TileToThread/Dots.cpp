// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A dot names no fragments. Which bit of a tile plays which bit of the
// instruction is read off the lanes of its three layouts; the bits that the
// instruction keeps within a lane are then free to take from the registers.

#include "Expansion.h"

#include "mlir/IR/TypeUtilities.h"

#include <map>

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

namespace {
/// Points in all dimensions of a dot, as elements of `all`.
struct DotSpace {
  TileShape all;
  const LinearLayout &lhs, &rhs, &result;
  /// The position bits of each role.
  Bits rows = 0, columns = 0, contracted = 0;

  explicit DotSpace(DotOp op);

  Bases lift(ArrayRef<Bits> bases, const LinearLayout &layout) const {
    return map_to_vector<8>(
        bases, [&](Bits bit) { return layout.shape.rescale(bit, all); });
  }

  /// The register of `layout` that `point` needs. The tile may be narrower.
  unsigned getRegister(const LinearLayout &layout,
                       ArrayRef<int64_t> point) const {
    SmallVector<int64_t> at;
    for (auto [coordinate, whole, extent] :
         zip(point, all.getExtents(), layout.shape.getExtents()))
      at.push_back(coordinate / (whole / extent));
    return layout.getRegister(layout.shape.getElement(at));
  }

  /// The points that thread 0 holds of `layout`, with the bits `except` and all
  /// dimensions outside `dims` at 0, in the order of its registers.
  SmallVector<SmallVector<int64_t>>
  getPoints(const LinearLayout &layout, VariableSet dims, Bits except) const;
};

/// The tile bits that one instruction spans within a lane.
struct Fragments {
  const MatrixInstruction *instruction;
  Bases a, b, accumulator;
};
} // namespace

static SmallVector<int64_t> getJointShape(DotOp op) {
  SmallVector<int64_t> shape;
  for (auto [a, b] : zip(getShape(op.getLhs()), getShape(op.getRhs())))
    shape.push_back(std::max(a, b));
  return shape;
}

DotSpace::DotSpace(DotOp op)
    : all(getJointShape(op)), lhs(*getLayout(op.getLhs())),
      rhs(*getLayout(op.getRhs())), result(*getLayout(op)) {
  auto getBits = [&](const LinearLayout &layout) {
    return layout.shape.rescale(layout.shape.getAllBits(), all);
  };
  rows = getBits(lhs) & ~getBits(rhs);
  columns = getBits(rhs) & ~getBits(lhs);
  contracted = getBits(lhs) & ~getBits(result);
}

SmallVector<SmallVector<int64_t>>
DotSpace::getPoints(const LinearLayout &layout, VariableSet dims,
                    Bits except) const {
  SmallVector<SmallVector<int64_t>> points;
  for (unsigned reg = 0, count = layout.getNumRegisters(); reg < count; ++reg) {
    int64_t element = layout.getElement(reg);
    if (layout.shape.rescale(element & layout.shape.getAllBits(), all) & except)
      continue;
    SmallVector<int64_t> point = layout.shape.getCoordinates(element);
    if (all_of(enumerate(point), [&](auto entry) {
          return entry.value() == 0 || (dims & variableBit(entry.index()));
        }))
      points.push_back(std::move(point));
  }
  return points;
}

/// Whether each thread, or each wave, holds the operands of its own results.
static bool holdsOperands(const DotSpace &space, Bases LinearLayout::*level) {
  return all_of(
      std::array{&space.lhs, &space.rhs}, [&](const LinearLayout *operand) {
        return all_of(zip(space.result.*level, operand->*level),
                      [&](auto bases) {
                        return space.result.shape.rescale(std::get<0>(bases),
                                                          operand->shape) ==
                               std::get<1>(bases);
                      });
      });
}

static std::optional<Fragments> matchFragments(DotOp op, const DotSpace &space,
                                               const Target &target) {
  const MatrixInstruction *instruction =
      target.findInstruction(*op.getInstruction());
  if (!instruction || !holdsOperands(space, &LinearLayout::waves) ||
      instruction->a !=
          rock::getOperandType(getElementTypeOrSelf(op.getLhs())) ||
      instruction->b !=
          rock::getOperandType(getElementTypeOrSelf(op.getRhs())) ||
      instruction->isScaled() == op.getScales().empty())
    return std::nullopt;
  auto getAllowed = [&](char axis) {
    return axis == 'm'   ? space.rows
           : axis == 'n' ? space.columns
           : axis == 'k' ? space.contracted
                         : 0;
  };
  const MatrixForm &form = *instruction->form;
  Fragments fragments{instruction, {}, {}, {}};
  std::array parts = {
      std::tuple(&form.a, &space.lhs, &fragments.a),
      std::tuple(&form.b, &space.rhs, &fragments.b),
      std::tuple(&form.accumulator, &space.result, &fragments.accumulator)};

  std::map<MatrixBit, Bits> roles;
  for (auto [fragment, layout, elements] : parts)
    for (auto [role, basis] :
         zip(fragment->getLaneBits(), space.lift(layout->lanes, *layout)))
      if ((basis & ~getAllowed(role.axis)) || (!basis && role.axis == 'k') ||
          roles.try_emplace(role, basis).first->second != basis)
        return std::nullopt;

  Bits used = 0;
  for (auto [fragment, layout, elements] : parts) {
    Bases free = space.lift(layout->registers, *layout);
    for (MatrixBit role : fragment->getElementBits()) {
      const Bits *next = find_if(
          free, [&](Bits bit) { return bit & getAllowed(role.axis) & ~used; });
      Bits bit =
          roles.try_emplace(role, next == free.end() ? 0 : *next).first->second;
      // Too few columns are made up with copies.
      if (!is_contained(free, bit) && (bit || role.axis != 'n'))
        return std::nullopt;
      used |= bit;
      elements->push_back(bit);
    }
  }
  return fragments;
}

/// The registers of the fragment that starts at `point`.
static SmallVector<unsigned, 8> getFragment(const DotSpace &space,
                                            const LinearLayout &layout,
                                            ArrayRef<int64_t> point,
                                            ArrayRef<Bits> elements) {
  SmallVector<unsigned, 8> fragment = {space.getRegister(layout, point)};
  for (Bits bit : elements) {
    unsigned step = layout.getRegister(space.all.rescale(bit, layout.shape));
    for (size_t i = 0, size = fragment.size(); i < size; ++i)
      fragment.push_back(fragment[i] | step);
  }
  return fragment;
}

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
      op.getInstruction() ? matchFragments(op, space, *workgroup.target)
                          : std::nullopt;
  if (!fragments)
    return std::nullopt;
  RegisterGroups groups;
  for (ArrayRef<int64_t> point : space.getPoints(
           space.result, ~VariableSet(0), getSupport(fragments->accumulator)))
    groups.push_back(
        getFragment(space, space.result, point, fragments->accumulator));
  return groups;
}

LogicalResult Expansion::expandDot(DotOp op) {
  DotSpace space(op);
  Type element = getElementTypeOrSelf(op.getLhs()),
       sumType = op.getType().getElementType();
  std::optional<Fragments> fragments = Fragments{};
  if (op.getInstruction())
    fragments = matchFragments(op, space, *workgroup.target);
  else if (!holdsOperands(space, &LinearLayout::lanes) ||
           !holdsOperands(space, &LinearLayout::waves) ||
           element != getElementTypeOrSelf(op.getRhs()))
    fragments.reset();
  if (!fragments)
    return op.emitOpError("has types or layouts that it cannot multiply on ")
           << workgroup.target->chip << "; let tile-assign-layouts choose them";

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
      return map_to_vector(getFragment(space, layout, point, elements),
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
             getFragment(space, space.result, point, fragments->accumulator)))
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
