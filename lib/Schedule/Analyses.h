// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The parts of Graph::find that have files of their own.

#ifndef PUMICE_LIB_SCHEDULE_ANALYSES_H
#define PUMICE_LIB_SCHEDULE_ANALYSES_H

#include "pumice/Schedule/Graph.h"

namespace pumice {

SmallVector<Step, 0> findSteps(const Graph &graph);
SmallVector<Window, 3> findWindows(const Graph &graph);
std::optional<Accumulation> findSplitSums(const Graph &graph);
std::optional<Accumulation> findSplitK(const Graph &graph);

} // namespace pumice

#endif // PUMICE_LIB_SCHEDULE_ANALYSES_H
