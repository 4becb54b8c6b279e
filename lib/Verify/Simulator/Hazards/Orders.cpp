// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hazards/Orders.h"

#include "Hazards/GlobalRaces.h"
#include "Hazards/Leftovers.h"

#include "llvm/ADT/Sequence.h"

#include <random>

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

/// The order is a list in the host's memory.
static constexpr uint64_t kMaxShuffled = 1 << 24;

/// `leftovers` may be null.
static Expected<Counters> runOnce(const Dispatch &dispatch,
                                  const Options &options,
                                  ArrayRef<uint64_t> ids, const Traces &traces,
                                  GlobalRaces &races, Leftovers *leftovers) {
  auto check = [&](uint64_t workgroup, GlobalLog &&log) {
    if (leftovers)
      if (Error error = leftovers->add(workgroup, log))
        return error;
    return races.add(workgroup, std::move(log));
  };
  Expected<Counters> counters =
      runWorkgroups(dispatch, options, ids, traces, check);
  if (counters && leftovers)
    if (Error error = leftovers->endLaunch())
      return error;
  return counters;
}

/// Where one workgroup has handed data to another, those two run again from the
/// start, the other way round.
static Error checkHandovers(const Dispatch &dispatch, Options options,
                            const GlobalRaces &races) {
  std::set<std::array<uint64_t, 2>> orders;
  for (auto [first, second] : races.getHandovers())
    orders.insert({second, first});
  if (orders.empty())
    return Error::success();
  options.progress = nullptr;
  races.undo();
  for (const std::array<uint64_t, 2> &ids : orders) {
    GlobalRaces reversed(dispatch);
    if (Error error =
            runOnce(dispatch, options, ids, {}, reversed, nullptr).takeError())
      return withPlace("if " + dispatch.describeWorkgroup(ids[0]) +
                           " runs first",
                       std::move(error));
    reversed.undo();
  }
  races.redo();
  return Error::success();
}

/// Launches on fresh outputs, and the workspace as `first` has left it.
static Error checkSecondLaunch(const Dispatch &dispatch, const Options &options,
                               ArrayRef<uint64_t> order,
                               const GlobalRaces &first, Leftovers &leftovers) {
  const Region *workspace = dispatch.memory.getWorkspace();
  first.undo(workspace);
  GlobalRaces second(dispatch);
  if (Error error =
          runOnce(dispatch, options, order, {}, second, &leftovers).takeError())
    return withPlace("in a second launch, in the reverse order",
                     std::move(error));
  // Either launch may have written a byte that the other has not.
  std::optional<GlobalRaces::Change> change = first.findChange();
  second.undo(workspace);
  first.redo(workspace);
  if (!change && !(change = second.findChange()))
    return Error::success();
  return invalid(change->writer + ": unstable result: it writes " +
                 dispatch.memory.describe(change->address) +
                 ", which differs between two launches with the workgroups in "
                 "opposite orders; merge in an order that does not depend on "
                 "who arrives when");
}

/// The second order is the reverse of the first. So it has every pair the other
/// way round, and the last of any group is now its first.
static Expected<Counters> runTwice(const Dispatch &dispatch,
                                   const Options &given, const Traces &traces) {
  if (dispatch.workgroups > kMaxShuffled)
    return unsupported("the grid has " + Twine(dispatch.workgroups) +
                       " workgroups, and with a workspace at most " +
                       Twine(kMaxShuffled) +
                       " are checked; run it without hazard checks");
  auto order = to_vector<0>(seq(dispatch.workgroups));
  llvm::shuffle(order.begin(), order.end(), std::mt19937_64(given.orderSeed));
  Options options = given;
  uint64_t earlier = 0;
  if (given.progress)
    options.progress = [&](uint64_t done, uint64_t total) {
      given.progress(earlier + done, 2 * total);
    };

  GlobalRaces races(dispatch);
  Leftovers leftovers(dispatch);
  Expected<Counters> counters =
      runOnce(dispatch, options, order, traces, races, &leftovers);
  if (!counters)
    return counters;
  earlier = order.size();
  std::ranges::reverse(order);
  if (Error error =
          leftovers.wasWritten()
              ? checkSecondLaunch(dispatch, options, order, races, leftovers)
              : checkHandovers(dispatch, options, races))
    return error;
  return counters;
}

Expected<Counters> pumice::sim::runAndCheck(const Dispatch &dispatch,
                                            const Options &options,
                                            ArrayRef<uint64_t> ids,
                                            const Traces &traces) {
  // A part of the grid need not leave the workspace fit for another launch.
  if (options.hazards && ids.empty() && dispatch.kernel.mayKeepCounters())
    return runTwice(dispatch, options, traces);
  if (!options.hazards || dispatch.workgroups == 1)
    return runWorkgroups(dispatch, options, ids, traces);
  GlobalRaces races(dispatch);
  Expected<Counters> counters =
      runOnce(dispatch, options, ids, traces, races, nullptr);
  if (counters)
    if (Error error = checkHandovers(dispatch, options, races))
      return error;
  return counters;
}
