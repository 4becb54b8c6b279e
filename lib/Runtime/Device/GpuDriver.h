// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What launching needs of a vendor's driver, on one GPU.

#ifndef PUMICE_LIB_RUNTIME_DEVICE_GPUDRIVER_H
#define PUMICE_LIB_RUNTIME_DEVICE_GPUDRIVER_H

#include "pumice/Runtime/Device/Device.h"

namespace pumice {

/// A module, an event or device memory, with the function that frees it.
class GpuHandle {
public:
  explicit GpuHandle(int (*release)(void *) = nullptr) : release(release) {}
  GpuHandle(GpuHandle &&other)
      : value(std::exchange(other.value, nullptr)), release(other.release) {}
  GpuHandle &operator=(GpuHandle &&other) {
    std::swap(value, other.value);
    std::swap(release, other.release);
    return *this;
  }
  ~GpuHandle() {
    if (value)
      release(value);
  }

  void *value = nullptr;

private:
  int (*release)(void *);
};

// HIP and CUDA agree on these.
inline constexpr uintptr_t kPerThreadStream = 2;
inline constexpr int kIsCapturing = 1, kRelaxedCapture = 2;

class GpuDriver {
public:
  virtual ~GpuDriver() = default;

  virtual llvm::Error checkAvailable() const = 0;
  virtual llvm::Expected<DeviceInfo> query() const = 0;
  virtual bool takesPtx() const = 0;
  /// How much must be written to empty the caches before a timed launch.
  virtual size_t getFlushBytes() const { return 0; }

  /// The current GPU belongs to the thread, and so to the host program. All
  /// that follows must be called within `action`, which has this one.
  virtual llvm::Error
  withGpu(llvm::function_ref<llvm::Error()> action) const = 0;

  /// Returns the kernel's function. `image` must last as long as `module`.
  virtual llvm::Expected<void *> load(const std::string &image,
                                      const LaunchFile &file,
                                      GpuHandle &module) const = 0;
  /// Of the addresses that kernels are given.
  virtual uintptr_t getAlignment() const { return 1; }
  /// `arguments` is the kernel argument segment.
  virtual llvm::Error launch(void *function, const LaunchFile &file,
                             llvm::MutableArrayRef<uint8_t> arguments,
                             void *stream) const = 0;

  /// The capture of a graph that `stream` is part of, if any.
  virtual llvm::Expected<std::optional<uint64_t>>
  getCapture(void *stream) const = 0;
  /// Sets what this thread may do during a capture, and returns the mode
  /// before.
  virtual int exchangeCaptureMode(int mode) const = 0;

  virtual llvm::Expected<GpuHandle> allocate(size_t bytes) const = 0;
  virtual llvm::Error upload(void *to, llvm::ArrayRef<uint8_t> from) const = 0;
  virtual llvm::Error download(llvm::MutableArrayRef<uint8_t> to,
                               void *from) const = 0;
  virtual llvm::Error clear(void *address, size_t bytes,
                            void *stream) const = 0;

  // On the default stream.
  virtual llvm::Expected<GpuHandle> createEvent() const = 0;
  virtual llvm::Error record(void *event) const = 0;
  virtual llvm::Error awaitEvent(void *event) const = 0;
  virtual llvm::Expected<float> getMilliseconds(void *start,
                                                void *stop) const = 0;
};

std::unique_ptr<Device> createGpuDevice(std::unique_ptr<GpuDriver> driver);

} // namespace pumice

#endif // PUMICE_LIB_RUNTIME_DEVICE_GPUDRIVER_H
