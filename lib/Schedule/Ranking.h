// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Collects the configs of one graph with their estimates, and orders them.

#ifndef PUMICE_LIB_SCHEDULE_RANKING_H
#define PUMICE_LIB_SCHEDULE_RANKING_H

#include "pumice/Schedule/Estimate.h"

namespace pumice {

/// The sizes to try for an extent: up to the first that covers it.
inline SmallVector<int64_t> getSizes(ArrayRef<int64_t> sizes, int64_t extent) {
  const int64_t *covering = llvm::lower_bound(sizes, extent);
  return {sizes.begin(), std::min(covering + 1, sizes.end())};
}

class Ranking {
public:
  Ranking(const Graph &graph, const Machine &machine)
      : graph(graph), machine(machine) {}

  /// Adds `config` if it should fit, and its schedule does what it asks for.
  void consider(PerfConfig config);
  size_t size() const { return ranked.size(); }
  SmallVector<PerfConfig> take();
  /// The best that gives the same bits on every run.
  std::optional<PerfConfig> findRepeatable() const;

  // Candidates.cpp
  void addContractionConfigs();
  void addStreamingConfigs();
  void addUnlikelyConfigs();
  void addSlidingConfigs();
  void addSlivers();

  // SplitCandidates.cpp. These try only the plainest pipeline.
  void addSteppedConfigs();
  /// Of the configs so far that have at most `stages`.
  void addSplits(int64_t stages);
  /// Gives deeper pipelines to the best few configs before `first`, and to the
  /// best few from there on.
  void addDeeperPipelines(size_t first);

private:
  struct Candidate {
    double cycles;
    PerfConfig config;
    /// The tiles of its grid, if none is shared.
    int64_t tiles;
    /// Whether workgroups add to the results atomically, and whether those then
    /// depend on their order.
    bool isAtomic, isUnrepeatable;

    bool operator<(const Candidate &other) const {
      return cycles < other.cycles;
    }
  };

  bool hasLargeForm() const;
  int64_t getMostStages() const;
  void considerPipelines(PerfConfig config, int64_t m);
  void considerAsync(PerfConfig config);
  void considerSlices(PerfConfig config);
  void considerSteps(PerfConfig config);
  void considerSplits(const Candidate &whole, double best);

  const Graph &graph;
  const Machine &machine;
  SmallVector<Candidate, 0> ranked;
};

} // namespace pumice

#endif // PUMICE_LIB_SCHEDULE_RANKING_H
