// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice-c/Launch.h"

#include "LastError.h"
#include "pumice/Runtime/Device/Device.h"
#include "pumice/Support/Error.h"

#include <cerrno>

using namespace pumice;
using llvm::Error;
using llvm::Expected;

struct PumiceDevice {
  std::shared_ptr<Device> device;
};

struct PumiceKernel {
  std::shared_ptr<Device> device;
  std::unique_ptr<LoadedKernel> kernel;
};

static thread_local std::string lastError;

int pumice::finish(Error error) {
  lastError.clear();
  if (!error)
    return 0;
  FailureInfo failure = takeFailure(std::move(error));
  lastError = std::move(failure.text);
  return failure.kind == FailureKind::Unavailable   ? -ENOSYS
         : failure.kind == FailureKind::Unsupported ? -ENOTSUP
                                                    : -EINVAL;
}

/// Runs `action` on a device that is there, so that a missing one is never
/// mistaken for a bad argument.
static int onDevice(PumiceDevice *device, llvm::function_ref<Error()> action) {
  if (Error error = device ? device->device->checkAvailable()
                           : Device::checkHipAvailable())
    return finish(std::move(error));
  return finish(device ? action() : invalid("the device is null; open one"));
}

static int onKernel(PumiceDevice *device, PumiceKernel *kernel,
                    llvm::function_ref<Error()> action) {
  return onDevice(device, [&] {
    if (!kernel || kernel->device != device->device)
      return invalid("the kernel is null, or was loaded on another device");
    return action();
  });
}

static int handOver(Expected<std::unique_ptr<Device>> opened,
                    PumiceDevice **device) {
  if (device)
    *device = nullptr;
  if (!opened)
    return finish(opened.takeError());
  if (!device)
    return finish(invalid("the place for the device is null"));
  *device = new PumiceDevice{std::move(*opened)};
  return finish(Error::success());
}

bool pumiceMayLaunch(uint32_t kernelWaveSize, bool anyWaveSize,
                     uint32_t deviceWaveSize) {
  return mayLaunch(kernelWaveSize, anyWaveSize, deviceWaveSize);
}

int pumiceDeviceOpenHip(int ordinal, PumiceDevice **device) {
  return handOver(Device::openHip(ordinal), device);
}

int pumiceDeviceOpenCuda(int ordinal, PumiceDevice **device) {
  return handOver(Device::openCuda(ordinal), device);
}

int pumiceDeviceOpenSimulator(const char *arch, PumiceDevice **device) {
  return handOver(Device::openSimulator(arch ? arch : ""), device);
}

void pumiceDeviceClose(PumiceDevice *device) { delete device; }

int pumiceDeviceQuery(PumiceDevice *device, PumiceDeviceInfo *info) {
  return onDevice(device, [&]() -> Error {
    if (!info)
      return invalid("the place for the answer is null");
    Expected<DeviceInfo> found = device->device->query();
    if (!found)
      return found.takeError();
    *info = {{}, {}, found->waveSize, found->computeUnits};
    found->name.copy(info->name, sizeof(info->name) - 1);
    found->arch.copy(info->arch, sizeof(info->arch) - 1);
    return Error::success();
  });
}

int pumiceKernelLoad(PumiceDevice *device, const void *codeObject, size_t bytes,
                     const char *launchJson, PumiceKernel **kernel) {
  if (kernel)
    *kernel = nullptr;
  return onDevice(device, [&]() -> Error {
    if (!codeObject || !launchJson || !kernel)
      return invalid("the code object, the launch file or the place for the "
                     "kernel is null");
    Expected<LaunchFile> file = parseLaunchFile(launchJson);
    if (!file)
      return withPlace("the launch file", file.takeError());
    auto loaded = device->device->load(
        {static_cast<const char *>(codeObject), bytes}, *file);
    if (!loaded)
      return loaded.takeError();
    *kernel = new PumiceKernel{device->device, std::move(*loaded)};
    return Error::success();
  });
}

void pumiceKernelUnload(PumiceKernel *kernel) { delete kernel; }

/// An empty tensor may have no address, but only a dynamic kernel has one.
static Error checkPointers(const PumiceBuffer *buffers, size_t count,
                           const int64_t *sizes, size_t numSizes) {
  for (size_t index = 0; index < count; ++index)
    if (!buffers ||
        (!buffers[index].data && (buffers[index].bytes || !numSizes)))
      return invalid("buffer " + llvm::Twine(index) + " is null");
  if (numSizes && !sizes)
    return invalid("the sizes are null");
  return Error::success();
}

int pumiceKernelLaunch(PumiceDevice *device, PumiceKernel *kernel,
                       const PumiceBuffer *buffers, size_t count) {
  return pumiceKernelLaunchSized(device, kernel, buffers, count, nullptr, 0);
}

int pumiceKernelLaunchSized(PumiceDevice *device, PumiceKernel *kernel,
                            const PumiceBuffer *buffers, size_t count,
                            const int64_t *sizes, size_t numSizes) {
  return onKernel(device, kernel, [&]() -> Error {
    if (Error error = checkPointers(buffers, count, sizes, numSizes))
      return error;
    std::vector<LaunchBuffer> given;
    for (auto [data, bytes] : llvm::ArrayRef(buffers, count))
      given.push_back({{static_cast<uint8_t *>(data), bytes}});
    return kernel->kernel->launch(given, {}, {sizes, numSizes}).takeError();
  });
}

int pumiceKernelEnqueue(PumiceDevice *device, PumiceKernel *kernel,
                        const PumiceBuffer *buffers, size_t count,
                        void *stream) {
  return pumiceKernelEnqueueSized(device, kernel, buffers, count, nullptr, 0,
                                  stream);
}

int pumiceKernelEnqueueSized(PumiceDevice *device, PumiceKernel *kernel,
                             const PumiceBuffer *buffers, size_t count,
                             const int64_t *sizes, size_t numSizes,
                             void *stream) {
  return onKernel(device, kernel, [&]() -> Error {
    if (Error error = checkPointers(buffers, count, sizes, numSizes))
      return error;
    std::vector<DeviceBuffer> given;
    for (auto [data, bytes] : llvm::ArrayRef(buffers, count))
      given.push_back({data, bytes});
    return kernel->kernel->enqueue(given, stream, {sizes, numSizes});
  });
}

int pumiceKernelTime(PumiceDevice *device, PumiceKernel *kernel,
                     unsigned repeats, PumiceTiming *timing) {
  return pumiceKernelTimeSized(device, kernel, nullptr, 0, repeats, timing);
}

int pumiceKernelTimeSized(PumiceDevice *device, PumiceKernel *kernel,
                          const int64_t *sizes, size_t numSizes,
                          unsigned repeats, PumiceTiming *timing) {
  return onKernel(device, kernel, [&]() -> Error {
    if (!timing)
      return invalid("the place for the answer is null");
    if (Error error = checkPointers(nullptr, 0, sizes, numSizes))
      return error;
    Expected<LaunchReport> report =
        kernel->kernel->time(repeats, {sizes, numSizes});
    if (!report)
      return report.takeError();
    *timing = {report->nanoseconds,
               report->stats ? report->stats->modelledCycles : 0};
    return Error::success();
  });
}

const char *pumiceLaunchGetError(void) { return lastError.c_str(); }
