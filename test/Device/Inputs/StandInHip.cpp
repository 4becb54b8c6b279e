// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A libamdhip64 that runs kernels on the simulator. It defines the functions
// that HIP's real header declares, so the compiler holds both this file and
// Pumice's own declarations to that header.
//
// Each call reads the environment, so a test can change the device as it runs:
//
//   STANDIN_ARCH       the chip; gfx942 if not set
//   STANDIN_WAVE_SIZE  the wave size to report; "error" fails the query
//   STANDIN_FAULT      "gone": every call finds no GPU; "launch": only a
//   launch;
//                      "memory": there is none left; "abort": a kernel starts,
//                      and the wait for it fails; "crash": it ends the process
//   STANDIN_LINGER     the milliseconds that a kernel runs on for, unless
//                      another launch of its module comes to overlap it
//   STANDIN_CAPTURE    the number of a capture that every stream is part of

#include "GpuDriver.h"
#include "HipLibrary.h"
#include "pumice/Support/Error.h"
#include "pumice/Verify/Simulator/ChipInfo.h"
#include "pumice/Verify/Simulator/Simulator.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/raw_ostream.h"

#include <hip/hip_runtime_api.h>

#include <condition_variable>
#include <csignal>
#include <list>
#include <map>
#include <mutex>

using namespace llvm;
using namespace pumice;
using namespace pumice::hiplib;

//===----------------------------------------------------------------------===//
// Pumice's declarations
//===----------------------------------------------------------------------===//

/// What Pumice declares in place of one of HIP's own types.
template <typename T>
struct Erased {
  using Type = std::conditional_t<std::is_enum_v<T>, int, T>;
  static_assert(sizeof(Type) == sizeof(T));
};
template <typename T>
struct Erased<T *> {
  using Type =
      std::conditional_t<std::is_class_v<T>, void *,
                         std::conditional_t<std::is_enum_v<T>, int *, T *>>;
};
template <typename T>
struct Erased<T **> {
  using Type = typename Erased<T *>::Type *;
};

/// Takes the one overload of a function that is not a template.
template <typename... Parameters>
auto erase(hipError_t (*)(Parameters...))
    -> int (*)(typename Erased<Parameters>::Type...);

// C++ cannot deduce from a name that also has a template.
static constexpr hipError_t (*kMalloc)(void **, size_t) = hipMalloc;
#define hipMalloc kMalloc
#define PUMICE_CHECK(name, ...)                                                \
  static_assert(std::is_same_v<decltype(::erase(name)), int (*)(__VA_ARGS__)>);
PUMICE_HIP_FUNCTIONS(PUMICE_CHECK)
#undef hipMalloc

static_assert(kSuccess == hipSuccess && kOutOfMemory == hipErrorOutOfMemory &&
              kNotInitialized == hipErrorNotInitialized &&
              kDeinitialized == hipErrorDeinitialized &&
              kInsufficientDriver == hipErrorInsufficientDriver &&
              kNoDevice == hipErrorNoDevice &&
              kNoBinaryForGpu == hipErrorNoBinaryForGpu &&
              kLaunchOutOfResources == hipErrorLaunchOutOfResources);
static_assert(kWarpSize == hipDeviceAttributeWarpSize &&
              kMultiprocessorCount == hipDeviceAttributeMultiprocessorCount);
static_assert(kHostToDevice == hipMemcpyHostToDevice &&
              kDeviceToHost == hipMemcpyDeviceToHost);
static_assert(kIsCapturing == hipStreamCaptureStatusActive &&
              kRelaxedCapture == hipStreamCaptureModeRelaxed);
static_assert(offsetof(hipDeviceProp_t, name) == 0 &&
              sizeof(hipDeviceProp_t::name) == kNameBytes &&
              sizeof(hipDeviceProp_t) <= kPropertiesBytes);

//===----------------------------------------------------------------------===//
// The device
//===----------------------------------------------------------------------===//

// NOLINTBEGIN(readability-identifier-naming)
struct ihipModuleSymbol_t {
  hipModule_t module;
  std::string name;
};
struct ihipModule_t {
  std::vector<uint8_t> codeObject;
  std::list<ihipModuleSymbol_t> functions = {};
  sim::Workspace workspace = {};
  /// The launches that have not been waited for.
  int running = 0;
  /// The stream and the capture of the last of them.
  std::pair<hipStream_t, std::string> queue = {};
  bool hasOverlapped = false;
};
struct ihipEvent_t {
  uint64_t cycle = 0;
};
// NOLINTEND(readability-identifier-naming)

