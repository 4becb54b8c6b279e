// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The layouts that a kernel leaves open, as a graph.
//
// A *choice* is one layout to be decided: that of an op, or of a value that a
// loop or a branch carries. Its smaller tiles get the layout adapted to their
// shapes. An op whose layouts are not open, such as a dot, has a fixed choice
// for each operand and result. Conversions and generators are no part of the
// graph: they are made again wherever they turn out to be needed.

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_LAYOUTCHOICES_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_LAYOUTCHOICES_H

#include "pumice/Algebra/LayoutSolver.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "llvm/ADT/MapVector.h"

namespace pumice::tile {

struct LayoutChoice {
  Operation *op;
  /// The layout of its largest tile. It is the current one until solved.
  LinearLayout layout;
  bool isFixed = false;
  SmallVector<Value, 2> values;
  SmallVector<OpOperand *, 3> uses;

  LinearLayout getLayoutOf(Value tile) const {
    return layout.adaptTo(TileShape(getShape(tile)));
  }
};

/// Choices that values connect, with the layouts that they can take.
struct LayoutComponent {
  /// Indices of choices, in the order of the graph's nodes.
  SmallVector<unsigned> choices;
  /// What each label stands for, in an order that depends only on the layouts.
  SmallVector<LinearLayout> layouts;
  /// The same, adapted to a shape that covers all tiles of the component. Only
  /// shrinking a layout gives the same result in one step as in two, so tiles
  /// that share a label agree only if all their layouts come from these.
  SmallVector<LinearLayout> widened;
  LayoutGraph graph;
};

class LayoutChoices {
public:
  LayoutChoices(func::FuncOp kernel, const Workgroup &workgroup);

  /// If `keepsOwnLayouts`, the current layout of every choice is a candidate,
  /// and a choice is forbidden the layouts that would overflow its registers.
  std::vector<LayoutComponent> getComponents(bool keepsOwnLayouts) const;

  std::vector<LayoutChoice> choices;

private:
  LayoutChoice &add(Operation *op, Value tile, bool isFixed);
  void addOp(Operation *op);
  std::optional<LayoutGraph::Anchor>
  getAnchor(const LayoutChoice &choice) const;
  TileShape getCover(const LayoutComponent &component) const;
  void fillComponent(LayoutComponent &component, bool keepsOwnLayouts) const;

  const Workgroup &workgroup;
  /// The choices that use each value, through any conversions.
  DenseMap<Value, SmallVector<unsigned, 2>> users;
};

/// What `op` costs each time it runs, with its largest tile in `layout`.
int64_t getOpCost(Operation *op, const LinearLayout &layout);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_LAYOUTCHOICES_H
