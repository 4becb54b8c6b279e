// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Arrivals.h"

using namespace llvm;
using namespace pumice::sim;

namespace {
/// A job that has ended, in the place that it keeps.
struct Waiter {
  Job job;
  unsigned chiplet, unit;
  /// Of the counters at which it is the last.
  SmallVector<Job, 1> tails = {};
};

/// Waiters, by the time at which they go on.
class Agenda {
public:
  void add(double time, Waiter waiter) {
    waiters.emplace(time, std::move(waiter));
  }
  double getNext() const {
    return waiters.empty() ? INFINITY : waiters.begin()->first;
  }
  std::vector<Waiter> takeDue(double now) {
    std::vector<Waiter> due;
    while (getNext() <= now)
      due.push_back(std::move(waiters.extract(waiters.begin()).mapped()));
    return due;
  }

private:
  std::multimap<double, Waiter> waiters;
};

struct Chiplet {
  Dealer dealer;
  /// When its L2 has done all the fences so far.
  double l2Free = 0;
  /// The tails that it has been given, and that each of its units has.
  unsigned tails = 0;
  DenseMap<unsigned, unsigned> tailsOnUnit = DenseMap<unsigned, unsigned>();
};

class Arrivals {
public:
  Arrivals(const Workload &workload, const Machine &machine, double overlap,
           Dealer::Pace pace);
  double run();

private:
  const Merges::Task &getTask(Job job) const {
    return job.isTail ? merges.counters[job.index].tail
                      : merges.bodies[job.index];
  }
  Fences getFences(Job job) const;
  void release(unsigned index);
  void giveOutTails(MutableArrayRef<Waiter> arriving);
  void takeTurns(Waiter waiter);
  void acquire(Waiter waiter);

  const Workload &workload;
  const Merges &merges;
  const Machine &machine;
  /// Those of a body that takes a ticket.
  Fences bodyFences;
  std::vector<Chiplet> chiplets;
  /// For each counter, the arrivals so far, and when the latest of them has
  /// succeeded with its compare-and-swap.
  std::vector<uint32_t> arrived;
  std::vector<double> swapped;
  /// For each line of counters, when it has done all the updates so far.
  DenseMap<uint64_t, double> lineFree;
  Agenda released, served, acquired;
  double now = 0;
};
} // namespace

Arrivals::Arrivals(const Workload &workload, const Machine &machine,
                   double overlap, Dealer::Pace pace)
    : workload(workload), merges(workload.sampling.merges), machine(machine),
      arrived(merges.counters.size()), swapped(merges.counters.size()) {
  for (auto [sample, own] : enumerate(workload.fences))
    if (!workload.sampling.isTail(sample))
      bodyFences = {std::max(bodyFences.writeBacks, own.writeBacks),
                    std::max(bodyFences.invalidations, own.invalidations)};
  uint64_t count = std::min<uint64_t>(machine.product.chiplets,
                                      workload.dispatch.workgroups);
  for (unsigned index = 0; index < count; ++index)
    chiplets.push_back(
        {Dealer(workload, index, Dealer::countWorkgroups(workload, index),
                overlap, pace)});
}

Fences Arrivals::getFences(Job job) const {
  if (!job.isTail)
    return getTask(job).counters.empty() ? Fences() : bodyFences;
  Sampling::Blend blend =
      workload.sampling.getTailBlend(merges.counters[job.index]);
  return workload.fences[max_element(blend) - blend.begin()];
}

void Arrivals::release(unsigned index) {
  Chiplet &chiplet = chiplets[index];
  std::vector<Dealer::Ended> ended = chiplet.dealer.collect(now);
  // Of those that end together, the one that started first is in front.
  std::ranges::stable_sort(ended, {},
                           [](Dealer::Ended one) { return one.job.index; });
  for (auto [job, unit] : ended) {
    Fences fences = getFences(job);
    double turn = machine.getFenceCycles(fences.writeBacks,
                                         job.isTail ? 0 : fences.invalidations);
    if (turn > 0)
      chiplet.l2Free = std::max(chiplet.l2Free + turn, now);
    released.add(turn > 0 ? chiplet.l2Free : now, {job, index, unit});
  }
}

/// Of those that arrive together, any may be the last. Always taking the same
/// one would heap the tails on one chiplet, so they are spread out.
void Arrivals::giveOutTails(MutableArrayRef<Waiter> arriving) {
  std::map<uint32_t, SmallVector<Waiter *>> ofCounter;
  for (Waiter &waiter : arriving)
    for (uint32_t index : getTask(waiter.job).counters)
      ofCounter[index].push_back(&waiter);
  for (auto &[index, waiters] : ofCounter) {
    const Merges::Counter &counter = merges.counters[index];
    arrived[index] += waiters.size();
    if (arrived[index] < counter.arrivals || !counter.hasTail())
      continue;
    Waiter &last = *std::ranges::min(waiters, {}, [&](const Waiter *waiter) {
      const Chiplet &chiplet = chiplets[waiter->chiplet];
      return std::pair(chiplet.tailsOnUnit.lookup(waiter->unit), chiplet.tails);
    });
    last.tails.push_back({index, /*isTail=*/true});
    ++chiplets[last.chiplet].tails;
    ++chiplets[last.chiplet].tailsOnUnit[last.unit];
  }
}

void Arrivals::takeTurns(Waiter waiter) {
  double done = now, turn = machine.constants.atomicTurn * machine.gigahertz;
  double trip = machine.constants.l2Latency + machine.getWriteThroughCycles();
  for (uint32_t index : getTask(waiter.job).counters) {
    const Merges::Counter &counter = merges.counters[index];
    // A swap succeeds only once its wave has heard of the one before.
    if (counter.compares)
      done = swapped[index] = std::max(swapped[index] + trip, done);
    double &free = lineFree[counter.address / kWriteRequestBytes];
    free = std::max(free + turn, now);
    done = std::max(done, free);
  }
  served.add(done, std::move(waiter));
}

void Arrivals::acquire(Waiter waiter) {
  double turn = 0, start = now;
  for (Job tail : waiter.tails)
    turn += machine.getFenceCycles(0, getFences(tail).invalidations);
  if (turn > 0) {
    double &free = chiplets[waiter.chiplet].l2Free;
    start = std::max(free, now);
    free = start + turn;
  }
  acquired.add(start, std::move(waiter));
}

double Arrivals::run() {
  while (true) {
    double next =
        std::min({released.getNext(), served.getNext(), acquired.getNext()});
    for (Chiplet &chiplet : chiplets) {
      chiplet.dealer.deal(now);
      next = std::min(next, chiplet.dealer.getNextEnd());
    }
    if (std::isinf(next))
      return now;
    now = next;

    for (unsigned index = 0; index < chiplets.size(); ++index)
      release(index);
    std::vector<Waiter> arriving = released.takeDue(now);
    giveOutTails(arriving);
    std::ranges::stable_partition(
        arriving, [](const Waiter &waiter) { return waiter.tails.empty(); });
    for (Waiter &waiter : arriving)
      takeTurns(std::move(waiter));
    for (Waiter &waiter : served.takeDue(now))
      acquire(std::move(waiter));
    for (const Waiter &waiter : acquired.takeDue(now))
      chiplets[waiter.chiplet].dealer.vacate(waiter.unit, now, waiter.tails);
  }
}

double pumice::sim::runArrivals(const Workload &workload,
                                const Machine &machine, double overlap,
                                Dealer::Pace pace) {
  return Arrivals(workload, machine, overlap, pace).run();
}
