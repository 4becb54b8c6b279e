// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Caches.h"

#include "Model/OriginProbe.h"

#include <list>
#include <queue>

using namespace llvm;
using namespace pumice::sim;

/// The most workgroups that are followed, unless two rounds are more; about the
/// most instructions that finding their origins may take; and about the most
/// requests that are followed.
static constexpr uint64_t kMaxWorkgroups = 2048, kStepBudget = 400'000,
                          kRequestBudget = 1 << 16;
/// Workgroups that are fewer instructions apart than this keep each other's
/// pace, since the one in front waits for memory.
static constexpr double kTogether = 256;

namespace {
enum class Level : uint8_t { L2, LastLevel, Memory };

class Cache {
public:
  struct Line {
    uint64_t key, bytes;
    /// When it was asked for, and where it had to come from.
    double fetched;
    Level source;
  };

  explicit Cache(double mib) : room(static_cast<int64_t>(mib * 0x1p20)) {}

  /// Null for a miss.
  const Line *use(uint64_t key) {
    auto found = places.find(key);
    if (found == places.end())
      return nullptr;
    lines.splice(lines.begin(), lines, found->second);
    return &lines.front();
  }

  void insert(const Line &line) {
    lines.push_front(line);
    places[line.key] = lines.begin();
    for (room -= int64_t(line.bytes); room < 0; lines.pop_back()) {
      room += int64_t(lines.back().bytes);
      places.erase(lines.back().key);
    }
  }

private:
  int64_t room;
  /// The most recently used first.
  std::list<Line> lines;
  DenseMap<uint64_t, std::list<Line>::iterator> places;
};

/// One stream of a traced workgroup, with its lines sorted by their remainders,
/// so that those which are followed after any shift are at hand.
struct Pattern {
  struct Touch {
    int64_t line;
    float time;
  };
  std::vector<std::vector<Touch>> byRemainder;
  int64_t requests = 0;
};

struct Event {
  double time;
  int64_t line;
  uint32_t workgroup;
  unsigned stream;
};

/// Counts of followed requests.
struct Tally {
  double all = 0, toFabric = 0, toMemory = 0;
  double awaitsLastLevel = 0, awaitsMemory = 0;
};

class CacheModel {
public:
  CacheModel(const Dispatch &dispatch, const Options &options,
             const Occupancy &occupancy, const Sampling &sampling);
  Traffic run();

private:
  void findOrigins(const Options &options);
  void findPatterns();
  int64_t getShift(uint64_t workgroup, unsigned sample, Stream stream) const;
  std::vector<Event> listEvents() const;
  std::vector<Tally> follow(ArrayRef<Event> events) const;
  double countSharers(Stream stream) const;
  void capByFootprint(Traffic &traffic) const;

  const Dispatch &dispatch;
  const Occupancy &occupancy;
  const Sampling &sampling;
  bool isWarm;
  /// Of the workgroups that are followed, and of the traced ones.
  std::vector<Origins> origins, sampleOrigins;
  /// For each stream: its p, and its pattern in each sample.
  std::vector<int64_t> periods;
  std::vector<std::vector<Pattern>> patterns;
};
} // namespace

CacheModel::CacheModel(const Dispatch &dispatch, const Options &options,
                       const Occupancy &occupancy, const Sampling &sampling)
    : dispatch(dispatch), occupancy(occupancy), sampling(sampling),
      isWarm(options.warm) {
  findOrigins(options);
  findPatterns();
}

void CacheModel::findOrigins(const Options &options) {
  OriginProbe probe(dispatch, options, sampling.traces);
  for (uint64_t workgroup : sampling.getWorkgroups())
    sampleOrigins.push_back(probe.find(workgroup));
  uint64_t round = occupancy.getRound();
  uint64_t most =
      std::min(dispatch.workgroups, std::max(kMaxWorkgroups, 2 * round));
  // Only whole rounds show how much those that run together share.
  while (origins.size() < most &&
         (probe.getSteps() < kStepBudget || origins.size() % round))
    origins.push_back(probe.find(origins.size()));
}

/// A prime of at least `least`, or 1. The strides of tensors are full of small
/// primes, which would make the lines that are followed unlike the others.
static int64_t choosePeriod(int64_t least) {
  if (least <= 1)
    return 1;
  for (int64_t period = std::max<int64_t>(least, 11);; ++period) {
    bool isPrime = true;
    for (int64_t factor = 2; isPrime && factor * factor <= period; ++factor)
      isPrime = period % factor;
    if (isPrime)
      return period;
  }
}

