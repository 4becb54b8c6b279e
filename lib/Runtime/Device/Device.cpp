// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The checks that stand before every device.

#include "pumice/Runtime/Device/Device.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

/// The width is asked of the device each time, and of nothing else.
static Error checkGate(const Device &device, const LaunchFile &file) {
  Expected<DeviceInfo> info = device.query();
  if (!info)
    return info.takeError();
  if (mayLaunch(file.waveSize, file.anyWaveSize.value_or(false),
                info->waveSize))
    return Error::success();
  std::string needs =
      formatv("the kernel '{0}' needs waves of {1} lanes, but {2}", file.symbol,
              file.waveSize, info->name);
  if (info->waveSize == 0)
    return unsupported(needs + " does not tell its wave size (0); only a "
                               "kernel with any_wave_size can run there");
  return unsupported(formatv("{0} has waves of {1}; compile the module again "
                             "for a target of that wave size",
                             needs, info->waveSize));
}

static Expected<amdhsa::kernel_descriptor_t>
readDescriptor(StringRef codeObject, StringRef symbol) {
  auto object = object::ELF64LEObjectFile::create({codeObject, "code object"});
  if (!object)
    return object.takeError();
  for (object::ELFSymbolRef candidate : object->getDynamicSymbolIterators()) {
    Expected<StringRef> name = candidate.getName();
    if (!name)
      return name.takeError();
    if (!name->consume_back(".kd") || *name != symbol)
      continue;
    Expected<uint64_t> address = candidate.getValue();
    if (!address)
      return address.takeError();
    Expected<const uint8_t *> bytes =
        object->getELFFile().toMappedAddr(*address);
    if (!bytes)
      return bytes.takeError();
    amdhsa::kernel_descriptor_t descriptor;
    if (size_t(codeObject.bytes_end() - *bytes) < sizeof(descriptor))
      break;
    std::memcpy(&descriptor, *bytes, sizeof(descriptor));
    return descriptor;
  }
  return invalid("it has no kernel '" + symbol + "'");
}

/// HIP takes a code object without its size and believes what it is told, and
/// the gate is only as good as the launch file.
static Error checkDescription(StringRef codeObject, const LaunchFile &file) {
  Expected<amdhsa::kernel_descriptor_t> descriptor =
      readDescriptor(codeObject, file.symbol);
  if (!descriptor)
    return withPlace("the code object", descriptor.takeError());
  uint32_t waveSize =
      descriptor->kernel_code_properties &
              amdhsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32
          ? 32
          : 64;
  if (waveSize != file.waveSize)
    return invalid(formatv("the launch file gives a wave size of {0}, but the "
                           "code object was built for {1}",
                           file.waveSize, waveSize));
  for (const LaunchArgument &arg : file.args)
    if (arg.isBuffer() &&
        uint64_t(arg.offset) + sizeof(void *) > descriptor->kernarg_size)
      return invalid(formatv("the launch file puts '{0}' at offset {1}, but "
                             "the kernel takes only {2} bytes of arguments",
                             arg.name, arg.offset, descriptor->kernarg_size));
  return Error::success();
}

/// The memory that stays writable once the code object is loaded.
static Expected<uint64_t> readWorkspaceBytes(StringRef codeObject) {
  auto object = object::ELF64LEFile::create(codeObject);
  if (!object)
    return object.takeError();
  auto segments = object->program_headers();
  if (!segments)
    return segments.takeError();
  uint64_t bytes = 0;
  for (const auto &segment : *segments) {
    auto protects = [&](const auto &other) {
      return other.p_type == ELF::PT_GNU_RELRO &&
             other.p_vaddr == segment.p_vaddr &&
             other.p_memsz >= segment.p_memsz;
    };
    if (segment.p_type == ELF::PT_LOAD && (segment.p_flags & ELF::PF_W) &&
        none_of(*segments, protects))
      bytes += segment.p_memsz;
  }
  // Clang marks each HIP file with one byte, which no kernel touches.
  return bytes > 1 ? bytes : 0;
}

/// CUDA takes one pointer for each parameter that the kernel declares, however
/// few it is given. Returns whether the kernel has a workspace.
static Expected<bool> checkPtx(StringRef text, const LaunchFile &file) {
  constexpr uint32_t kWarpSize = 32;
  StringRef rest = text.split(".entry " + file.symbol + "(").second;
  if (rest.empty())
    return invalid("the PTX has no kernel '" + file.symbol + "'");
  if (file.waveSize != kWarpSize)
    return invalid(formatv("the launch file gives a wave size of {0}, but PTX "
                           "is built for {1}",
                           file.waveSize, kWarpSize));
  StringRef parameters = rest.split(')').first;
  size_t maps = parameters.count("[128]");
  size_t others = parameters.count(".param ") - maps;
  if (others != file.args.size() || maps != file.tensorMaps.size())
    return invalid(
        formatv("the kernel takes {0} arguments and {1} tensor maps, "
                "but the launch file has {2} and {3}",
                others, maps, file.args.size(), file.tensorMaps.size()));
  return any_of(split(text, '\n'), [](StringRef line) {
    return line.starts_with(".global ") && !line.contains('=');
  });
}

/// CUDA would call PTX for another chip malformed.
static Error checkPtxTarget(const Device &device, StringRef text) {
  Expected<DeviceInfo> info = device.query();
  if (!info)
    return info.takeError();
  StringRef target = text.split("\n.target ").second.take_until(isSpace);
  if (StringRef(info->arch).starts_with(target))
    return Error::success();
  return unsupported(formatv("the kernel is for {0}, but {1} is {2}; compile "
                             "the module again for that",
                             target, info->name, info->arch));
}

