// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Push-relabel, highest node first. On the long chains that elementwise ops
// form it gathers the flow as it goes, and takes linear time where augmenting
// paths would take quadratic.

#include "MinCut.h"

#include <algorithm>
#include <queue>

using namespace pumice;

unsigned MinCut::addVariable() {
  outgoing.emplace_back();
  return outgoing.size() - 1;
}

void MinCut::addCost(unsigned a, unsigned b, int64_t cost) {
  if (cost <= 0 || a == b || a == kOne || b == kZero)
    return;
  outgoing[a].push_back(edges.size());
  edges.push_back({b, cost});
  outgoing[b].push_back(edges.size());
  edges.push_back({a, 0});
}

std::vector<unsigned> MinCut::getDistances() const {
  std::vector<unsigned> distances(outgoing.size(), outgoing.size());
  distances[kOne] = 0;
  std::vector<unsigned> queue = {kOne};
  for (size_t i = 0; i < queue.size(); ++i) {
    for (unsigned edge : outgoing[queue[i]]) {
      unsigned next = edges[edge].to;
      if (next == kZero || !edges[edge ^ 1].capacity ||
          distances[next] != outgoing.size())
        continue;
      distances[next] = distances[queue[i]] + 1;
      queue.push_back(next);
    }
  }
  return distances;
}

std::vector<bool> MinCut::solve() {
  unsigned size = outgoing.size();
  // Several forbidding costs can meet in one node.
  std::vector<__int128> excess(size);
  auto push = [&](unsigned edge, int64_t amount) {
    edges[edge].capacity -= amount;
    edges[edge ^ 1].capacity += amount;
    excess[edges[edge].to] += amount;
    excess[edges[edge ^ 1].to] -= amount;
  };
  for (unsigned edge : outgoing[kZero])
    push(edge, edges[edge].capacity);

  // Each round starts from exact heights, and ends when they have gone stale.
  while (true) {
    std::vector<unsigned> heights = getDistances();
    std::priority_queue<std::pair<unsigned, unsigned>> active;
    for (unsigned node = kOne + 1; node < size; ++node)
      if (excess[node] > 0 && heights[node] < size)
        active.emplace(heights[node], node);
    if (active.empty()) {
      std::vector<bool> ones;
      for (unsigned height : heights)
        ones.push_back(height < size);
      return ones;
    }

    for (size_t work = 0; !active.empty() && work < 4 * edges.size();) {
      unsigned node = active.top().second, lowest = size;
      active.pop();
      work += outgoing[node].size();
      for (unsigned edge : outgoing[node]) {
        auto [to, capacity] = edges[edge];
        if (capacity && excess[node] > 0 && heights[to] < heights[node]) {
          if (excess[to] == 0 && to != kOne)
            active.emplace(heights[to], to);
          push(edge, static_cast<int64_t>(
                         std::min<__int128>(excess[node], capacity)));
        }
        if (edges[edge].capacity)
          lowest = std::min(lowest, heights[to]);
      }
      if (excess[node] > 0 && (heights[node] = lowest + 1) < size)
        active.emplace(heights[node], node);
    }
  }
}
