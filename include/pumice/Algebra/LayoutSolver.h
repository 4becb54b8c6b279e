// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Chooses one of a few candidate layouts, its *label*, for each node of a
// graph.
//
// A node pays for its own label, as a load does for being coalesced or not. A
// value pays once for each other label that its users want.

#ifndef PUMICE_ALGEBRA_LAYOUTSOLVER_H
#define PUMICE_ALGEBRA_LAYOUTSOLVER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <vector>

namespace pumice {

struct LayoutGraph {
  static constexpr int64_t kForbidden = int64_t(1) << 50;

  /// A node with a layout of its own, which the greedy policies keep and
  /// spread.
  struct Anchor {
    bool isMatrix;
    /// The bytes of its largest operand or result.
    int64_t traffic;
  };

  struct Node {
    /// The label that it has now.
    unsigned label;
    /// One for each label.
    llvm::SmallVector<int64_t> costs;
    std::optional<Anchor> anchor;
  };

  /// A value.
  struct Net {
    unsigned source;
    llvm::SmallVector<unsigned, 2> users;
    /// The cost of converting, at `from * numLabels + to`.
    llvm::SmallVector<int64_t> costs;
  };

  unsigned numLabels = 0;
  /// In the order in which a walk of the program visits them.
  std::vector<Node> nodes;
  std::vector<Net> nets;

  int64_t getCost(llvm::ArrayRef<unsigned> labels) const;
};

/// A label that has reached a node from the anchors upstream.
struct LayoutCandidate {
  unsigned label;
  LayoutGraph::Anchor anchor;
};

/// For each node that is no anchor, its candidates in order of arrival.
std::vector<llvm::SmallVector<LayoutCandidate, 2>>
findCandidates(const LayoutGraph &graph);

/// Prefers a matrix layout, then one whose traffic is above `negligible`, then
/// the first to arrive. A node with no candidate follows its first user. One
/// that would get a forbidden label keeps its own.
std::vector<unsigned> solveGreedily(const LayoutGraph &graph,
                                    int64_t negligible);

/// Minimises the total cost: exactly for two labels, and by expansion moves
/// from each uniform labelling for more. That search does not depend on the
/// order of the nodes. In the rare case that it ends above a greedy solution,
/// with or without `negligible`, it goes on from there.
std::vector<unsigned> solveByCost(const LayoutGraph &graph, int64_t negligible);

} // namespace pumice

#endif // PUMICE_ALGEBRA_LAYOUTSOLVER_H