Expected<std::unique_ptr<LoadedKernel>>
Device::load(StringRef codeObject, const LaunchFile &file) const {
  if (Error error = checkAvailable())
    return error;
  constexpr size_t kMaxMiB = 512;
  if (codeObject.size() > kMaxMiB << 20)
    return unsupported(
        "the code object has over " + Twine(kMaxMiB) +
        " MiB, which is the limit; check the size that is given");
  // The ELF reader needs its input aligned.
  std::string aligned = codeObject.str();
  bool isPtx = !codeObject.starts_with(ELF::ElfMagic) &&
               codeObject.contains("\n.target sm_");
  if (isPtx != takesPtx() && (isPtx || codeObject.starts_with(ELF::ElfMagic)))
    return unsupported(formatv("the kernel is {0}, which this device cannot "
                               "run; compile the module again for its arch",
                               isPtx ? "PTX" : "a code object"));
  // A launch file that was written by hand may not mention the workspace.
  uint64_t workspaceBytes = 0;
  if (takesPtx()) {
    if (Error error = checkPtx(aligned, file).moveInto(workspaceBytes))
      return error;
    if (Error error = checkPtxTarget(*this, aligned))
      return error;
  } else {
    if (Error error = checkDescription(aligned, file))
      return error;
    if (Error error = readWorkspaceBytes(aligned).moveInto(workspaceBytes))
      return withPlace("the code object", std::move(error));
  }
  // The driver's own refusal of such a kernel would not say why.
  if (Error error = checkGate(*this, file))
    return error;
  LaunchFile complete = file;
  complete.workspaceBytes = std::max(file.workspaceBytes, workspaceBytes);
  return loadChecked(aligned, complete);
}

/// A launch returns only once the kernel has ended, so a lock keeps two apart.
Expected<LaunchReport>
LoadedKernel::takeTurn(function_ref<Expected<LaunchReport>()> action) {
  if (!file.workspaceBytes)
    return action();
  std::scoped_lock lock(turn);
  // This stays set if a host catches an exception, such as std::bad_alloc.
  if (std::exchange(isWorkspaceSpoilt, true))
    return invalid(formatv("an earlier launch of '{0}' failed, and may have "
                           "left its workspace in a state that gives wrong "
                           "results; unload the kernel and load it again",
                           file.symbol));
  Expected<LaunchReport> report = action();
  isWorkspaceSpoilt = !report && mayHaveStarted();
  return report;
}

static Error checkBuffers(const LaunchFile &file, ArrayRef<size_t> sizes) {
  auto arguments = file.getBuffers();
  if (size_t count = range_size(arguments); count != sizes.size())
    return invalid(formatv("the kernel takes {0} buffers, but {1} are given",
                           count, sizes.size()));
  for (auto [arg, given] : zip(arguments, sizes))
    if (uint64_t size = arg.getBufferBytes().value_or(0); given < size)
      return invalid(formatv("'{0}' needs {1} bytes, but its buffer has {2}",
                             arg.name, size, given));
  return Error::success();
}

Expected<LaunchReport>
LoadedKernel::start(ArrayRef<int64_t> sizes,
                    std::optional<ArrayRef<size_t>> bytes, Action action) {
  if (Error error = checkGate(device, file))
    return error;
  std::optional<LaunchFile> own;
  if (file.dynamic || !sizes.empty())
    if (Error error = bindSizes(file, sizes).moveInto(own))
      return error;
  const LaunchFile &bound = own ? *own : file;
  if (bytes)
    if (Error error = checkBuffers(bound, *bytes))
      return error;
  if (!bound.grid[0])
    return LaunchReport();
  return takeTurn([&] { return action(bound); });
}

Expected<LaunchReport> LoadedKernel::launch(ArrayRef<LaunchBuffer> buffers,
                                            ArrayRef<LaunchPool> pools,
                                            ArrayRef<int64_t> sizes) {
  auto bytes = map_to_vector(
      buffers, [](const LaunchBuffer &each) { return each.bytes.size(); });
  return start(sizes, bytes, [&](const LaunchFile &bound) {
    return launchChecked(bound, buffers, pools);
  });
}

Error LoadedKernel::enqueue(ArrayRef<DeviceBuffer> buffers, void *stream,
                            ArrayRef<int64_t> sizes) {
  auto bytes = map_to_vector(buffers, std::mem_fn(&DeviceBuffer::size));
  auto enqueue = [&](const LaunchFile &bound) -> Expected<LaunchReport> {
    if (Error error = enqueueChecked(bound, buffers, stream))
      return error;
    return LaunchReport();
  };
  return start(sizes, bytes, enqueue).takeError();
}

Error LoadedKernel::enqueueChecked(const LaunchFile &, ArrayRef<DeviceBuffer>,
                                   void *) {
  return unsupported("only a GPU has streams and memory of its own; launch on "
                     "the host's buffers instead");
}

Expected<LaunchReport> LoadedKernel::time(unsigned repeats,
                                          ArrayRef<int64_t> sizes) {
  constexpr unsigned kMaxRepeats = 1'000'000;
  if (repeats == 0)
    return invalid("timing needs at least one launch");
  if (repeats > kMaxRepeats)
    return unsupported("timing takes at most " + Twine(kMaxRepeats) +
                       " launches, not " + Twine(repeats) + "; ask for fewer");
  return start(
      sizes.empty() ? getSizes(file) : sizes.vec(), std::nullopt,
      [&](const LaunchFile &bound) { return timeChecked(bound, repeats); });
}
