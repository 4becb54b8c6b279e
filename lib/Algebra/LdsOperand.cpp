// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/LdsOperand.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace pumice;

OperandBits OperandBits::get(const LinearLayout &layout,
                             const MatrixInstruction &instruction,
                             unsigned side) {
  const MatrixForm &form = *instruction.form;
  const Fragment &fragment = side ? form.b : form.a;
  OperandBits bits{Bases(Log2_32(form.getExtent('m'))),
                   Bases(Log2_32(form.getExtent('k')))};
  auto add = [&](ArrayRef<MatrixBit> roles, ArrayRef<Bits> bases) {
    for (auto [role, basis] : zip(roles, bases))
      (role.axis == 'k' ? bits.contracted : bits.rows)[role.bit] = basis;
  };
  add(fragment.getLaneBits(), layout.lanes);
  add(fragment.getElementBits(), layout.registers);
  if (side)
    append_range(bits.rows,
                 ArrayRef(layout.waves).take_front(instruction.getGroupBits()));
  return bits;
}

std::optional<PanelMatrix> LdsOperand::match(ArrayRef<unsigned> fragments,
                                             Bits ofGroup) const {
  auto firsts = map_to_vector(
      fragments, [&](unsigned reg) { return layout.getElement(reg); });
  auto each = int64_t(1) << bits.rows.size();
  return PanelMatrix::match(
      panels, each * std::ssize(fragments),
      int64_t(1) << bits.contracted.size(), [&](int64_t row, int64_t k) {
        SmallVector<int64_t> point = layout.shape.getCoordinates(
            firsts[row / each] | ofGroup | applyBases(bits.rows, row % each) |
            applyBases(bits.contracted, k));
        point.resize(map.extents.size());
        return panels.getOffset(map.index.evaluate(point));
      });
}

std::optional<PanelMatrix>
LdsOperand::match(ArrayRef<unsigned> fragments) const {
  std::optional<PanelMatrix> first = match(fragments, 0);
  for (Bits group = 1; first && group < 1U << groups.size(); ++group) {
    PanelMatrix expected = *first;
    for (auto [bit, offset] : enumerate(groupOffsets))
      expected.start += group >> bit & 1 ? offset : 0;
    if (match(fragments, applyBases(groups, group)) != expected)
      return std::nullopt;
  }
  return first;
}

std::optional<LdsOperand> LdsOperand::get(const IndexMap &map,
                                          const LinearLayout &layout,
                                          ArrayRef<Bits> swizzle,
                                          const MatrixInstruction &instruction,
                                          unsigned side) {
  std::optional<Panels> panels =
      Panels::match(swizzle, getBitWidth(instruction.a));
  OperandBits bits = OperandBits::get(layout, instruction, side);
  if (!panels || layout.waves.size() < instruction.getGroupBits() ||
      is_contained(bits.rows, 0U) || is_contained(bits.contracted, 0U))
    return std::nullopt;

  IndexExpr uniform = map.index.filter([&](const IndexExpr::Term &term) {
    return term.atom->variables & ~map.getDims();
  });
  LdsOperand operand(map, layout, *panels, bits);
  operand.map.index = map.index - uniform;
  operand.uniformOffset = uniform * panels->elementBytes;
  if ((uniform.getVariables() & map.getDims()) ||
      (!swizzle.empty() && !uniform.isConstant()) ||
      operand.uniformOffset.getCoefficientGcd() % Panels::kVectorBytes ||
      operand.map.index.getRange().lo < 0)
    return std::nullopt;

  std::optional<PanelMatrix> first = operand.match(0U, 0);
  for (Bits group : drop_begin(layout.waves, instruction.getGroupBits())) {
    std::optional<PanelMatrix> other = operand.match(0U, group);
    if (!first || !other)
      return std::nullopt;
    operand.groups.push_back(group);
    operand.groupOffsets.push_back(other->start - first->start);
  }
  const Fragment &fragment = side ? instruction.form->b : instruction.form->a;
  unsigned size = 1U << fragment.getElementBits().size();
  for (unsigned reg = 0; reg < layout.getNumRegisters(); reg += size)
    if (!operand.match(reg))
      return std::nullopt;
  return operand;
}