/// Guards the modules and all that follows.
static std::mutex mutex;
static std::condition_variable overlap;
/// What this thread has launched, and not yet waited for.
static thread_local hipModule_t launched = nullptr;
/// By their start. Addresses are the host's.
static std::map<uint8_t *, std::vector<uint8_t>, std::greater<>> allocations;
/// Modelled cycles so far, which pass for nanoseconds.
static uint64_t now = 0;

static StringRef getSetting(const char *name, StringRef otherwise = "") {
  const char *value = getenv(name);
  return value ? value : otherwise;
}

static StringRef getArch() { return getSetting("STANDIN_ARCH", "gfx942"); }

static hipError_t getStatus() {
  return getSetting("STANDIN_FAULT") == "gone" ? hipErrorNoDevice : hipSuccess;
}

/// From `address` to the end of its allocation; empty if it lies in none.
static MutableArrayRef<uint8_t> getMemory(const void *address) {
  auto *start = static_cast<uint8_t *>(const_cast<void *>(address));
  auto found = allocations.lower_bound(start);
  if (found == allocations.end() ||
      size_t(start - found->first) >= found->second.size())
    return {};
  return MutableArrayRef(found->second).drop_front(start - found->first);
}

hipError_t hipGetDeviceCount(int *count) {
  *count = getStatus() == hipSuccess;
  return getStatus();
}

hipError_t hipGetDevice(int *device) {
  *device = 0;
  return getStatus();
}

hipError_t hipSetDevice(int device) {
  return device == 0 ? getStatus() : hipErrorInvalidDevice;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute,
                                 int) {
  std::optional<sim::ChipInfo> chip = sim::getChipInfo(getArch());
  if (!chip)
    return hipErrorInvalidDevice;
  if (attribute == hipDeviceAttributeMultiprocessorCount) {
    *value = static_cast<int>(chip->computeUnits);
    return getStatus();
  }
  // A failed query leaves a likely value, which must not be believed.
  *value = static_cast<int>(chip->waveSize);
  StringRef forced = getSetting("STANDIN_WAVE_SIZE");
  if (attribute != hipDeviceAttributeWarpSize ||
      (!forced.empty() && forced.getAsInteger(10, *value)))
    return hipErrorInvalidValue;
  return getStatus();
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int) {
  *properties = {};
  snprintf(properties->name, sizeof(properties->name), "the stand-in GPU");
  snprintf(properties->gcnArchName, sizeof(properties->gcnArchName), "%s",
           getArch().str().c_str());
  return getStatus();
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  // The section headers end the file.
  const auto *header = static_cast<const ELF::Elf64_Ehdr *>(image);
  const auto *bytes = static_cast<const uint8_t *>(image);
  size_t size = header->e_shoff + size_t(header->e_shnum) * header->e_shentsize;
  *module = new ihipModule_t{{bytes, bytes + size}};
  return getStatus();
}

