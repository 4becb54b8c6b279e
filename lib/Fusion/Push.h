// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pushes coordinates forward from a root, to find those of the results.
//
// The dimensions are best those of a contraction's own result, whatever views
// follow it. Then its operands are matrices, and the views end up in the map of
// the store.

#ifndef PUMICE_LIB_FUSION_PUSH_H
#define PUMICE_LIB_FUSION_PUSH_H

#include "Space.h"

namespace pumice::fusion {

/// Where the points of the space land in a value: on each of its elements once.
struct Placement {
  Element element;
  /// Of a view or a reduction: the placement of its operand.
  const Placement *source = nullptr;
  /// Of a reduction: its dimensions, and which of their points take part.
  VariableSet reduced = 0;
  Validity included = {};
};

class Placements {
public:
  explicit Placements(Space &space) : space(space) {}

  void addRoot(const Element &element);

  /// Places each of `ops` that follows from a placed value through elementwise
  /// ops, reductions, and views that repeat no element. Returns the first that
  /// follows from one but needs other coordinates, if any.
  Operation *push(ArrayRef<Operation *> ops);

  const Placement *lookup(Value value) const;
  /// The placement of the element's value, if it has that very element.
  const Placement *match(const Element &element) const;

private:
  std::optional<Placement> pushThrough(Operation *op, const Placement &from);

  Space &space;
  DenseMap<Value, std::unique_ptr<Placement>> placements;
};

} // namespace pumice::fusion

#endif // PUMICE_LIB_FUSION_PUSH_H
