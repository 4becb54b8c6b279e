// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Minimises a sum of costs on binary variables by a minimum cut.

#ifndef PUMICE_LIB_ALGEBRA_MINCUT_H
#define PUMICE_LIB_ALGEBRA_MINCUT_H

#include <cstdint>
#include <vector>

namespace pumice {

class MinCut {
public:
  /// Variables that are always 0 and always 1.
  static constexpr unsigned kZero = 0, kOne = 1;

  unsigned addVariable();

  /// Charges `cost` if `a` is 0 and `b` is 1.
  void addCost(unsigned a, unsigned b, int64_t cost);

  /// Of the cheapest assignments, the one with the fewest ones. It is unique.
  std::vector<bool> solve();

private:
  struct Edge {
    unsigned to;
    int64_t capacity;
  };

  /// Each node's distance to kOne over edges with capacity left; the number of
  /// nodes where there is no way.
  std::vector<unsigned> getDistances() const;

  /// Edge `e ^ 1` is the reverse of edge `e`.
  std::vector<Edge> edges;
  std::vector<std::vector<unsigned>> outgoing{2};
};

} // namespace pumice

#endif // PUMICE_LIB_ALGEBRA_MINCUT_H
