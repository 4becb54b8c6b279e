// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Caches.h"

#include <list>
#include <queue>

using namespace llvm;
using namespace pumice::sim;

/// The most workgroups that are followed, unless two rounds are more; the
/// instructions that finding their origins should take, of which the first
/// round may take four times as many; and about the most requests that are
/// followed.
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

  ArrayRef<Touch> getFollowed(int64_t shift) const {
    return byRemainder[mod(-shift, int64_t(byRemainder.size()))];
  }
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
  void choosePeriods();
  void sortLines(unsigned kind, int64_t period);
  double getFollowedShare(unsigned kind) const;
  int64_t getShift(uint64_t workgroup, unsigned sample, unsigned stream) const;
  uint64_t getSize(unsigned stream) const {
    return dispatch.memory.getRegions()[streams[stream].target.slot].size;
  }
  std::vector<Event> listEvents() const;
  std::vector<Tally> follow(ArrayRef<Event> events) const;
  double countSharers(unsigned stream) const;
  void capByFootprint(Traffic &traffic) const;

  const Dispatch &dispatch;
  const Occupancy &occupancy;
  const Sampling &sampling;
  /// Without those of tails.
  ArrayRef<Stream> streams;
  ArrayRef<Requests> requestsOfSample;
  bool isWarm;
  /// Of the workgroups that are followed, and of the traced ones.
  std::vector<Origins> origins, sampleOrigins;
  /// For each of the former, the sample that it is taken to be like.
  std::vector<unsigned> nearest;
  /// The p of each kind of stream.
  std::map<unsigned, int64_t> periods;
  /// For each stream and sample.
  std::vector<std::vector<Pattern>> patterns;
};
} // namespace

CacheModel::CacheModel(const Dispatch &dispatch, const Options &options,
                       const Occupancy &occupancy, const Sampling &sampling)
    : dispatch(dispatch), occupancy(occupancy), sampling(sampling),
      streams(ArrayRef(sampling.streams).take_until([](const Stream &stream) {
        return stream.tail.has_value();
      })),
      requestsOfSample(ArrayRef(sampling.requests)
                           .take_front(sampling.getWorkgroups().size())),
      isWarm(options.warm) {
  findOrigins(options);
  choosePeriods();
}

void CacheModel::findOrigins(const Options &options) {
  uint64_t round = std::min(dispatch.workgroups, occupancy.getRound());
  // What comes only after a long loop may stay unknown.
  uint64_t maxSteps = std::max<uint64_t>(4 * kStepBudget / round, 256);
  auto targets = to_vector<0>(map_range(streams, std::mem_fn(&Stream::target)));
  OriginProbe probe(dispatch, options, targets);
  for (uint64_t workgroup : sampling.getWorkgroups())
    sampleOrigins.push_back(probe.find(workgroup, maxSteps));
  uint64_t most =
      std::min(dispatch.workgroups, std::max(kMaxWorkgroups, 2 * round));
  // Only whole rounds show how much those that run together share.
  while (origins.size() < most &&
         probe.getSteps() < (origins.size() % round ? 5 : 1) * kStepBudget)
    origins.push_back(probe.find(origins.size(), maxSteps));
}

static int64_t getNextPrime(int64_t number) {
  for (++number;; ++number) {
    bool isPrime = true;
    for (int64_t factor = 2; isPrime && factor * factor <= number; ++factor)
      isPrime = number % factor;
    if (isPrime)
      return number;
  }
}

void CacheModel::sortLines(unsigned kind, int64_t period) {
  periods[kind] = period;
  for (auto [stream, ofStream] : zip(streams, patterns))
    if (stream.getKind() == kind)
      for (Pattern &pattern : ofStream)
        pattern.byRemainder.assign(period, {});
  for (auto [sample, requests] : enumerate(requestsOfSample))
    for (const Requests::Request &request : requests.all)
      if (const Stream &stream = streams[request.stream];
          stream.getKind() == kind) {
        auto line = int64_t(request.address / stream.bytes);
        patterns[request.stream][sample].byRemainder[line % period].push_back(
            {line, request.time});
      }
}

/// The requests that are followed, each counted p times, over all of them.
double CacheModel::getFollowedShare(unsigned kind) const {
  double followed = 0, all = 0;
  for (auto [workgroup, sample] : enumerate(nearest))
    for (auto [index, stream] : enumerate(streams))
      if (stream.getKind() == kind) {
        const Pattern &pattern = patterns[index][sample];
        followed += double(
            pattern.getFollowed(getShift(workgroup, sample, index)).size());
        all += double(pattern.requests);
      }
  return all > 0 ? followed * double(periods.at(kind)) / all : 1;
}