void CacheModel::findPatterns() {
  unsigned streams = Stream::getCount(dispatch);
  patterns.assign(streams, std::vector<Pattern>(sampling.requests.size()));
  for (auto [sample, requests] : enumerate(sampling.requests))
    for (const Requests::Request &request : requests.all)
      ++patterns[request.stream.getIndex()][sample].requests;

  SmallVector<int64_t> largest;
  for (const std::vector<Pattern> &ofStream : patterns)
    largest.push_back(
        std::ranges::max(ofStream, {}, &Pattern::requests).requests);
  int64_t used = std::max<int64_t>(streams - count(largest, 0), 1);
  for (auto [ofStream, requests] : zip(patterns, largest)) {
    periods.push_back(choosePeriod(requests * used * int64_t(origins.size()) /
                                   int64_t(kRequestBudget)));
    for (Pattern &pattern : ofStream)
      pattern.byRemainder.resize(periods.back());
  }

  for (auto [sample, requests] : enumerate(sampling.requests))
    for (const Requests::Request &request : requests.all) {
      unsigned stream = request.stream.getIndex();
      int64_t line =
          int64_t(request.address) / request.stream.getBytes(*dispatch.chip);
      patterns[stream][sample].byRemainder[line % periods[stream]].push_back(
          {line, request.time});
    }
}

/// From the sample's lines to the workgroup's.
int64_t CacheModel::getShift(uint64_t workgroup, unsigned sample,
                             Stream stream) const {
  int64_t bytes = stream.getBytes(*dispatch.chip);
  uint64_t from = sampleOrigins[sample][stream.getIndex()];
  uint64_t to = origins[workgroup][stream.getIndex()];
  if (from && to)
    return int64_t(to - from) / bytes;
  // With nothing known, workgroups take the buffer's parts one after another.
  uint64_t size = dispatch.memory.getRegions()[stream.getSlot()].size;
  int64_t requests = patterns[stream.getIndex()][sample].requests;
  return int64_t(workgroup) * requests %
         std::max<int64_t>(int64_t(size) / bytes, 1);
}

std::vector<Event> CacheModel::listEvents() const {
  // For each chiplet, when its places are free.
  using Places =
      std::priority_queue<double, std::vector<double>, std::greater<>>;
  std::vector<double> free(size_t(occupancy.getUnitsPerChiplet()) *
                           occupancy.workgroupsPerUnit);
  std::vector<Places> chiplets(occupancy.product.chiplets,
                               Places(free.begin(), free.end()));
  std::vector<Event> events;
  for (uint32_t workgroup = 0; workgroup < origins.size(); ++workgroup) {
    auto [sample, scale] = sampling.findNearest(workgroup);
    double length =
        scale * double(sampling.traces[sample].waves.front().steps.size());
    Places &places = chiplets[workgroup % chiplets.size()];
    double start = places.top();
    places.pop();
    places.push(start + length);
    for (auto [index, period] : enumerate(periods)) {
      Stream stream(index);
      const Pattern &pattern = patterns[index][sample];
      // Scratch is reused by whichever workgroup comes next, and stays in L2.
      if (!pattern.requests ||
          stream.getSlot() < GlobalMemory::kFirstBufferSlot)
        continue;
      int64_t shift = getShift(workgroup, sample, stream);
      for (Pattern::Touch touch : pattern.byRemainder[mod(-shift, period)])
        events.push_back({start + touch.time * length, touch.line + shift,
                          workgroup, stream.getIndex()});
    }
  }
  std::ranges::stable_sort(events, {}, &Event::time);
  return events;
}

