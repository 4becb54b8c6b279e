// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The three policies on small graphs, against brute force and one another.

#include "pumice/Algebra/LayoutSolver.h"

#include "Random.h"

#include <gtest/gtest.h>

#include <numeric>

using namespace llvm;
using namespace pumice;

static constexpr int64_t kNegligible = 512;

/// Fixed ops, accesses and arithmetic, with values that loops carry backward.
static LayoutGraph getGraph(Random &random, unsigned numLabels) {
  LayoutGraph graph;
  graph.numLabels = numLabels;
  unsigned numNodes = random.between(2, 8);
  SmallVector<int64_t> prices;
  for (unsigned i = 0; i < numLabels * numLabels; ++i)
    prices.push_back(i % (numLabels + 1) ? random.pick({0, 8, 12, 60, 90}) : 0);

  for (unsigned index = 0; index < numNodes; ++index) {
    LayoutGraph::Node node{random.below(numLabels), {}, {}};
    unsigned kind = random.below(4);
    for (unsigned label = 0; label < numLabels; ++label)
      node.costs.push_back(kind == 0 && label != node.label
                               ? LayoutGraph::kForbidden
                               : random.between(0, kind == 1 ? 200 : 10));
    if (kind < 2)
      node.anchor = {kind == 0 && random.below(2), random.pick({256, 4096})};
    graph.nodes.push_back(node);

    LayoutGraph::Net net{index, {}, prices};
    int64_t weight = random.pick({1, 1, 2, 16});
    for (int64_t &cost : net.costs)
      cost *= weight;
    for (unsigned count = random.below(4); count > 0; --count)
      net.users.push_back(random.below(numNodes));
    graph.nets.push_back(net);
  }
  return graph;
}

static int64_t findLeastCost(const LayoutGraph &graph) {
  std::vector<unsigned> labels(graph.nodes.size());
  int64_t least = INT64_MAX;
  for (size_t digit = 0; digit < labels.size();) {
    least = std::min(least, graph.getCost(labels));
    for (digit = 0;
         digit < labels.size() && ++labels[digit] == graph.numLabels;)
      labels[digit++] = 0;
  }
  return least;
}

TEST(LayoutSolver, IsExactForTwoLabels) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    LayoutGraph graph = getGraph(random, 2);
    ASSERT_EQ(graph.getCost(solveByCost(graph, kNegligible)),
              findLeastCost(graph))
        << seed;
  }
}

TEST(LayoutSolver, IsNearlyExactForThree) {
  unsigned numInexact = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    LayoutGraph graph = getGraph(random, 3);
    numInexact +=
        graph.getCost(solveByCost(graph, kNegligible)) > findLeastCost(graph);
  }
  EXPECT_LE(numInexact, 20U);
}

TEST(LayoutSolver, NeverCostsMoreThanTheGreedyPolicies) {
  // With seed 15440, expansion moves alone end above both.
  for (unsigned seed = 0; seed < 20000; ++seed) {
    Random random(seed);
    LayoutGraph graph = getGraph(random, random.between(2, 5));
    int64_t cost = graph.getCost(solveByCost(graph, kNegligible));
    for (int64_t limit : {int64_t(0), kNegligible})
      ASSERT_LE(cost, graph.getCost(solveGreedily(graph, limit))) << seed;
  }
}

TEST(LayoutSolver, IgnoresTheOrderOfNodes) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    LayoutGraph graph = getGraph(random, random.between(2, 5)), moved = graph;
    std::vector<unsigned> places(graph.nodes.size());
    std::iota(places.begin(), places.end(), 0);
    random.shuffle(places);
    for (auto [node, place] : zip(graph.nodes, places))
      moved.nodes[place] = node;
    random.shuffle(moved.nets);
    for (LayoutGraph::Net &net : moved.nets) {
      net.source = places[net.source];
      for (unsigned &user : net.users)
        user = places[user];
      random.shuffle(net.users);
    }
    std::vector<unsigned> labels = solveByCost(moved, kNegligible);
    for (auto [label, place] : zip(solveByCost(graph, kNegligible), places))
      ASSERT_EQ(labels[place], label) << seed;
  }
}

/// The label of a node that two anchors feed, with the labels 0 and 1.
static unsigned settle(LayoutGraph::Anchor first, LayoutGraph::Anchor second,
                       int64_t negligible) {
  LayoutGraph graph{2,
                    {{0, {0, 0}, first}, {1, {0, 0}, second}, {0, {0, 0}, {}}},
                    {{0, {2}, {0, 1, 1, 0}}, {1, {2}, {0, 1, 1, 0}}}};
  return solveGreedily(graph, negligible)[2];
}

TEST(GreedyPolicies, TrafficIsAThresholdAfterKind) {
  EXPECT_EQ(settle({false, 1}, {false, 9999}, 0), 0U);
  EXPECT_EQ(settle({false, 512}, {false, 513}, kNegligible), 1U);
  EXPECT_EQ(settle({false, 513}, {false, 9999}, kNegligible), 0U);
  EXPECT_EQ(settle({false, 1}, {false, 512}, kNegligible), 0U);
  EXPECT_EQ(settle({false, 9999}, {true, 1}, kNegligible), 1U);
}