hipError_t hipModuleUnload(hipModule_t module) {
  delete module;
  return getStatus();
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module,
                                const char *name) {
  *function = &module->functions.emplace_back(ihipModuleSymbol_t{module, name});
  return getStatus();
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX,
                                 unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY,
                                 unsigned blockZ, unsigned ldsBytes,
                                 hipStream_t stream, void **parameters,
                                 void **extra) {
  if (getStatus() != hipSuccess || getSetting("STANDIN_FAULT") == "launch")
    return hipErrorNoDevice;
  if (getSetting("STANDIN_FAULT") == "crash")
    raise(SIGKILL);
  if (parameters || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
      extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
      extra[4] != HIP_LAUNCH_PARAM_END)
    return hipErrorInvalidValue;
  std::scoped_lock lock(mutex);
  hipModule_t module = function->module;
  sim::Launch launch;
  launch.codeObject = module->codeObject;
  launch.workspace = &module->workspace;
  launch.symbol = function->name;
  launch.arch = getArch();
  launch.grid = {gridX, gridY, gridZ};
  launch.block = {blockX, blockY, blockZ};
  launch.dynamicLdsBytes = ldsBytes;
  const auto *arguments = static_cast<uint8_t *>(extra[1]);
  launch.kernarg.assign(arguments,
                        arguments + *static_cast<size_t *>(extra[3]));
  for (uint32_t at = 0; at + sizeof(void *) <= launch.kernarg.size();
       at += sizeof(void *)) {
    void *address;
    std::memcpy(&address, arguments + at, sizeof(address));
    if (getMemory(address).empty())
      continue;
    sim::Buffer &buffer = launch.buffers.emplace_back();
    buffer.name = "the pointer at " + std::to_string(at);
    buffer.role = sim::Buffer::Role::Output;
    buffer.kernargOffset = at;
    buffer.bytes = getMemory(address);
    buffer.misalignment = reinterpret_cast<uintptr_t>(address) % 16;
  }
  Expected<sim::Stats> stats = sim::simulate(launch);
  if (!stats) {
    errs() << "stand-in: " << takeFailure(stats.takeError()).text << "\n";
    return hipErrorLaunchFailure;
  }
  now += stats->modelledCycles;
  launched = module;
  // Launches that are queued on one stream run in order.
  std::pair queue(stream, getSetting("STANDIN_CAPTURE").str());
  if (stream && std::exchange(module->queue, queue) == queue)
    return hipSuccess;
  if (++module->running > 1 && !std::exchange(module->hasOverlapped, true)) {
    errs() << "stand-in: two launches of one module overlap\n";
    overlap.notify_all();
  }
  return hipSuccess;
}

hipError_t hipStreamGetCaptureInfo(hipStream_t, hipStreamCaptureStatus *status,
                                   unsigned long long *id) {
  *status = getSetting("STANDIN_CAPTURE").getAsInteger(10, *id)
                ? hipStreamCaptureStatusNone
                : hipStreamCaptureStatusActive;
  return getStatus();
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *) {
  return getStatus();
}

hipError_t hipMalloc(void **address, size_t size) {
  if (getSetting("STANDIN_FAULT") == "memory")
    return hipErrorOutOfMemory;
  std::scoped_lock lock(mutex);
  std::vector<uint8_t> memory(size, 0xa5);
  *address = memory.data();
  allocations[static_cast<uint8_t *>(*address)] = std::move(memory);
  return getStatus();
}

hipError_t hipFree(void *address) {
  std::scoped_lock lock(mutex);
  return allocations.erase(static_cast<uint8_t *>(address))
             ? getStatus()
             : hipErrorInvalidValue;
}

hipError_t hipMemcpy(void *to, const void *from, size_t size,
                     hipMemcpyKind kind) {
  std::scoped_lock lock(mutex);
  if (getMemory(kind == hipMemcpyHostToDevice ? to : from).size() < size)
    return hipErrorInvalidValue;
  std::memcpy(to, from, size);
  return getStatus();
}

hipError_t hipMemsetAsync(void *to, int value, size_t size, hipStream_t) {
  std::scoped_lock lock(mutex);
  if (getMemory(to).size() < size)
    return hipErrorInvalidValue;
  std::memset(to, value, size);
  return getStatus();
}

hipError_t hipEventCreate(hipEvent_t *event) {
  *event = new ihipEvent_t;
  return getStatus();
}

hipError_t hipEventDestroy(hipEvent_t event) {
  delete event;
  return getStatus();
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t) {
  std::scoped_lock lock(mutex);
  event->cycle = now;
  return getStatus();
}

hipError_t hipEventSynchronize(hipEvent_t) {
  std::unique_lock lock(mutex);
  if (hipModule_t module = std::exchange(launched, nullptr)) {
    int milliseconds = 0;
    getSetting("STANDIN_LINGER").getAsInteger(10, milliseconds);
    overlap.wait_for(lock, std::chrono::milliseconds(milliseconds),
                     [&] { return module->hasOverlapped; });
    --module->running;
  }
  return getSetting("STANDIN_FAULT") == "abort" ? hipErrorLaunchFailure
                                                : getStatus();
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start,
                               hipEvent_t stop) {
  *milliseconds = static_cast<float>(stop->cycle - start->cycle) * 1e-6F;
  return getStatus();
}