std::vector<Tally> CacheModel::follow(ArrayRef<Event> events) const {
  const Product &product = occupancy.product;
  std::vector<Cache> l2s;
  for (unsigned i = 0; i < product.chiplets; ++i)
    l2s.emplace_back(product.l2Mib);
  Cache lastLevel(product.lastLevelMib);
  // The later half of those that are followed stands for the rest of the grid.
  uint64_t round = occupancy.getRound();
  uint64_t half = origins.size() / round / 2 * round;
  double laterWeight =
      double(dispatch.workgroups - half) / double(origins.size() - half);

  std::vector<Tally> tallies(periods.size());
  for (const Event &event : events) {
    Tally &tally = tallies[event.stream];
    double weight = event.workgroup < half ? 1 : laterWeight;
    Cache::Line line = {uint64_t(event.line) * periods.size() + event.stream,
                        uint64_t(periods[event.stream]) *
                            Stream(event.stream).getBytes(*dispatch.chip),
                        event.time, Level::Memory};
    auto getSource = [&](const Cache::Line &hit, Level level) {
      return event.time - hit.fetched < kTogether ? hit.source : level;
    };
    Cache &l2 = l2s[event.workgroup % l2s.size()];
    if (const Cache::Line *hit = l2.use(line.key)) {
      line.source = getSource(*hit, Level::L2);
    } else {
      tally.toFabric += weight;
      if ((hit = lastLevel.use(line.key))) {
        line.source = getSource(*hit, Level::LastLevel);
      } else {
        tally.toMemory += weight;
        lastLevel.insert(line);
      }
      l2.insert(line);
    }
    tally.all += weight;
    tally.awaitsLastLevel += line.source == Level::LastLevel ? weight : 0;
    tally.awaitsMemory += line.source == Level::Memory ? weight : 0;
  }
  return tallies;
}

double CacheModel::countSharers(Stream stream) const {
  uint64_t together = std::min<uint64_t>(origins.size(), occupancy.getRound());
  DenseMap<int64_t, double> counts;
  for (uint64_t workgroup = 0; workgroup < together; ++workgroup)
    ++counts[getShift(workgroup, sampling.findNearest(0).first, stream)];
  double sum = 0;
  for (double count : make_second_range(counts))
    sum += count * count;
  return sum / double(together);
}

/// Workgroups past those that are followed may come back to the start of a
/// buffer. If the buffers fit in a cache, none is fetched twice, and after a
/// launch on the same ones, none at all.
void CacheModel::capByFootprint(Traffic &traffic) const {
  auto getSize = [&](size_t index) {
    return double(dispatch.memory.getRegions()[Stream(index).getSlot()].size);
  };
  double footprint = 0;
  for (auto [index, stream] : enumerate(traffic.streams))
    footprint += std::min(stream.bytes * stream.toMemory, getSize(index));
  const Product &product = occupancy.product;
  if (footprint > std::max(product.l2Mib, product.lastLevelMib) * 0x1p20)
    return;
  for (auto [index, stream] : enumerate(traffic.streams))
    if (isWarm && product.lastLevelMib > 0) {
      stream.toMemory = 0;
      stream.awaitsLastLevel += std::exchange(stream.awaitsMemory, 0);
    } else if (stream.bytes * stream.toMemory > getSize(index)) {
      stream.toMemory = getSize(index) / stream.bytes;
    }
}

Traffic CacheModel::run() {
  Traffic traffic;
  for (auto [index, tally] : enumerate(follow(listEvents()))) {
    StreamTraffic &stream = traffic.streams.emplace_back();
    for (auto [pattern, weight] : zip(patterns[index], sampling.getAverage()))
      stream.bytes += weight * double(pattern.requests) *
                      Stream(index).getBytes(*dispatch.chip) *
                      double(dispatch.workgroups);
    if (stream.bytes > 0)
      stream.sharers = countSharers(Stream(index));
    if (tally.all == 0)
      continue;
    stream.toFabric = tally.toFabric / tally.all;
    stream.toMemory = tally.toMemory / tally.all;
    stream.awaitsLastLevel = tally.awaitsLastLevel / tally.all;
    stream.awaitsMemory = tally.awaitsMemory / tally.all;
  }
  capByFootprint(traffic);
  return traffic;
}

double Traffic::getFabricBytes() const {
  return sum_of(map_range(streams, [](const StreamTraffic &stream) {
    return stream.bytes * stream.toFabric;
  }));
}

double Traffic::getMemoryBytes() const {
  return sum_of(map_range(streams, [](const StreamTraffic &stream) {
    return stream.bytes * stream.toMemory;
  }));
}

Traffic pumice::sim::findTraffic(const Dispatch &dispatch,
                                 const Options &options,
                                 const Occupancy &occupancy,
                                 const Sampling &sampling) {
  return CacheModel(dispatch, options, occupancy, sampling).run();
}
