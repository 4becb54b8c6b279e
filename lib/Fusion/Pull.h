// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pulls elements backward from where they are needed to the loads, through any
// op. Each distinct element of a value becomes one node, so a value that is
// needed through two views is computed twice.
//
// A reduction that is broadcast back takes the dimensions that the broadcast
// dropped. In `x[i, j] - mean(x)[i]` the mean is then over j, of the same node
// `x[i, j]`, and the schedule can keep that in registers.

#ifndef PUMICE_LIB_FUSION_PULL_H
#define PUMICE_LIB_FUSION_PULL_H

#include "Push.h"

#include <deque>

namespace pumice::fusion {

struct Node {
  Element element;
  /// Those of its op. After them, a node with a map has the index nodes of the
  /// run-time variables in it.
  SmallVector<Node *, 3> operands = {};
  /// The dimensions that it varies in.
  VariableSet dims = 0;
  /// Whether it depends on a reduction.
  bool isDerived = false;

  /// Of an op with a map: that map, in the dimensions and run-time variables.
  IndexExpr index = 0;
  /// Of such an op, or which points of a reduction's dimensions take part.
  Validity validity = {};
  /// Of a reduction: its dimensions. Of a `rock.take`: its run-time variable.
  VariableSet bound = 0;

  Operation *getOp() const { return element.value.getDefiningOp(); }
  /// It is needed nowhere, as a piece of a concatenation may be.
  bool isVoid() const { return element.validity.isNever(); }
};

/// A coordinate that `rock.take` reads from a tensor. These are numbered from
/// the top down, so that they stay clear of the dimensions.
struct RunTimeVariable {
  unsigned id;
  Length extent;
  Node *index;
};

class Nodes {
public:
  Nodes(Space &space, const Placements &placements)
      : space(space), placements(placements) {}

  /// The node of `element`, and all that it needs.
  Node *pull(const Element &element);

  /// Operands before their users.
  ArrayRef<Node *> getOrder() const { return order; }
  ArrayRef<RunTimeVariable> getVariables() const { return variables; }

  /// The dimensions among `used`, and those that its run-time variables vary
  /// in.
  VariableSet getDims(VariableSet used) const;

private:
  /// What the way to an element tells about the reductions behind it.
  struct Path {
    /// The coordinates that broadcasts have dropped.
    Coordinates dropped = {};
    /// How many contractions it has passed.
    unsigned nesting = 0;
  };

  Node *findOrAdd(Element element, Path path);
  Element lookThroughView(Operation *op, const Element &element, Path &path);
  void addOperand(Node &node, Value operand, Coordinates coordinates,
                  const Validity &also, const Path &path);
  std::optional<IndexExpr> findDropped(const Path &path, const Length &count,
                                       VariableSet busy) const;
  Coordinates enumerateReduced(Node &node, const Path &path);
  void expandMap(Node &node, const IndexMap &map, const Path &path);
  void expandTake(Node &node, rock::TakeOp take, const Path &path);
  void expand(Node &node, Path path);
  void finish(Node &node);

  Space &space;
  const Placements &placements;
  std::deque<Node> nodes;
  DenseMap<Value, SmallVector<Node *, 1>> nodesOfValue;
  DenseMap<Node *, Path> unexpanded;
  std::vector<Node *> order;
  SmallVector<RunTimeVariable> variables;
};

} // namespace pumice::fusion

#endif // PUMICE_LIB_FUSION_PULL_H
