// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GpuDriver.h"

#include "HipLibrary.h"
#include "pumice/Support/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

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

/// Calls a function of `hip`, and gives an Error.
#define PUMICE_HIP(name, ...) check(#name, hip.name(__VA_ARGS__))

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
class HipDriver final : public GpuDriver {
public:
  HipDriver(const Library &hip, int ordinal) : hip(hip), ordinal(ordinal) {}

  Error checkAvailable() const override { return Device::checkHipAvailable(); }
  Expected<DeviceInfo> query() const override;
  bool takesPtx() const override { return false; }

  Error withGpu(function_ref<Error()> action) const override {
    int previous = 0;
    if (Error error = PUMICE_HIP(hipGetDevice, &previous))
      return error;
    llvm::scope_exit restore([&] { hip.hipSetDevice(previous); });
    if (Error error = PUMICE_HIP(hipSetDevice, ordinal))
      return error;
    return action();
  }

  Expected<void *> load(const std::string &image, const LaunchFile &file,
                        GpuHandle &module) const override {
    module = GpuHandle(hip.hipModuleUnload);
    if (Error error =
            PUMICE_HIP(hipModuleLoadData, &module.value, image.data()))
      return error;
    void *function = nullptr;
    if (Error error = PUMICE_HIP(hipModuleGetFunction, &function, module.value,
                                 file.symbol.c_str()))
      return error;
    return function;
  }
  Error launch(void *function, const LaunchFile &file,
               MutableArrayRef<uint8_t> arguments,
               void *stream) const override {
    size_t size = arguments.size();
    void *extra[] = {reinterpret_cast<void *>(kBufferPointer), arguments.data(),
                     reinterpret_cast<void *>(kBufferSize), &size,
                     reinterpret_cast<void *>(kEnd)};
    return PUMICE_HIP(hipModuleLaunchKernel, function, file.grid[0],
                      file.grid[1], file.grid[2], file.block[0], file.block[1],
                      file.block[2], file.dynamicLdsBytes, stream, nullptr,
                      extra);
  }

  Expected<std::optional<uint64_t>> getCapture(void *stream) const override {
    int status = 0;
    unsigned long long id = 0;
    if (Error error = PUMICE_HIP(hipStreamGetCaptureInfo, stream, &status, &id))
      return error;
    return status == kIsCapturing ? std::optional<uint64_t>(id) : std::nullopt;
  }
  int exchangeCaptureMode(int mode) const override {
    hip.hipThreadExchangeStreamCaptureMode(&mode);
    return mode;
  }

  Expected<GpuHandle> allocate(size_t bytes) const override {
    GpuHandle memory(hip.hipFree);
    if (Error error = PUMICE_HIP(hipMalloc, &memory.value, bytes))
      return error;
    return memory;
  }
  Error upload(void *to, ArrayRef<uint8_t> from) const override {
    return PUMICE_HIP(hipMemcpy, to, from.data(), from.size(), kHostToDevice);
  }
  Error download(MutableArrayRef<uint8_t> to, void *from) const override {
    return PUMICE_HIP(hipMemcpy, to.data(), from, to.size(), kDeviceToHost);
  }
  Error clear(void *address, size_t bytes, void *stream) const override {
    return PUMICE_HIP(hipMemsetAsync, address, 0, bytes, stream);
  }

  Expected<GpuHandle> createEvent() const override {
    GpuHandle event(hip.hipEventDestroy);
    if (Error error = PUMICE_HIP(hipEventCreate, &event.value))
      return error;
    return event;
  }
  Error record(void *event) const override {
    return PUMICE_HIP(hipEventRecord, event, nullptr);
  }
  Error awaitEvent(void *event) const override {
    return PUMICE_HIP(hipEventSynchronize, event);
  }
  Expected<float> getMilliseconds(void *start, void *stop) const override {
    float time = 0;
    if (Error error = PUMICE_HIP(hipEventElapsedTime, &time, start, stop))
      return error;
    return time;
  }

private:
  const Library &hip;
  int ordinal;
};
} // namespace

Expected<DeviceInfo> HipDriver::query() const {
  if (Error error = checkAvailable())
    return error;
  std::string properties(kPropertiesBytes, '\0');
  if (Error error =
          PUMICE_HIP(hipGetDeviceProperties, properties.data(), ordinal))
    return error;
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
  return createGpuDevice(
      std::make_unique<HipDriver>(cantFail(Library::get()), ordinal));
}
