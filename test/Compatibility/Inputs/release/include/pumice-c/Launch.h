// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Launches compiled kernels, on an AMD GPU or on the simulator.
//
// A function that returns an int gives 0, or one of these:
//
//   -ENOSYS   HIP is compiled out, or there is no library or no GPU. It comes
//             before any other error, whatever the arguments are.
//   -ENOTSUP  The kernel's wave size, chip or size does not suit this device.
//   -EINVAL   An argument is wrong, or the kernel failed.
//
// A null device stands for a HIP device that could not be opened.

#ifndef PUMICE_C_LAUNCH_H
#define PUMICE_C_LAUNCH_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PumiceDevice PumiceDevice;
typedef struct PumiceKernel PumiceKernel;

typedef struct PumiceDeviceInfo {
  char name[256];
  /// The target to compile for, in the form of `rock.arch`.
  char arch[256];
  /// Each is 0 if the device does not tell.
  uint32_t waveSize, computeUnits;
} PumiceDeviceInfo;

/// The host's memory for one pointer argument.
typedef struct PumiceBuffer {
  void *data;
  size_t bytes;
} PumiceBuffer;

/// A GPU gives the first and the simulator the second; the other is 0.
typedef struct PumiceTiming {
  double nanoseconds;
  uint64_t modelledCycles;
} PumiceTiming;

/// The wave-size gate, which every load and launch goes through with the width
/// that the device reports. A `deviceWaveSize` of 0 is one that could not be
/// read. If it refuses, compile the module again for the device's `arch`.
MLIR_CAPI_EXPORTED bool pumiceMayLaunch(uint32_t kernelWaveSize,
                                        bool anyWaveSize,
                                        uint32_t deviceWaveSize);

/// Both set `*device` to null if they fail.
MLIR_CAPI_EXPORTED int pumiceDeviceOpenHip(int ordinal, PumiceDevice **device);
MLIR_CAPI_EXPORTED int pumiceDeviceOpenSimulator(const char *arch,
                                                 PumiceDevice **device);

/// Takes null too. The device's kernels may be unloaded before or after.
MLIR_CAPI_EXPORTED void pumiceDeviceClose(PumiceDevice *device);

MLIR_CAPI_EXPORTED int pumiceDeviceQuery(PumiceDevice *device,
                                         PumiceDeviceInfo *info);

/// `launchJson` is the text of a launch file, as `pumice compile --launch-json`
/// writes it. Both it and the code object are copied.
MLIR_CAPI_EXPORTED int pumiceKernelLoad(PumiceDevice *device,
                                        const void *codeObject, size_t bytes,
                                        const char *launchJson,
                                        PumiceKernel **kernel);

/// Takes null too.
MLIR_CAPI_EXPORTED void pumiceKernelUnload(PumiceKernel *kernel);

/// Copies the buffers to the device, prefills the outputs that ask for it, runs
/// the kernel and copies the outputs back. There is one buffer for each input
/// and output of the launch file, in its order.
MLIR_CAPI_EXPORTED int pumiceKernelLaunch(PumiceDevice *device,
                                          PumiceKernel *kernel,
                                          const PumiceBuffer *buffers,
                                          size_t count);

/// The median time of `repeats` launches on synthetic data, prefill included.
MLIR_CAPI_EXPORTED int pumiceKernelTime(PumiceDevice *device,
                                        PumiceKernel *kernel, unsigned repeats,
                                        PumiceTiming *timing);

/// Why this thread's last call from this header failed; empty if it did not.
/// The text lasts until the next call.
MLIR_CAPI_EXPORTED const char *pumiceLaunchGetError(void);

#ifdef __cplusplus
}
#endif

#endif // PUMICE_C_LAUNCH_H
