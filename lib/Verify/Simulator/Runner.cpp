// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runner.h"

#include "Hazards/GlobalRaces.h"
#include "Workgroup.h"

#include "llvm/Support/Threading.h"

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

namespace {
class Runner {
public:
  /// `races` may be null.
  Runner(const Dispatch &dispatch, const Options &options,
         ArrayRef<uint64_t> ids,
         const std::map<uint64_t, WorkgroupTrace *> &traces, GlobalRaces *races)
      : dispatch(dispatch), options(options), ids(ids), traces(traces),
        races(races), end(ids.empty() ? dispatch.workgroups : ids.size()) {}

  Expected<Counters> run();

private:
  void work();
  void checkLogs(std::unique_lock<std::mutex> &lock);
  void noteFailure(uint64_t job, Error error);
  uint64_t getId(uint64_t job) const { return ids.empty() ? job : ids[job]; }

  const Dispatch &dispatch;
  const Options &options;
  ArrayRef<uint64_t> ids;
  const std::map<uint64_t, WorkgroupTrace *> &traces;
  GlobalRaces *races;

  std::mutex mutex;
  std::condition_variable finished;
  /// Jobs are numbered. A failure moves `end` down to its job.
  uint64_t next = 0, end;
  std::set<uint64_t> running;
  /// The logs of finished jobs wait here, as `races` takes them in order.
  std::map<uint64_t, GlobalLog> logs;
  uint64_t nextToCheck = 0;
  Counters total;
  std::optional<FailureInfo> failure;
};
} // namespace

void Runner::noteFailure(uint64_t job, Error error) {
  if (!error)
    return;
  FailureInfo info = takeFailure(std::move(error));
  if (job < end) {
    failure = info;
    end = job;
  }
}

void Runner::checkLogs(std::unique_lock<std::mutex> &lock) {
  // While one thread holds the next log, the others find nothing to do.
  while (nextToCheck < end) {
    auto log = logs.extract(nextToCheck);
    if (!log)
      return;
    lock.unlock();
    Error error = races->add(getId(log.key()), std::move(log.mapped()));
    lock.lock();
    noteFailure(nextToCheck++, std::move(error));
  }
}

void Runner::work() {
  Workgroup group(dispatch, options);
  std::unique_lock lock(mutex);
  while (next < end) {
    uint64_t job = next++;
    running.insert(job);
    lock.unlock();
    if (!options.sample)
      group.awaitEarlier = [this, job] {
        std::unique_lock lock(mutex);
        finished.wait(lock, [&] { return *running.begin() == job; });
      };
    std::optional<GlobalLog> log;
    if (races)
      group.globalLog =
          &log.emplace(*dispatch.chip, dispatch.kernel, dispatch.waves);
    auto trace = traces.find(getId(job));
    Error error =
        group.run(getId(job), trace == traces.end() ? nullptr : trace->second);
    lock.lock();
    running.erase(job);
    finished.notify_all();
    if (options.progress && !options.sample && !failure)
      options.progress(next - running.size(), end);
    for (uint64_t Counters::*counter : kAllCounters)
      total.*counter += group.counters.*counter;
    noteFailure(job, std::move(error));
    if (log) {
      logs.emplace(job, std::move(*log));
      checkLogs(lock);
    }
  }
}

Expected<Counters> Runner::run() {
  // A thread that cannot be started would end the process.
  constexpr uint64_t kMaxThreads = 256;
  uint64_t count = std::min<uint64_t>(
      {hardware_concurrency(options.threads).compute_thread_count(), end,
       kMaxThreads});
  std::vector<std::thread> helpers;
  for (uint64_t i = 1; i < count; ++i)
    helpers.emplace_back([this] { work(); });
  work();
  for (std::thread &helper : helpers)
    helper.join();
  if (failure)
    return make_error<Failure>(failure->kind, failure->text);
  return total;
}

/// A workgroup may take it for granted that those with lower numbers are done,
/// which holds here and not on a chip. So where one has handed data to another,
/// those two run again from the start, the other way round.
static Error checkReversed(const Dispatch &dispatch, const Options &options,
                           const GlobalRaces &races) {
  std::set<std::array<uint64_t, 2>> orders;
  for (auto [first, second] : races.getHandovers())
    orders.insert({second, first});
  if (orders.empty())
    return Error::success();
  Options quiet = options;
  quiet.progress = nullptr;
  races.undo();
  for (const std::array<uint64_t, 2> &ids : orders) {
    GlobalRaces reversed(dispatch);
    if (Error error =
            Runner(dispatch, quiet, ids, {}, &reversed).run().takeError())
      return withPlace("if " + dispatch.describeWorkgroup(ids[0]) +
                           " runs first",
                       std::move(error));
    reversed.undo();
  }
  races.redo();
  return Error::success();
}

Expected<Counters>
pumice::sim::runWorkgroups(const Dispatch &dispatch, const Options &options,
                           ArrayRef<uint64_t> ids,
                           const std::map<uint64_t, WorkgroupTrace *> &traces) {
  // Samples write nothing, so their atomics tell them nothing.
  if (!options.hazards || options.sample || dispatch.workgroups == 1)
    return Runner(dispatch, options, ids, traces, nullptr).run();
  GlobalRaces races(dispatch);
  Expected<Counters> counters =
      Runner(dispatch, options, ids, traces, &races).run();
  if (counters)
    if (Error error = checkReversed(dispatch, options, races))
      return error;
  return counters;
}
