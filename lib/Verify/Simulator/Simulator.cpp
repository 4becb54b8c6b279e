// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Verify/Simulator/Simulator.h"

#include "Hazards/Orders.h"
#include "Model/LaunchModel.h"
#include "WaitStates/Check.h"

#include "pumice/Support/Error.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

Expected<Stats> pumice::sim::simulate(const Launch &launch,
                                      const Options &options) {
  Expected<std::unique_ptr<Dispatch>> created = Dispatch::create(launch);
  if (!created)
    return created.takeError();
  const Dispatch &dispatch = **created;
  if (options.hazards && options.waitStates)
    if (Error error = waits::check(dispatch.program, dispatch.kernel,
                                   options.allowsSlack))
      return error;
  Expected<Occupancy> occupancy =
      Occupancy::get(dispatch, options.computeUnits);
  if (!occupancy)
    return occupancy.takeError();
  std::vector<uint64_t> chosen = options.workgroups;
  sort(chosen);
  chosen.erase(unique(chosen), chosen.end());
  if (!chosen.empty() && chosen.back() >= dispatch.workgroups)
    return invalid("there is no workgroup " + Twine(chosen.back()) +
                   "; the grid has " + Twine(dispatch.workgroups));

  Constants constants = Constants::get(*dispatch.chip);
  std::vector<Constants> whatIfs(options.whatIfs.size());
  for (auto [changes, changed] : zip(options.whatIfs, whatIfs))
    if (Error error = constants.with(changes).moveInto(changed))
      return error;

  Expected<Merges> merges = Merges::find(dispatch, options);
  if (!merges)
    return merges.takeError();
  Sampling sampling(dispatch, options, *merges);
  Traces traced;
  if (merges->empty())
    for (auto [id, trace] : zip(sampling.getWorkgroups(), sampling.traces))
      traced[id] = &trace;

  std::optional<Counters> exact;
  if (!options.sample)
    if (Error error =
            runAndCheck(dispatch, options, chosen, traced).moveInto(exact))
      return error;

  // The samples that have not run yet do so without leaving a mark.
  std::vector<uint64_t> missing;
  for (auto [id, trace] : traced)
    if (trace->waves.empty())
      missing.push_back(id);
  if (!missing.empty()) {
    Options readOnly = options;
    readOnly.sample = true;
    if (Error error =
            runWorkgroups(dispatch, readOnly, missing, traced).takeError())
      return error;
  }
  if (!merges->empty())
    if (Error error = sampling.traceMerges(options))
      return error;

  Workload workload(launch, dispatch, options, *occupancy, sampling);
  Stats stats;
  stats.counters = exact.value_or(workload.counters);
  stats.sampled = !exact;
  // Neither padding counts, nor what a mask lets the kernel skip.
  double executed = workload.matrixOperations;
  stats.operations = launch.operations.value_or(executed);
  if (executed > 0)
    stats.operations = std::min(stats.operations, executed);
  LaunchModel(workload, constants).report(options.profile, stats);
  for (const Constants &changed : whatIfs)
    stats.whatIfMicroseconds.push_back(
        LaunchModel(workload, changed).getMicroseconds());
  return stats;
}
