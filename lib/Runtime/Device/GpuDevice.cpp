// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Launching and timing on a GPU, whoever made it.

#include "GpuDriver.h"

#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Support/Error.h"

#include <atomic>
#include <map>
#include <thread>

using namespace llvm;
using namespace pumice;

namespace {
/// Device memory for each buffer of a launch.
struct Allocations {
  std::vector<GpuHandle> memory;
  std::vector<DeviceBuffer> buffers;

  Error add(const GpuDriver &driver, size_t size, uint32_t misalignment = 0);
};

/// One load of a code object, and so one workspace.
struct Copy {
  GpuHandle module = GpuHandle();
  void *function = nullptr;
};

/// Launches that cannot overlap: those on one stream, or those that one graph
/// has captured from it.
using Queue = std::tuple<uintptr_t, std::optional<uint64_t>, std::thread::id>;

class GpuKernel final : public LoadedKernel {
public:
  GpuKernel(const Device &device, const LaunchFile &file,
            const GpuDriver &driver, StringRef codeObject)
      : LoadedKernel(device, file), driver(driver), image(codeObject) {}
  ~GpuKernel() override {
    consumeError(driver.withGpu([&] {
      first = {};
      others.clear();
      return Error::success();
    }));
  }

  Error load() {
    return driver.withGpu([&] { return load(first); });
  }

private:
  Expected<LaunchReport> launchChecked(const LaunchFile &bound,
                                       ArrayRef<LaunchBuffer> buffers,
                                       ArrayRef<LaunchPool> pools) override;
  Error enqueueChecked(const LaunchFile &bound, ArrayRef<DeviceBuffer> buffers,
                       void *stream) override {
    return driver.withGpu([&] { return enter(bound, buffers, stream); });
  }
  Expected<LaunchReport> timeChecked(const LaunchFile &bound,
                                     unsigned repeats) override;
  bool mayHaveStarted() const override { return isRunning; }

  Error load(Copy &copy);
  Expected<void *> getFunction(void *stream);
  /// Prefills and launches.
  Error enter(const LaunchFile &bound, ArrayRef<DeviceBuffer> buffers,
              void *stream, function_ref<void()> beforeLaunch = {});
  /// The nanoseconds that `enter` takes on the GPU.
  Expected<double> run(const LaunchFile &bound, ArrayRef<DeviceBuffer> buffers);
  Error addSyntheticData(const LaunchFile &bound, Allocations &allocations);

  const GpuDriver &driver;
  std::string image;
  /// For the default stream, or for all if the kernel has no workspace.
  Copy first;
  /// Threads take turns at a kernel that needs these.
  std::map<Queue, Copy> others;
  /// From a launch until the driver has said that it ended well.
  std::atomic<bool> isRunning = false;
};

class GpuDevice final : public Device {
public:
  explicit GpuDevice(std::unique_ptr<GpuDriver> driver)
      : driver(std::move(driver)) {}

  Error checkAvailable() const override { return driver->checkAvailable(); }
  Expected<DeviceInfo> query() const override { return driver->query(); }

private:
  bool takesPtx() const override { return driver->takesPtx(); }
  Expected<std::unique_ptr<LoadedKernel>>
  loadChecked(StringRef codeObject, const LaunchFile &file) const override {
    auto kernel = std::make_unique<GpuKernel>(*this, file, *driver, codeObject);
    if (Error error = kernel->load())
      return error;
    return kernel;
  }

  std::unique_ptr<GpuDriver> driver;
};
} // namespace

Error Allocations::add(const GpuDriver &driver, size_t size,
                       uint32_t misalignment) {
  if (Error error = driver.allocate(std::max<size_t>(size + misalignment, 1))
                        .moveInto(memory.emplace_back()))
    return error;
  buffers.push_back(
      {static_cast<uint8_t *>(memory.back().value) + misalignment, size});
  return Error::success();
}

Error GpuKernel::load(Copy &copy) {
  // A load may allocate, which would otherwise spoil any capture under way.
  int mode = driver.exchangeCaptureMode(kRelaxedCapture);
  Error error = driver.load(image, file, copy.module).moveInto(copy.function);
  driver.exchangeCaptureMode(mode);
  return error;
}

Expected<void *> GpuKernel::getFunction(void *stream) {
  if (!file.workspaceBytes || !stream)
    return first.function;
  Expected<std::optional<uint64_t>> capture = driver.getCapture(stream);
  if (!capture)
    return capture.takeError();
  auto handle = reinterpret_cast<uintptr_t>(stream);
  Copy &copy = others[{handle, *capture,
                       handle == kPerThreadStream ? std::this_thread::get_id()
                                                  : std::thread::id()}];
  if (!copy.function)
    if (Error error = load(copy))
      return error;
  return copy.function;
}

