// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Speed.h"

#include "pumice/Dialect/Tile/Transforms/Remarks.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace pumice;
using llvm::formatv;

static double getBytes(const LaunchArgument &buffer) {
  return static_cast<double>(buffer.getBufferBytes().value_or(0));
}

static double getTensorBytes(const LaunchFile &launch) {
  return sum_of(llvm::map_range(launch.getBuffers(), getBytes), 0.0);
}

/// Each tensor once, or less if the kernel skips parts of them.
static double getNeededBytes(const LaunchFile &launch,
                             const sim::Stats &stats) {
  return std::max(
      std::min(getTensorBytes(launch), double(stats.model.memoryBytes)), 1.0);
}

static Roofline getRoofline(const LaunchFile &launch, const sim::Stats &stats) {
  const sim::ModelReport &model = stats.model;
  double vectorOperations =
      static_cast<double>(stats.counters.valu) * launch.waveSize;
  return {stats.operations > 0 ? stats.operations
                               : std::max(vectorOperations, 1.0),
          getNeededBytes(launch, stats), stats.modelledMicroseconds / 1e6,
          model.peakTeraflops > 0 ? model.peakTeraflops * 1e12 : INFINITY,
          model.peakGigabytesPerSecond * 1e9};
}

static std::string describeShare(const Roofline &roofline) {
  bool isByMemory =
      roofline.getRoof(roofline.getIntensity()) < roofline.peakRate;
  double share = 100 * roofline.getShare();
  return formatv(
      "That is {0}% of the roofline: {1} {2} at the card's peak of {3} would "
      "take {4}.{5}",
      share < 1 ? "under 1" : formatv("{0:f0}", share).str(),
      isByMemory ? "moving its" : "computing its",
      isByMemory ? describeAmount(roofline.bytes, "B")
                 : describeAmount(roofline.operations, "FLOP"),
      isByMemory ? describeAmount(roofline.peakBandwidth, "B/s")
                 : describeAmount(roofline.peakRate, "FLOPS"),
      describeAmount(roofline.seconds * roofline.getShare(), "s"),
      std::isfinite(roofline.peakRate)
          ? ""
          : " With no matrix instruction, only memory counts here.");
}

namespace {
struct Diagnosis {
  std::string cause, remedy;
};
} // namespace

static Diagnosis diagnose(sim::Bound bound, const Findings &findings,
                          const sim::Stats &stats) {
  const sim::ModelReport &model = stats.model;
  std::string narrower =
      findings.multipliesF32 && !findings.cutsF32
          ? "Multiply in f16 or bf16, or give up some accuracy with "
            "useBf16x3ForF32=1 in the config."
          : "Only operands of a narrower type, or less arithmetic, would gain "
            "much.";
  std::string occupancy = formatv(
      "each SIMD holds {0}",
      tile::countOf(std::min(model.wavesPerSimd,
                             unsigned(std::ceil(model.wavesPerSimd *
                                                std::min(model.rounds, 1.0)))),
                    "wave"));
  switch (bound) {
  case sim::Bound::Launch:
    return {
        formatv("starting it takes {0}, whatever it then does",
                describeAmount(
                    (model.startMicroseconds + model.prefillMicroseconds) / 1e6,
                    "s")),
        "Give the launch more work: fuse the ops around it into this "
        "module, or use a larger batch."};
  case sim::Bound::FewWorkgroups:
    return {
        formatv("the grid has {0}, so most of the card is idle",
                tile::countOf(findings.launch.grid[0], "workgroup")),
        formatv(
            "Make more workgroups: by smaller tiles (mPerBlock, nPerBlock), by "
            "sharing a long reduction ({0}), or by a larger batch.",
            findings.forbidsWorkspace ? "allow a workspace" : "numSplits")};
  case sim::Bound::MatrixUnits:
    return {"waves mostly wait for their multiplications", narrower};
  case sim::Bound::Power:
    return {formatv("the matrix units draw so much that the clock falls from "
                    "{0:f2} to {1:f2} GHz",
                    model.peakGigahertz, model.gigahertz),
            narrower};
  case sim::Bound::VectorUnits:
  case sim::Bound::InstructionIssue:
    if (findings.hasAttention)
      return {"the softmax takes several vector instructions for each score",
              "Do less to each score: a scale or a bias tensor costs more than "
              "a constant, and a causal mask lets whole tiles be skipped."};
    if (stats.operations > 0 && model.matrixOperations == 0)
      return {
          "its multiplications are not on the matrix units",
          "Matrix units need a chip that has them for this element type, and a "
          "product with at least 16 rows or columns for each batch or group."};
    return {
        "most of the time goes to elementwise ops, reductions, masks and "
        "addresses",
        findings.hasCostlyOps
            ? "Look for costly ops such as exp, erf and div. Those before a "
              "contraction are repeated for each tile of its result, so they "
              "may "
              "be cheaper in the kernel that makes its input."
            : "Larger tiles (mPerBlock, nPerBlock) spread that work over more "
              "results. Padding and partial tiles add masks."};
  case sim::Bound::Lds:
  case sim::Bound::LdsLatency:
    return {"waves wait for the data that they share through LDS",
            "Let each wave use what it reads more often: by larger tiles "
            "(mPerBlock, nPerBlock) or fewer waves (numWaves)."};
  case sim::Bound::FirstCache:
  case sim::Bound::L2:
  case sim::Bound::Fabric:
    return {formatv("{0} pass through the L2, for {1} of tensors",
                    describeAmount(double(model.l2Bytes), "B"),
                    describeAmount(getTensorBytes(findings.launch), "B")),
            stats.operations > 0
                ? "Larger tiles (mPerBlock, nPerBlock) read each operand less "
                  "often, "
                  "and gridGroupSize changes which workgroups share it."
                : "Give the tensors the same innermost axis, so that a wave "
                  "uses whole cache lines."};
  case sim::Bound::MainMemory:
    return {formatv("it moves {0}",
                    describeAmount(stats.getGigabytesPerSecond() * 1e9, "B/s")),
            "Move fewer bytes: store the largest tensors in narrower types, or "
            "fuse this module with the one that makes or uses them."};
  case sim::Bound::Atomics:
    return {"workgroups take turns to update the same memory",
            findings.forbidsWorkspace
                ? "Allow a workspace, in which workgroups merge without atomic "
                  "adds; or use larger tiles, so that fewer of them add."
                : "Let fewer workgroups share a reduction: by larger tiles, or "
                  "by a lower splitKFactor or numSplits."};
  case sim::Bound::MemoryLatency:
    return {"waves wait for their loads, and " + occupancy,
            "Keep more loads in flight: by a deeper pipeline (numStages), more "
            "waves (numWaves), or smaller tiles, of which more fit at once."};
  }
  llvm_unreachable("every bound has a diagnosis");
}

