// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/Device/Device.h"

#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Support/Error.h"
#include "pumice/Verify/Simulator/ChipInfo.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;

static Expected<LaunchReport> toReport(Expected<sim::Stats> stats) {
  if (!stats)
    return stats.takeError();
  return LaunchReport{.stats = std::move(*stats)};
}

namespace {
class SimulatedKernel final : public LoadedKernel {
public:
  SimulatedKernel(const Device &device, LaunchFile file, StringRef codeObject,
                  const sim::Options &options)
      : LoadedKernel(device, std::move(file)),
        codeObject(codeObject.bytes_begin(), codeObject.bytes_end()),
        options(options) {}

private:
  Expected<LaunchReport> launchChecked(const LaunchFile &bound,
                                       ArrayRef<LaunchBuffer> buffers,
                                       ArrayRef<LaunchPool> pools) override {
    sim::Launch launch = describeLaunch(bound, codeObject);
    launch.workspace = &workspace;
    for (auto [arg, host, buffer] :
         zip(bound.getBuffers(), buffers, launch.buffers)) {
      buffer.bytes = host.bytes;
      buffer.misalignment = host.misalignment;
      if (host.writable)
        buffer.writable = host.writable;
      if (arg.zeroPrefill)
        fill(host.bytes.take_front(arg.getBufferBytes().value_or(SIZE_MAX)), 0);
    }
    for (const LaunchPool &pool : pools) {
      sim::Buffer &buffer = launch.buffers.emplace_back();
      buffer.name = pool.name;
      buffer.kernargOffset.reset();
      buffer.bytes = pool.bytes;
    }
    return toReport(sim::simulate(launch, options));
  }

  /// The model gives the same figure every time.
  Expected<LaunchReport> timeChecked(const LaunchFile &bound,
                                     unsigned) override {
    return toReport(sampleLaunch(bound, codeObject, options));
  }

  std::vector<uint8_t> codeObject;
  sim::Workspace workspace;
  const sim::Options &options;
};

class SimulatedDevice final : public Device {
public:
  SimulatedDevice(sim::ChipInfo chip, sim::Options options)
      : chip(chip), options(std::move(options)) {}

  Error checkAvailable() const override { return Error::success(); }

  Expected<DeviceInfo> query() const override {
    return DeviceInfo{("a simulated " + chip.name).str(), chip.name.str(),
                      chip.waveSize, chip.computeUnits};
  }

private:
  Expected<std::unique_ptr<LoadedKernel>>
  loadChecked(StringRef codeObject, const LaunchFile &file) const override {
    LaunchFile onThisChip = file;
    onThisChip.arch = chip.name;
    return std::make_unique<SimulatedKernel>(*this, std::move(onThisChip),
                                             codeObject, options);
  }

  sim::ChipInfo chip;
  sim::Options options;
};
} // namespace

Expected<std::unique_ptr<Device>> Device::openSimulator(StringRef arch,
                                                        sim::Options options) {
  if (std::optional<sim::ChipInfo> chip = sim::getChipInfo(arch))
    return std::make_unique<SimulatedDevice>(*chip, std::move(options));
  return sim::refuseArch(arch);
}
