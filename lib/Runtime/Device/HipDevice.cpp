// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/Device/Device.h"

#include "HipLibrary.h"
#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <atomic>

using namespace llvm;
using namespace pumice;
using namespace pumice::hiplib;

static Error check(StringRef function, int status) {
  if (status == kSuccess)
    return Error::success();
  std::string text = formatv("{0} failed with HIP error {1}", function, status);
  switch (status) {
  case kNotInitialized:
  case kDeinitialized:
  case kInsufficientDriver:
  case kNoDevice:
    return unavailable(text + ": the GPU is not available");
  case kOutOfMemory:
  case kLaunchOutOfResources:
    return unsupported(text + ": the launch is too big for this GPU");
  case kNoBinaryForGpu:
    return unsupported(text + ": the kernel is for another chip; compile the "
                              "module for this one");
  default:
    return invalid(text);
  }
}

/// Calls a function of `hip`, and returns from the caller if it fails.
#define PUMICE_TRY_HIP(name, ...)                                              \
  if (Error error = check(#name, hip.name(__VA_ARGS__)))                       \
  return error

static Expected<int> countDevices() {
  Expected<const Library &> hip = Library::get();
  if (!hip)
    return hip.takeError();
  // Releases differ in the error that they give when there is no GPU.
  int count = 0, status = hip->hipGetDeviceCount(&count);
  if (status != kSuccess || count <= 0)
    return unavailable(formatv("HIP finds no AMD GPU (status {0})", status));
  return count;
}

namespace {
/// A module, an event or device memory, with the function that frees it.
class Handle {
public:
  explicit Handle(int (*release)(void *)) : release(release) {}
  Handle(Handle &&other)
      : value(std::exchange(other.value, nullptr)), release(other.release) {}
  ~Handle() {
    if (value)
      release(value);
  }

  void *value = nullptr;

private:
  int (*release)(void *);
};

/// HIP's current device belongs to the thread, and so to the host program.
class DeviceScope {
public:
  explicit DeviceScope(const Library &hip) : hip(hip) {}
  ~DeviceScope() {
    if (previous >= 0)
      hip.hipSetDevice(previous);
  }

  Error enter(int ordinal) {
    PUMICE_TRY_HIP(hipGetDevice, &previous);
    PUMICE_TRY_HIP(hipSetDevice, ordinal);
    return Error::success();
  }

private:
  const Library &hip;
  int previous = -1;
};

struct DeviceBuffer {
  Handle memory;
  uint8_t *address;
  size_t size;
};

class HipKernel final : public LoadedKernel {
public:
  HipKernel(const Device &device, const LaunchFile &file, const Library &hip,
            int ordinal)
      : LoadedKernel(device, file), hip(hip), ordinal(ordinal),
        module(hip.hipModuleUnload) {}

  Error load(StringRef codeObject);

private:
  Expected<LaunchReport> launchChecked(ArrayRef<LaunchBuffer> buffers,
                                       ArrayRef<LaunchPool> pools) override;
  Expected<LaunchReport> timeChecked(unsigned repeats) override;
  bool mayHaveStarted() const override { return isRunning; }

  Error allocate(size_t size, uint32_t misalignment,
                 std::vector<DeviceBuffer> &buffers);
  /// Prefills and launches, and gives the nanoseconds that both took.
  Expected<double> run(ArrayRef<DeviceBuffer> buffers);

  const Library &hip;
  int ordinal;
  /// HIP may read it for as long as the module lives.
  std::string image;
  Handle module;
  void *function = nullptr;
  /// From a launch until HIP has said that it ended well.
  std::atomic<bool> isRunning = false;
};

class HipDevice final : public Device {
public:
  HipDevice(const Library &hip, int ordinal) : hip(hip), ordinal(ordinal) {}

  Error checkAvailable() const override { return checkHipAvailable(); }
  Expected<DeviceInfo> query() const override;

private:
  Expected<std::unique_ptr<LoadedKernel>>
  loadChecked(StringRef codeObject, const LaunchFile &file) const override {
    auto kernel = std::make_unique<HipKernel>(*this, file, hip, ordinal);
    if (Error error = kernel->load(codeObject))
      return error;
    return kernel;
  }

  const Library &hip;
  int ordinal;
};
} // namespace

Error HipKernel::load(StringRef codeObject) {
  DeviceScope scope(hip);
  if (Error error = scope.enter(ordinal))
    return error;
  image = codeObject;
  PUMICE_TRY_HIP(hipModuleLoadData, &module.value, image.data());
  PUMICE_TRY_HIP(hipModuleGetFunction, &function, module.value,
                 file.symbol.c_str());
  return Error::success();
}

Error HipKernel::allocate(size_t size, uint32_t misalignment,
                          std::vector<DeviceBuffer> &buffers) {
  Handle memory(hip.hipFree);
  PUMICE_TRY_HIP(hipMalloc, &memory.value,
                 std::max<size_t>(size + misalignment, 1));
  uint8_t *address = static_cast<uint8_t *>(memory.value) + misalignment;
  buffers.push_back({std::move(memory), address, size});
  return Error::success();
}

Expected<double> HipKernel::run(ArrayRef<DeviceBuffer> buffers) {
  std::vector<uint8_t> arguments = describeLaunch(file, {}).kernarg;
  for (auto [arg, buffer] : zip(getBufferArguments(), buffers)) {
    arguments.resize(std::max(arguments.size(), arg.offset + sizeof(void *)));
    std::memcpy(&arguments[arg.offset], &buffer.address, sizeof(void *));
  }
  size_t size = arguments.size();
  void *extra[] = {reinterpret_cast<void *>(kBufferPointer), arguments.data(),
                   reinterpret_cast<void *>(kBufferSize), &size,
                   reinterpret_cast<void *>(kEnd)};

  Handle start(hip.hipEventDestroy), stop(hip.hipEventDestroy);
  PUMICE_TRY_HIP(hipEventCreate, &start.value);
  PUMICE_TRY_HIP(hipEventCreate, &stop.value);
  PUMICE_TRY_HIP(hipEventRecord, start.value, nullptr);
  for (auto [arg, buffer] : zip(getBufferArguments(), buffers))
    if (arg.zeroPrefill) {
      PUMICE_TRY_HIP(hipMemsetAsync, buffer.address, 0,
                     arg.getBufferBytes().value_or(buffer.size), nullptr);
    }
  isRunning = true;
  PUMICE_TRY_HIP(hipModuleLaunchKernel, function, file.grid[0], file.grid[1],
                 file.grid[2], file.block[0], file.block[1], file.block[2],
                 file.dynamicLdsBytes, nullptr, nullptr, extra);
  PUMICE_TRY_HIP(hipEventRecord, stop.value, nullptr);
  PUMICE_TRY_HIP(hipEventSynchronize, stop.value);
  isRunning = false;
  float milliseconds = 0;
  PUMICE_TRY_HIP(hipEventElapsedTime, &milliseconds, start.value, stop.value);
  return milliseconds * 1e6;
}

Expected<LaunchReport> HipKernel::launchChecked(ArrayRef<LaunchBuffer> hosts,
                                                ArrayRef<LaunchPool> pools) {
  if (!pools.empty())
    return unsupported("the pages that 'migraphx.deref' reads can be made only "
                       "on the simulator; use --device sim, or launch the "
                       "compiled kernel from the program that owns the pages");
  DeviceScope scope(hip);
  if (Error error = scope.enter(ordinal))
    return error;
  // Outputs go up too, since their gaps must come back as they were.
  std::vector<DeviceBuffer> buffers;
  for (const LaunchBuffer &host : hosts) {
    if (Error error = allocate(host.bytes.size(), host.misalignment, buffers))
      return error;
    PUMICE_TRY_HIP(hipMemcpy, buffers.back().address, host.bytes.data(),
                   host.bytes.size(), kHostToDevice);
  }
  Expected<double> nanoseconds = run(buffers);
  if (!nanoseconds)
    return nanoseconds.takeError();
  for (auto [arg, host, buffer] : zip(getBufferArguments(), hosts, buffers))
    if (arg.role == LaunchArgument::Role::Output) {
      PUMICE_TRY_HIP(hipMemcpy, host.bytes.data(), buffer.address, buffer.size,
                     kDeviceToHost);
    }
  return LaunchReport{*nanoseconds};
}

Expected<LaunchReport> HipKernel::timeChecked(unsigned repeats) {
  DeviceScope scope(hip);
  if (Error error = scope.enter(ordinal))
    return error;
  std::vector<DeviceBuffer> buffers;
  for (const LaunchArgument &arg : getBufferArguments()) {
    std::optional<uint64_t> size = arg.getBufferBytes();
    if (!size)
      return invalid("timing needs the size of '" + arg.name +
                     "'; give it 'bytes' in the launch file");
    if (Error error = allocate(*size, 0, buffers))
      return error;
    // A few long copies take far less time than many short ones.
    constexpr uint64_t kChunkBytes = 1 << 22;
    std::vector<uint8_t> pattern = makeSyntheticData(arg), chunk;
    while (chunk.size() < std::min(*size, kChunkBytes))
      append_range(chunk, pattern);
    for (size_t at = 0; at < *size; at += chunk.size()) {
      PUMICE_TRY_HIP(hipMemcpy, buffers.back().address + at, chunk.data(),
                     std::min<size_t>(chunk.size(), *size - at), kHostToDevice);
    }
  }

  // The first launch also pays for the code's way to the GPU.
  if (Error error = run(buffers).takeError())
    return error;
  std::vector<double> times;
  while (times.size() < repeats)
    if (Error error = run(buffers).moveInto(times.emplace_back()))
      return error;
  sort(times);
  return LaunchReport{times[times.size() / 2]};
}

Expected<DeviceInfo> HipDevice::query() const {
  if (Error error = checkAvailable())
    return error;
  std::string properties(kPropertiesBytes, '\0');
  PUMICE_TRY_HIP(hipGetDeviceProperties, properties.data(), ordinal);
  auto getText = [&](size_t start) {
    return StringRef(properties).substr(start).split('\0').first.str();
  };
  auto getNumber = [&](int attribute) -> uint32_t {
    int value = 0;
    int status = hip.hipDeviceGetAttribute(&value, attribute, ordinal);
    return status == kSuccess ? std::max(value, 0) : 0;
  };
  // The chip's name is the only other text among the properties.
  DeviceInfo info{getText(0), getText(properties.find("gfx", kNameBytes)),
                  getNumber(kWarpSize), getNumber(kMultiprocessorCount)};
  if (info.name.empty())
    info.name = "GPU " + std::to_string(ordinal);
  return info;
}

Error Device::checkHipAvailable() { return countDevices().takeError(); }

Expected<std::unique_ptr<Device>> Device::openHip(int ordinal) {
  Expected<int> count = countDevices();
  if (!count)
    return count.takeError();
  if (ordinal < 0 || ordinal >= *count)
    return invalid(
        formatv("there is no GPU {0}; HIP finds {1}", ordinal, *count));
  return std::make_unique<HipDevice>(cantFail(Library::get()), ordinal);
}
