// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DotSpace.h"

#include "mlir/IR/TypeUtilities.h"

#include <map>

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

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

SmallVector<unsigned, 8> DotSpace::getFragment(const LinearLayout &layout,
                                               ArrayRef<int64_t> point,
                                               ArrayRef<Bits> elements) const {
  SmallVector<unsigned, 8> fragment = {getRegister(layout, point)};
  for (Bits bit : elements) {
    unsigned step = layout.getRegister(all.rescale(bit, layout.shape));
    for (size_t i = 0, size = fragment.size(); i < size; ++i)
      fragment.push_back(fragment[i] | step);
  }
  return fragment;
}

bool DotSpace::holdsOperands(Bases LinearLayout::*level) const {
  return all_of(std::array{&lhs, &rhs}, [&](const LinearLayout *operand) {
    return all_of(zip(result.*level, operand->*level), [&](auto bases) {
      return result.shape.rescale(std::get<0>(bases), operand->shape) ==
             std::get<1>(bases);
    });
  });
}

std::optional<Fragments> Fragments::match(DotOp op, const DotSpace &space,
                                          const Target &target) {
  const MatrixInstruction *instruction =
      target.findInstruction(*op.getInstruction());
  if (!instruction || !space.holdsOperands(&LinearLayout::waves) ||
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
