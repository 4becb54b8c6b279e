// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runner.h"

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
  Runner(const Dispatch &dispatch, const Options &options,
         ArrayRef<uint64_t> ids, const Traces &traces, LogCheck check)
      : dispatch(dispatch), options(options), ids(ids), traces(traces),
        check(check), end(ids.empty() ? dispatch.workgroups : ids.size()) {}

  Expected<Counters> run();

private:
  void work();
  void checkLogs(std::unique_lock<std::mutex> &lock);
  void noteFailure(uint64_t job, Error error);
  uint64_t getId(uint64_t job) const { return ids.empty() ? job : ids[job]; }

  const Dispatch &dispatch;
  const Options &options;
  ArrayRef<uint64_t> ids;
  const Traces &traces;
  LogCheck check;

  std::mutex mutex;
  std::condition_variable finished;
  /// Jobs are numbered. A failure moves `end` down to its job.
  uint64_t next = 0, end;
  std::set<uint64_t> running;
  /// The logs of finished jobs wait here, as `check` takes them in order.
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
    Error error = check(getId(log.key()), std::move(log.mapped()));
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
    if (check)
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

Expected<Counters> pumice::sim::runWorkgroups(const Dispatch &dispatch,
                                              const Options &options,
                                              ArrayRef<uint64_t> ids,
                                              const Traces &traces,
                                              LogCheck check) {
  return Runner(dispatch, options, ids, traces, check).run();
}
