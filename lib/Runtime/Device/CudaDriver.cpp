// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GpuDriver.h"

#include "CudaLibrary.h"
#include "pumice/Support/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::cudalib;

static Error check(const Library &cuda, StringRef function, int status,
                   StringRef log = "") {
  if (status == kSuccess)
    return Error::success();
  const char *name = nullptr;
  cuda.cuGetErrorName(status, &name);
  std::string text = formatv("{0} failed with CUDA error {1} ({2})", function,
                             status, name ? name : "unknown");
  switch (status) {
  case kNotInitialized:
  case kDeinitialized:
  case kDeviceUnavailable:
  case kNoDevice:
    return unavailable(text + ": the GPU is not available");
  case kNoCompiler:
  case kUnsupportedPtxVersion:
    return unavailable(text + ": install a driver for CUDA 12 or later");
  case kOutOfMemory:
  case kLaunchOutOfResources:
    return unsupported(text + ": the launch is too big for this GPU");
  case kNoBinaryForGpu:
    return unsupported(text + ": the kernel is for another chip; compile the "
                              "module for this one");
  default:
    return invalid(text + (log.empty() ? "" : ": ") + log);
  }
}

/// Calls a function of `cuda`, and gives an Error.
#define PUMICE_CUDA(name, ...) check(cuda, #name, cuda.name(__VA_ARGS__))

static Expected<int> countDevices() {
  Expected<const Library &> cuda = Library::get();
  if (!cuda)
    return cuda.takeError();
  int count = 0, status = cuda->cuInit(0);
  if (status == kSuccess)
    status = cuda->cuDeviceGetCount(&count);
  if (status != kSuccess || count <= 0)
    return unavailable(formatv("CUDA finds no GPU (status {0})", status));
  return count;
}

namespace {
class CudaDriver final : public GpuDriver {
public:
  explicit CudaDriver(const Library &cuda) : cuda(cuda) {}

  /// The primary context is the one that PyTorch and CuPy use. As they do, this
  /// keeps it until the process ends, since making one is slow.
  Error open(int ordinal) {
    if (Error error = PUMICE_CUDA(cuDeviceGet, &device, ordinal))
      return error;
    return PUMICE_CUDA(cuDevicePrimaryCtxRetain, &context, device);
  }

  Error checkAvailable() const override { return countDevices().takeError(); }
  Expected<DeviceInfo> query() const override;
  bool takesPtx() const override { return true; }
  uintptr_t getAlignment() const override { return 16; }
  /// Writing that much also takes long enough for the launch to be queued
  /// behind it, so that the host's time does not count.
  size_t getFlushBytes() const override {
    return size_t(4) * getNumber(kL2Bytes);
  }

  Error withGpu(function_ref<Error()> action) const override {
    if (Error error = PUMICE_CUDA(cuCtxPushCurrent_v2, context))
      return error;
    llvm::scope_exit restore([&] {
      void *ours = nullptr;
      cuda.cuCtxPopCurrent_v2(&ours);
    });
    return action();
  }

  Expected<void *> load(const std::string &image, const LaunchFile &file,
                        GpuHandle &module) const override;
  Error launch(void *function, const LaunchFile &file,
               MutableArrayRef<uint8_t> arguments, void *stream) const override;

  Expected<std::optional<uint64_t>> getCapture(void *stream) const override {
    int status = 0;
    uint64_t id = 0;
    if (Error error = PUMICE_CUDA(cuStreamGetCaptureInfo_v2, stream, &status,
                                  &id, nullptr, nullptr, nullptr))
      return error;
    return status == kIsCapturing ? std::optional<uint64_t>(id) : std::nullopt;
  }
  int exchangeCaptureMode(int mode) const override {
    cuda.cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
  }

  Expected<GpuHandle> allocate(size_t bytes) const override {
    GpuHandle memory(cuda.cuMemFree_v2);
    if (Error error = PUMICE_CUDA(cuMemAlloc_v2, &memory.value, bytes))
      return error;
    return memory;
  }
  Error upload(void *to, ArrayRef<uint8_t> from) const override {
    return PUMICE_CUDA(cuMemcpyHtoD_v2, to, from.data(), from.size());
  }
  Error download(MutableArrayRef<uint8_t> to, void *from) const override {
    return PUMICE_CUDA(cuMemcpyDtoH_v2, to.data(), from, to.size());
  }
  Error clear(void *address, size_t bytes, void *stream) const override {
    return PUMICE_CUDA(cuMemsetD8Async, address, 0, bytes, stream);
  }