/// A period that divides a stride would follow all rows of a tensor or none.
/// So it is a prime, and the next one if that turns out no better.
void CacheModel::choosePeriods() {
  patterns.assign(streams.size(),
                  std::vector<Pattern>(sampling.requests.size()));
  for (auto [sample, requests] : enumerate(requestsOfSample))
    for (const Requests::Request &request : requests.all)
      ++patterns[request.stream][sample].requests;
  for (uint64_t workgroup = 0; workgroup < origins.size(); ++workgroup)
    nearest.push_back(sampling.findNearest(workgroup).first);

  std::map<unsigned, int64_t> requestsOfKind;
  for (auto [stream, ofStream] : zip(streams, patterns))
    if (stream.isInBuffer())
      requestsOfKind[stream.getKind()] +=
          std::ranges::max(ofStream, {}, &Pattern::requests).requests;
  for (auto [kind, requests] : requestsOfKind) {
    auto period = int64_t(requests * requestsOfKind.size() * origins.size() /
                          kRequestBudget);
    constexpr unsigned kTries = 8;
    for (unsigned tries = 0; tries < kTries; ++tries) {
      period = period > 1 ? getNextPrime(period) : 1;
      sortLines(kind, period);
      if (std::abs(getFollowedShare(kind) - 1) < 0.25)
        break;
    }
  }
}

/// From the sample's lines to the workgroup's.
int64_t CacheModel::getShift(uint64_t workgroup, unsigned sample,
                             unsigned stream) const {
  int64_t bytes = streams[stream].bytes;
  uint64_t from = sampleOrigins[sample][stream];
  uint64_t to = origins[workgroup][stream];
  if (from && to)
    return int64_t(to - from) / bytes;
  // With nothing known, workgroups take the buffer's parts one after another.
  return int64_t(workgroup) * patterns[stream][sample].requests %
         std::max<int64_t>(int64_t(getSize(stream)) / bytes, 1);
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
    for (auto [index, stream] : enumerate(streams)) {
      // Scratch is reused by whichever workgroup comes next, and stays in L2.
      if (!stream.isInBuffer())
        continue;
      int64_t shift = getShift(workgroup, sample, index);
      for (Pattern::Touch touch : patterns[index][sample].getFollowed(shift))
        events.push_back({start + touch.time * length, touch.line + shift,
                          workgroup, unsigned(index)});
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

  std::vector<Tally> tallies(streams.size());
  for (const Event &event : events) {
    Tally &tally = tallies[event.stream];
    double weight = event.workgroup < half ? 1 : laterWeight;
    const Stream &stream = streams[event.stream];
    Cache::Line line = {uint64_t(event.line) << 12 | stream.getKind(),
                        uint64_t(periods.at(stream.getKind())) * stream.bytes,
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

double CacheModel::countSharers(unsigned stream) const {
  uint64_t together = std::min<uint64_t>(origins.size(), occupancy.getRound());
  const std::vector<Pattern> &ofStream = patterns[stream];
  unsigned sample = std::ranges::max_element(ofStream, {}, &Pattern::requests) -
                    ofStream.begin();
  DenseMap<int64_t, double> counts;
  for (uint64_t workgroup = 0; workgroup < together; ++workgroup)
    ++counts[getShift(workgroup, sample, stream)];
  double sum = 0;
  for (double count : make_second_range(counts))
    sum += count * count;
  return sum / double(together);
}

/// Workgroups past those that are followed may come back to the start of a
/// buffer. If the buffers fit in a cache, none is fetched twice, and after a
/// launch on the same ones, none at all.
void CacheModel::capByFootprint(Traffic &traffic) const {
  std::map<unsigned, double> bytesOfKind;
  for (auto [stream, own] : zip(streams, traffic.streams))
    bytesOfKind[stream.getKind()] += own.bytes * own.toMemory;
  SmallVector<double> caps;
  double footprint = 0;
  for (auto [index, own] : enumerate(traffic.streams)) {
    double bytes = bytesOfKind[streams[index].getKind()];
    auto size = double(getSize(index));
    caps.push_back(bytes > size ? size / bytes : 1);
    footprint += own.bytes * own.toMemory * caps.back();
  }
  const Product &product = occupancy.product;
  if (footprint > std::max(product.l2Mib, product.lastLevelMib) * 0x1p20)
    return;
  for (auto [own, cap] : zip(traffic.streams, caps)) {
    own.toMemory *= cap;
    if (isWarm && product.lastLevelMib > 0) {
      own.toMemory = 0;
      own.awaitsLastLevel += std::exchange(own.awaitsMemory, 0);
    }
  }
}

Traffic CacheModel::run() {
  Traffic traffic;
  for (auto [index, tally] : enumerate(follow(listEvents()))) {
    StreamTraffic &own = traffic.streams.emplace_back();
    own.bytes =
        streams[index].bytes * sampling.sumOverGrid([&](unsigned sample) {
          return double(patterns[index][sample].requests);
        });
    if (!streams[index].isInBuffer())
      continue;
    own.sharers = countSharers(index);
    // If none of its lines was followed, nothing says that it shares any.
    if (tally.all == 0)
      tally = {.all = 1, .toFabric = 1, .toMemory = 1, .awaitsMemory = 1};
    own.toFabric = tally.toFabric / tally.all;
    own.toMemory = tally.toMemory / tally.all;
    own.awaitsLastLevel = tally.awaitsLastLevel / tally.all;
    own.awaitsMemory = tally.awaitsMemory / tally.all;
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