Error GpuKernel::enter(const LaunchFile &bound, ArrayRef<DeviceBuffer> buffers,
                       void *stream, function_ref<void()> beforeLaunch) {
  for (auto [arg, buffer] : zip(bound.getBuffers(), buffers))
    if (reinterpret_cast<uintptr_t>(buffer.address) % driver.getAlignment())
      return invalid("'" + arg.name + "' is not aligned to " +
                     Twine(driver.getAlignment()) + " bytes, which " +
                     file.arch + " needs; copy it to a buffer that is");
  Expected<void *> function = getFunction(stream);
  if (!function)
    return function.takeError();
  std::vector<uint8_t> arguments = describeLaunch(bound, {}).kernarg;
  for (auto [arg, buffer] : zip(bound.getBuffers(), buffers)) {
    arguments.resize(std::max(arguments.size(), arg.offset + sizeof(void *)));
    // A copy engine faults on an array that is not mapped, even an empty one.
    void *address = buffer.address;
    for (const DeviceBuffer &other : buffers)
      address = address ? address : other.address;
    std::memcpy(&arguments[arg.offset], static_cast<void *>(&address),
                sizeof(void *));
    if (arg.zeroPrefill)
      if (Error error =
              driver.clear(buffer.address,
                           arg.getBufferBytes().value_or(buffer.size), stream))
        return error;
  }
  if (beforeLaunch)
    beforeLaunch();
  return driver.launch(*function, bound, arguments, stream);
}

Expected<double> GpuKernel::run(const LaunchFile &bound,
                                ArrayRef<DeviceBuffer> buffers) {
  std::array<GpuHandle, 2> events;
  for (GpuHandle &event : events)
    if (Error error = driver.createEvent().moveInto(event))
      return error;
  if (Error error = driver.record(events[0].value))
    return error;
  if (Error error = enter(bound, buffers, nullptr, [&] { isRunning = true; }))
    return error;
  if (Error error = driver.record(events[1].value))
    return error;
  if (Error error = driver.awaitEvent(events[1].value))
    return error;
  isRunning = false;
  Expected<float> time =
      driver.getMilliseconds(events[0].value, events[1].value);
  if (!time)
    return time.takeError();
  return *time * 1e6;
}

Expected<LaunchReport> GpuKernel::launchChecked(const LaunchFile &bound,
                                                ArrayRef<LaunchBuffer> hosts,
                                                ArrayRef<LaunchPool> pools) {
  if (!pools.empty())
    return unsupported("the pages that 'migraphx.deref' reads can be made only "
                       "on the simulator; use --device sim, or launch the "
                       "compiled kernel from the program that owns the pages");
  LaunchReport report;
  auto launch = [&]() -> Error {
    // Outputs go up too, since their gaps must come back as they were.
    Allocations copies;
    for (const LaunchBuffer &host : hosts) {
      if (Error error =
              copies.add(driver, host.bytes.size(), host.misalignment))
        return error;
      if (Error error =
              driver.upload(copies.buffers.back().address, host.bytes))
        return error;
    }
    if (Error error = run(bound, copies.buffers).moveInto(report.nanoseconds))
      return error;
    for (auto [arg, host, copy] :
         zip(bound.getBuffers(), hosts, copies.buffers))
      if (arg.role == LaunchArgument::Role::Output)
        if (Error error = driver.download(host.bytes, copy.address))
          return error;
    return Error::success();
  };
  if (Error error = driver.withGpu(launch))
    return error;
  return report;
}

Error GpuKernel::addSyntheticData(const LaunchFile &bound,
                                  Allocations &allocations) {
  for (const LaunchArgument &arg : bound.getBuffers()) {
    std::optional<uint64_t> size = arg.getBufferBytes();
    if (!size)
      return invalid("timing needs the size of '" + arg.name +
                     "'; give it 'bytes' in the launch file");
    if (Error error = allocations.add(driver, *size))
      return error;
    // A few long copies take far less time than many short ones.
    constexpr uint64_t kChunkBytes = 1 << 22;
    std::vector<uint8_t> pattern = makeSyntheticData(arg), chunk;
    while (chunk.size() < std::min(*size, kChunkBytes))
      append_range(chunk, pattern);
    auto *address = static_cast<uint8_t *>(allocations.buffers.back().address);
    for (size_t at = 0; at < *size; at += chunk.size())
      if (Error error = driver.upload(address + at,
                                      ArrayRef(chunk).take_front(*size - at)))
        return error;
  }
  return Error::success();
}

Expected<LaunchReport> GpuKernel::timeChecked(const LaunchFile &bound,
                                              unsigned repeats) {
  std::vector<double> times;
  auto measure = [&]() -> Error {
    Allocations data, scratch;
    if (Error error = addSyntheticData(bound, data))
      return error;
    if (size_t bytes = driver.getFlushBytes())
      if (Error error = scratch.add(driver, bytes))
        return error;
    // The first launch also pays for the code's way to the GPU.
    if (Error error = run(bound, data.buffers).takeError())
      return error;
    while (times.size() < repeats) {
      for (auto [address, size] : scratch.buffers)
        if (Error error = driver.clear(address, size, nullptr))
          return error;
      if (Error error = run(bound, data.buffers).moveInto(times.emplace_back()))
        return error;
    }
    return Error::success();
  };
  if (Error error = driver.withGpu(measure))
    return error;
  sort(times);
  return LaunchReport{times[times.size() / 2]};
}

std::unique_ptr<Device>
pumice::createGpuDevice(std::unique_ptr<GpuDriver> driver) {
  return std::make_unique<GpuDevice>(std::move(driver));
}