  Expected<GpuHandle> createEvent() const override {
    GpuHandle event(cuda.cuEventDestroy_v2);
    if (Error error = PUMICE_CUDA(cuEventCreate, &event.value, 0))
      return error;
    return event;
  }
  Error record(void *event) const override {
    return PUMICE_CUDA(cuEventRecord, event, nullptr);
  }
  Error awaitEvent(void *event) const override {
    return PUMICE_CUDA(cuEventSynchronize, event);
  }
  Expected<float> getMilliseconds(void *start, void *stop) const override {
    float time = 0;
    if (Error error = PUMICE_CUDA(cuEventElapsedTime, &time, start, stop))
      return error;
    return time;
  }

private:
  uint32_t getNumber(int attribute) const {
    int value = 0;
    int status = cuda.cuDeviceGetAttribute(&value, attribute, device);
    return status == kSuccess ? std::max(value, 0) : 0;
  }
  Error encode(const TensorMap &map, char *buffer,
               EncodedTensorMap &encoded) const;

  const Library &cuda;
  int device = 0;
  void *context = nullptr;
};
} // namespace

Expected<DeviceInfo> CudaDriver::query() const {
  char name[256] = {};
  if (Error error =
          PUMICE_CUDA(cuDeviceGetName, name, sizeof(name) - 1, device))
    return error;
  // Later chips run sm_90's code, and none runs sm_90a's.
  uint32_t version = 10 * getNumber(kMajorVersion) + getNumber(kMinorVersion);
  std::string arch = version == 90  ? "sm_90a"
                     : version > 90 ? "sm_90"
                                    : "sm_" + std::to_string(version);
  return DeviceInfo{name, arch, getNumber(kWarpSize),
                    getNumber(kMultiprocessorCount)};
}

Expected<void *> CudaDriver::load(const std::string &image,
                                  const LaunchFile &file,
                                  GpuHandle &module) const {
  char log[1024] = {};
  int options[] = {kErrorLog, kErrorLogBytes};
  void *values[] = {log, reinterpret_cast<void *>(sizeof(log) - 1)};
  module = GpuHandle(cuda.cuModuleUnload);
  int status = cuda.cuModuleLoadDataEx(&module.value, image.c_str(),
                                       std::size(options), options, values);
  if (Error error = check(cuda, "cuModuleLoadDataEx", status, log))
    return error;
  void *function = nullptr;
  if (Error error = PUMICE_CUDA(cuModuleGetFunction, &function, module.value,
                                file.symbol.c_str()))
    return error;
  if (Error error =
          PUMICE_CUDA(cuFuncSetAttribute, function, kMaxDynamicSharedBytes,
                      static_cast<int>(file.dynamicLdsBytes)))
    return error;
  return function;
}

Error CudaDriver::encode(const TensorMap &map, char *buffer,
                         EncodedTensorMap &encoded) const {
  SmallVector<uint64_t> extents(map.extents.begin(), map.extents.end()),
      strides;
  SmallVector<uint32_t> box(map.box.begin(), map.box.end());
  SmallVector<uint32_t> steps(box.size(), 1);
  for (int64_t stride : drop_begin(map.strides))
    strides.push_back(static_cast<uint64_t>(stride) * map.elementBytes);
  // The first types are the unsigned integers. The swizzles go by the bytes of
  // a row, from 16 on.
  int type = Log2_32(map.elementBytes);
  int swizzle = static_cast<int>(Log2_32(box[0] * map.elementBytes / 16));
  return PUMICE_CUDA(cuTensorMapEncodeTiled, &encoded, type, box.size(),
                     buffer + map.base, extents.data(), strides.data(),
                     box.data(), steps.data(), /*interleave=*/0, swizzle,
                     kPromoteTo128, /*fill=*/0);
}

Error CudaDriver::launch(void *function, const LaunchFile &file,
                         MutableArrayRef<uint8_t> arguments,
                         void *stream) const {
  SmallVector<void *> parameters;
  SmallVector<char *> buffers;
  for (const LaunchArgument &arg : file.args) {
    parameters.push_back(&arguments[arg.offset]);
    char *&buffer = buffers.emplace_back();
    if (arg.isBuffer())
      std::memcpy(static_cast<void *>(&buffer), parameters.back(),
                  sizeof(void *));
  }
  sort(parameters);
  std::vector<EncodedTensorMap> maps(file.tensorMaps.size());
  for (auto [map, encoded] : zip(file.tensorMaps, maps)) {
    if (Error error = encode(map, buffers[map.argument], encoded))
      return error;
    parameters.push_back(&encoded);
  }
  return PUMICE_CUDA(cuLaunchKernel, function, file.grid[0], file.grid[1],
                     file.grid[2], file.block[0], file.block[1], file.block[2],
                     file.dynamicLdsBytes, stream, parameters.data(), nullptr);
}

Expected<std::unique_ptr<Device>> Device::openCuda(int ordinal) {
  Expected<int> count = countDevices();
  if (!count)
    return count.takeError();
  if (ordinal < 0 || ordinal >= *count)
    return invalid(
        formatv("there is no GPU {0}; CUDA finds {1}", ordinal, *count));
  auto driver = std::make_unique<CudaDriver>(cantFail(Library::get()));
  if (Error error = driver->open(ordinal))
    return error;
  return createGpuDevice(std::move(driver));
}