/// What is wasted, whether or not it is the bound.
static void findWaste(const Findings &findings,
                      std::vector<std::string> &advice) {
  constexpr double kNotable = 0.2;
  if (findings.spilledRegisters)
    advice.push_back(
        formatv("Use smaller tiles or more waves: {0} spilled to "
                "memory.",
                tile::countOf(findings.spilledRegisters, "register")));

  auto buffers = llvm::to_vector(findings.launch.getBuffers());
  double bytes = getTensorBytes(findings.launch);
  std::optional<unsigned> last;
  for (const TensorAccess &access : findings.accesses)
    if (access.isScattered && access.buffer < buffers.size() &&
        getBytes(buffers[access.buffer]) >= kNotable * bytes &&
        std::exchange(last, access.buffer) != access.buffer)
      advice.push_back(formatv(
          "Try other strides for {0}, which a lane accesses in small pieces. "
          "Wide accesses need a long axis of stride 1 with no padding: at best "
          "a matrix's K, or an image's channels (NHWC).{1}",
          findings.places.getBuffer(access.buffer).name,
          findings.launch.dynamic
              ? " If its length is dynamic, they also need a divisor hint."
              : ""));

  if (!findings.stats)
    return;
  const sim::Stats &stats = *findings.stats;
  double executed = stats.model.matrixOperations / (findings.cutsF32 ? 3 : 1);
  if (stats.model.matrixPeakShare >= kNotable &&
      executed - stats.operations >= kNotable * executed)
    advice.push_back(formatv(
        "Choose lengths that are multiples of the tiles in the schedule below: "
        "{0:P0} of the multiplications are on padding, or are repeated.",
        1 - stats.operations / executed));
}

static void describeModelledTime(const Findings &findings,
                                 const sim::Stats &stats,
                                 Explanation &explanation) {
  const sim::ModelReport &model = stats.model;
  Roofline roofline = getRoofline(findings.launch, stats);
  Diagnosis diagnosis = diagnose(model.getBound(), findings, stats);
  explanation.roofline = roofline;
  explanation.summary = {
      formatv("{0} on the {1}, modelled{2}{3}.",
              describeAmount(roofline.seconds, "s"), model.product,
              model.isCalibrated ? "" : " (uncalibrated)",
              findings.launch.dynamic ? ", at the typical sizes" : ""),
      describeShare(roofline),
      formatv("It is bound by {0}: {1}.", sim::getLabel(model.getBound()),
              diagnosis.cause)};
  for (auto [resource, share] : enumerate(model.usage))
    if (share >= 0.01)
      explanation.usage.emplace_back(sim::getLabel(sim::Resource(resource)),
                                     std::min(share, 1.0));
  stable_sort(explanation.usage,
              [](const auto &a, const auto &b) { return a.second > b.second; });

  if (std::optional<double> other = findings.unconfiguredMicroseconds;
      other && *other < 0.98 * stats.modelledMicroseconds)
    explanation.advice.push_back(
        formatv("Leave out the config that you gave: without it the kernel "
                "takes {0}, modelled.",
                describeAmount(*other / 1e6, "s")));
  explanation.advice.push_back(diagnosis.remedy);
  if (model.getBound() != sim::Bound::Launch &&
      model.usage[unsigned(sim::Resource::Launch)] >= 1.0 / 3)
    explanation.advice.push_back(
        diagnose(sim::Bound::Launch, findings, stats).remedy);
}

void pumice::describeSpeed(const Findings &findings, Explanation &explanation) {
  const std::optional<sim::Stats> &stats = findings.stats;
  if (stats && stats->modelledMicroseconds > 0)
    describeModelledTime(findings, *stats, explanation);
  else if (findings.estimatedMicroseconds > 0)
    explanation.summary.insert(
        explanation.summary.begin(),
        formatv("About {0}, by the rough model that ranks configs.",
                describeAmount(findings.estimatedMicroseconds / 1e6, "s")));
  findWaste(findings, explanation.advice);
  if (findings.isTunable)
    explanation.advice.push_back(
        formatv("Compare other configs with 'pumice tune --space full{0}'.",
                isPtx(findings.launch.arch) ? " --device cuda" : ""));
}
