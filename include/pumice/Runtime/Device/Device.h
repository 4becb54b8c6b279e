// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Launches kernels, in the same way on a GPU and on the simulator.
//
// A device that is missing or has gone is "unavailable", and that is found out
// before any argument is looked at. A kernel that does not suit a working
// device is "unsupported", and a wrong argument is "invalid".

#ifndef PUMICE_RUNTIME_DEVICE_DEVICE_H
#define PUMICE_RUNTIME_DEVICE_DEVICE_H

#include "pumice/Runtime/LaunchFile.h"
#include "pumice/Verify/Simulator/Simulator.h"

#include <mutex>

namespace pumice {

/// The wave-size gate. A `deviceWaveSize` of 0 is one that could not be read.
constexpr bool mayLaunch(uint32_t kernelWaveSize, bool anyWaveSize,
                         uint32_t deviceWaveSize) {
  return anyWaveSize ||
         (deviceWaveSize != 0 && deviceWaveSize == kernelWaveSize);
}

struct DeviceInfo {
  std::string name;
  /// In the form that `--arch` takes.
  std::string arch;
  /// Each is 0 if the device does not tell.
  uint32_t waveSize = 0, computeUnits = 0;
};

/// The host's memory for one pointer argument.
struct LaunchBuffer {
  llvm::MutableArrayRef<uint8_t> bytes;
  /// The device's address is this far past a multiple of 256.
  uint32_t misalignment = 0;
  /// The bytes that the simulator lets the kernel write, if the launch file is
  /// not to decide that.
  std::optional<sim::ElementLayout> writable = std::nullopt;
};

/// A GPU's memory for one pointer argument.
struct DeviceBuffer {
  void *address;
  size_t size;
};

/// Memory that a kernel reads at addresses which it finds in its arguments. A
/// launch's pools lie where the simulator puts the buffers after its last.
struct LaunchPool {
  std::string name;
  llvm::MutableArrayRef<uint8_t> bytes;
};

/// A GPU measures, and the simulator models.
struct LaunchReport {
  double nanoseconds = 0;
  std::optional<sim::Stats> stats = std::nullopt;
};

class LoadedKernel;

class Device {
public:
  /// These load the vendor's library, if that has not been done.
  static llvm::Expected<std::unique_ptr<Device>> openHip(int ordinal = 0);
  static llvm::Expected<std::unique_ptr<Device>> openCuda(int ordinal = 0);
  static llvm::Expected<std::unique_ptr<Device>>
  openSimulator(llvm::StringRef arch, sim::Options options = {});

  /// Fails unless there is a library and a GPU.
  static llvm::Error checkHipAvailable();

  virtual ~Device() = default;

  virtual llvm::Error checkAvailable() const = 0;
  virtual llvm::Expected<DeviceInfo> query() const = 0;

  /// The kernel must not outlive the device.
  llvm::Expected<std::unique_ptr<LoadedKernel>>
  load(llvm::StringRef codeObject, const LaunchFile &file) const;

private:
  /// Otherwise it takes AMD's code objects.
  virtual bool takesPtx() const { return false; }
  virtual llvm::Expected<std::unique_ptr<LoadedKernel>>
  loadChecked(llvm::StringRef codeObject, const LaunchFile &file) const = 0;
};

/// The only ways to start it pass through the wave-size gate. If it has a
/// workspace, threads take turns at it, and a launch that fails is its last.
class LoadedKernel {
public:
  virtual ~LoadedKernel() = default;

  /// Runs the kernel once on a buffer for each input and output of its launch
  /// file, after clearing the outputs that ask for it, and waits for the end.
  /// Only the simulator takes `pools`. Here and below, `sizes` has a value for
  /// each size of a dynamic kernel.
  llvm::Expected<LaunchReport> launch(llvm::ArrayRef<LaunchBuffer> buffers,
                                      llvm::ArrayRef<LaunchPool> pools = {},
                                      llvm::ArrayRef<int64_t> sizes = {});

  /// Queues the clearing and the kernel on a GPU's `stream`, and waits for
  /// nothing. With a workspace, the caller must keep two launches apart.
  llvm::Error enqueue(llvm::ArrayRef<DeviceBuffer> buffers, void *stream,
                      llvm::ArrayRef<int64_t> sizes = {});

  /// The median of `repeats` launches on synthetic data, prefill included.
  /// With no `sizes` it takes those of the launch file.
  llvm::Expected<LaunchReport> time(unsigned repeats = 20,
                                    llvm::ArrayRef<int64_t> sizes = {});

protected:
  LoadedKernel(const Device &device, LaunchFile file)
      : file(std::move(file)), device(device) {}

  const LaunchFile file;

private:
  // These take the launch file at the sizes of this launch.
  virtual llvm::Expected<LaunchReport>
  launchChecked(const LaunchFile &bound, llvm::ArrayRef<LaunchBuffer> buffers,
                llvm::ArrayRef<LaunchPool> pools) = 0;
  virtual llvm::Error enqueueChecked(const LaunchFile &bound,
                                     llvm::ArrayRef<DeviceBuffer> buffers,
                                     void *stream);
  virtual llvm::Expected<LaunchReport> timeChecked(const LaunchFile &bound,
                                                   unsigned repeats) = 0;
  /// After a launch or a timing has failed: whether the kernel may have
  /// started.
  virtual bool mayHaveStarted() const { return true; }

  using Action =
      llvm::function_ref<llvm::Expected<LaunchReport>(const LaunchFile &bound)>;
  /// Makes all checks, and then runs `action` unless the grid is empty. `bytes`
  /// are those of the caller's buffers, if it has any.
  llvm::Expected<LaunchReport>
  start(llvm::ArrayRef<int64_t> sizes,
        std::optional<llvm::ArrayRef<size_t>> bytes, Action action);
  llvm::Expected<LaunchReport>
  takeTurn(llvm::function_ref<llvm::Expected<LaunchReport>()> action);

  const Device &device;
  std::mutex turn;
  bool isWorkspaceSpoilt = false;
};

} // namespace pumice

#endif // PUMICE_RUNTIME_DEVICE_DEVICE_H
