// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/LayoutSolver.h"

#include "MinCut.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace llvm;
using namespace pumice;

static constexpr int64_t kForbidden = LayoutGraph::kForbidden;

int64_t LayoutGraph::getCost(ArrayRef<unsigned> labels) const {
  int64_t cost = 0;
  for (auto [node, label] : zip_equal(nodes, labels))
    cost = std::min(cost + node.costs[label], kForbidden);
  for (const Net &net : nets) {
    SmallBitVector wanted(numLabels);
    for (unsigned user : net.users)
      wanted.set(labels[user]);
    for (unsigned label : wanted.set_bits())
      cost += net.costs[labels[net.source] * numLabels + label];
  }
  return cost;
}

//===----------------------------------------------------------------------===//
// Greedy
//===----------------------------------------------------------------------===//

static std::vector<SmallVector<unsigned, 2>>
getUsers(const LayoutGraph &graph) {
  std::vector<SmallVector<unsigned, 2>> users(graph.nodes.size());
  for (const LayoutGraph::Net &net : graph.nets)
    users[net.source].append(net.users);
  return users;
}

std::vector<SmallVector<LayoutCandidate, 2>>
pumice::findCandidates(const LayoutGraph &graph) {
  std::vector<SmallVector<unsigned, 2>> users = getUsers(graph);
  std::vector<SmallVector<LayoutCandidate, 2>> candidates(graph.nodes.size());
  for (auto [index, origin] : enumerate(graph.nodes)) {
    if (!origin.anchor)
      continue;
    LayoutGraph::Anchor anchor = *origin.anchor;
    for (SmallVector<unsigned, 2> worklist(users[index]); !worklist.empty();) {
      unsigned node = worklist.pop_back_val();
      if (graph.nodes[node].anchor)
        continue;
      auto *known =
          find_if(candidates[node], [&](const LayoutCandidate &other) {
            return other.label == origin.label;
          });
      if (known == candidates[node].end())
        candidates[node].push_back({origin.label, anchor});
      else if (anchor.traffic > known->anchor.traffic ||
               anchor.isMatrix > known->anchor.isMatrix)
        known->anchor = {anchor.isMatrix || known->anchor.isMatrix,
                         std::max(anchor.traffic, known->anchor.traffic)};
      else
        continue;
      worklist.append(users[node]);
    }
  }
  return candidates;
}

std::vector<unsigned> pumice::solveGreedily(const LayoutGraph &graph,
                                            int64_t negligible) {
  std::vector<SmallVector<LayoutCandidate, 2>> candidates =
      findCandidates(graph);
  auto getRank = [&](const LayoutCandidate &candidate) {
    return std::pair(candidate.anchor.isMatrix,
                     candidate.anchor.traffic > negligible);
  };
  std::vector<unsigned> labels;
  for (auto [node, arrived] : zip_equal(graph.nodes, candidates))
    labels.push_back(arrived.empty() ? node.label
                                     : max_element(arrived, [&](const auto &a,
                                                                const auto &b) {
                                         return getRank(a) < getRank(b);
                                       })->label);

  std::vector<SmallVector<unsigned, 2>> users = getUsers(graph);
  for (size_t node = labels.size(); node-- > 0;)
    if (!graph.nodes[node].anchor && candidates[node].empty() &&
        !users[node].empty())
      labels[node] = labels[*min_element(users[node])];
  for (auto [node, label] : zip_equal(graph.nodes, labels))
    if (node.costs[label] >= kForbidden)
      label = node.label;
  return labels;
}

//===----------------------------------------------------------------------===//
// By cost
//===----------------------------------------------------------------------===//

/// Lets any set of nodes move to `alpha`, and picks the cheapest set. Variable
/// 1 means that the node moves. With two labels the cut prices each set
/// exactly. With more it may miss a saving, but never overlooks a cost.
static std::vector<unsigned>
expand(const LayoutGraph &graph, std::vector<unsigned> labels, unsigned alpha) {
  MinCut cut;
  std::vector<unsigned> moves;
  for (auto [node, label] : zip_equal(graph.nodes, labels)) {
    if (label == alpha || node.costs[alpha] >= kForbidden) {
      moves.push_back(label == alpha ? MinCut::kOne : MinCut::kZero);
      continue;
    }
    moves.push_back(cut.addVariable());
    cut.addCost(MinCut::kZero, moves.back(),
                node.costs[alpha] - node.costs[label]);
    cut.addCost(moves.back(), MinCut::kOne,
                node.costs[label] - node.costs[alpha]);
  }

  for (const LayoutGraph::Net &net : graph.nets) {
    auto getCost = [&](unsigned from, unsigned to) {
      return net.costs[from * graph.numLabels + to];
    };
    unsigned source = moves[net.source], from = labels[net.source];
    unsigned anyMoves = cut.addVariable();
    cut.addCost(source, anyMoves, getCost(from, alpha));
    SmallVector<unsigned> allMove(graph.numLabels, MinCut::kOne);
    for (unsigned user : net.users) {
      cut.addCost(anyMoves, moves[user], kForbidden);
      unsigned label = labels[user];
      if (label == alpha)
        continue;
      if (allMove[label] == MinCut::kOne) {
        allMove[label] = cut.addVariable();
        cut.addCost(allMove[label], MinCut::kOne, getCost(from, label));
        cut.addCost(allMove[label], source,
                    getCost(alpha, label) - getCost(from, label));
      }
      cut.addCost(moves[user], allMove[label], kForbidden);
    }
  }

  std::vector<bool> values = cut.solve();
  for (auto [label, move] : zip_equal(labels, moves))
    if (values[move])
      label = alpha;
  return labels;
}

/// Expands each label in turn, from the one after `alpha`, until none helps.
/// Returns the cost.
static int64_t descend(const LayoutGraph &graph, std::vector<unsigned> &labels,
                       unsigned alpha) {
  int64_t cost = graph.getCost(labels);
  for (unsigned idle = 1; idle < graph.numLabels; ++idle) {
    alpha = (alpha + 1) % graph.numLabels;
    std::vector<unsigned> moved = expand(graph, labels, alpha);
    if (int64_t movedCost = graph.getCost(moved); movedCost < cost) {
      std::tie(labels, cost) = std::pair(std::move(moved), movedCost);
      idle = 0;
    }
  }
  return cost;
}

std::vector<unsigned> pumice::solveByCost(const LayoutGraph &graph,
                                          int64_t negligible) {
  std::vector<unsigned> best;
  int64_t bestCost = INT64_MAX;
  for (unsigned start = 0; start < graph.numLabels; ++start) {
    std::vector<unsigned> labels;
    for (const LayoutGraph::Node &node : graph.nodes)
      labels.push_back(node.costs[start] < kForbidden ? start : node.label);
    if (int64_t cost = descend(graph, labels, start); cost < bestCost)
      std::tie(best, bestCost) = std::pair(std::move(labels), cost);
  }
  if (graph.numLabels <= 2)
    return best;
  for (int64_t limit : {negligible, int64_t(0)}) {
    std::vector<unsigned> labels = solveGreedily(graph, limit);
    if (graph.getCost(labels) < bestCost) {
      bestCost = descend(graph, labels, 0);
      best = std::move(labels);
    }
  }
  return best;
}
