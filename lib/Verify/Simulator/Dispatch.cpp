// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dispatch.h"

#include "pumice/Support/Error.h"
#include "pumice/Verify/Simulator/ChipInfo.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::support::endian;
using namespace pumice;
using namespace pumice::sim;

/// Limits that only a damaged descriptor exceeds.
static constexpr uint64_t kMaxKernargBytes = 1 << 20;
static constexpr uint64_t kMaxScratchBytes = 1 << 18;
/// What a kernel with a stack of unknown depth gets beyond its own frame.
static constexpr unsigned kDynamicStackBytes = 16384;

static std::string formatExtents(ArrayRef<uint64_t> extents) {
  std::string text;
  for (uint64_t extent : extents)
    text += (text.empty() ? "" : "x") + std::to_string(extent);
  return text;
}

static Error checkShape(const Launch &launch, Dispatch &dispatch) {
  const Kernel &kernel = dispatch.kernel;
  if (launch.waveSize && launch.waveSize != kernel.waveSize)
    return invalid("the launch has a wave size of " + Twine(launch.waveSize) +
                   ", but the kernel was built for " + Twine(kernel.waveSize));

  uint64_t workItems = 1, workgroups = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    uint64_t extent = uint64_t(launch.grid[axis]) * launch.block[axis];
    if (!extent || !isUInt<32>(extent))
      return invalid("grid times block is " + Twine(extent) + " along " +
                     Twine("xyz"[axis]) + "; it must be from 1 to 4294967295");
    workItems = SaturatingMultiply<uint64_t>(workItems, launch.block[axis]);
    workgroups = SaturatingMultiply<uint64_t>(workgroups, launch.grid[axis]);
  }
  if (dispatch.chip->isGfx12() &&
      !isUInt<16>((launch.grid[1] - 1) | (launch.grid[2] - 1)))
    return invalid(dispatch.chip->name + " takes at most 65536 workgroups "
                                         "along y and along z");
  // Beyond this the counters could overflow.
  if (!isUInt<32>(workgroups))
    return unsupported("the grid has over 4294967295 workgroups, which is the "
                       "most that is simulated; split the launch");
  uint64_t most = std::min<uint64_t>(kernel.maxWorkgroupSize, 1024);
  if (workItems > most)
    return invalid("the block has " + Twine(workItems) +
                   " work-items, but the kernel takes at most " + Twine(most));
  std::vector<uint64_t> block(launch.block.begin(), launch.block.end());
  if (!kernel.requiredWorkgroupSize.empty() &&
      kernel.requiredWorkgroupSize != block)
    return invalid("the block is " + formatExtents(block) +
                   ", but the kernel was built for " +
                   formatExtents(kernel.requiredWorkgroupSize));

  const auto &descriptor = kernel.descriptor;
  uint64_t lds =
      uint64_t(descriptor.group_segment_fixed_size) + launch.dynamicLdsBytes;
  if (lds > dispatch.chip->getLdsBytes())
    return unsupported("the launch needs " + Twine(lds) +
                       " bytes of LDS, but " + dispatch.chip->name + " has " +
                       Twine(dispatch.chip->getLdsBytes()));
  if (descriptor.private_segment_fixed_size > kMaxScratchBytes ||
      kernel.kernargBytes > kMaxKernargBytes)
    return invalid("the kernel descriptor asks for impossibly much scratch or "
                   "argument memory; the code object is damaged");

  dispatch.grid = launch.grid;
  dispatch.block = launch.block;
  dispatch.workgroups = workgroups;
  dispatch.workItems = workItems;
  dispatch.waves = divideCeil(workItems, kernel.waveSize);
  dispatch.ldsBytes = lds;
  dispatch.scratchBytes =
      descriptor.private_segment_fixed_size +
      (descriptor.kernel_code_properties >> 11 & 1) * kDynamicStackBytes;
  return Error::success();
}

/// The value of an argument that the runtime supplies, such as the grid's size.
static std::optional<uint32_t> getHiddenValue(StringRef kind,
                                              const Launch &launch) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (kind == std::string("hidden_block_count_") + "xyz"[axis])
      return launch.grid[axis];
    if (kind == std::string("hidden_group_size_") + "xyz"[axis])
      return launch.block[axis];
  }
  if (kind == "hidden_grid_dims")
    return 3;
  if (kind == "hidden_dynamic_lds_size")
    return launch.dynamicLdsBytes;
  return std::nullopt;
}

static Error checkBuffer(const Buffer &buffer, const Kernel &kernel) {
  uint64_t size = buffer.syntheticSize.value_or(buffer.bytes.size());
  if (size > GlobalMemory::kMaxBufferBytes)
    return unsupported("it has " + Twine(size) + " bytes, and the most is " +
                       Twine(GlobalMemory::kMaxBufferBytes));
  if (buffer.syntheticSize && buffer.bytes.empty())
    return invalid("a synthetic buffer needs some bytes to repeat");
  if (!buffer.kernargOffset)
    return Error::success();
  uint32_t offset = *buffer.kernargOffset;
  if (offset + 8ull > kernel.kernargBytes)
    return invalid("its pointer is at offset " + Twine(offset) +
                   ", but the kernel takes only " + Twine(kernel.kernargBytes) +
                   " bytes of arguments");
  if (!kernel.arguments.empty() &&
      none_of(kernel.arguments, [&](const KernelArgument &argument) {
        return offset >= argument.offset &&
               offset + 8 <= argument.offset + argument.size;
      }))
    return invalid("the kernel has no pointer at offset " + Twine(offset));
  return Error::success();
}

static Error layOutArguments(const Launch &launch, Dispatch &dispatch) {
  const Kernel &kernel = dispatch.kernel;
  if (launch.buffers.size() > GlobalMemory::kMaxBuffers)
    return unsupported("the simulator takes at most " +
                       Twine(GlobalMemory::kMaxBuffers) + " buffers");
  // Scalar loads are widened, and may read past the last argument.
  std::vector<uint8_t> &kernarg = dispatch.kernarg;
  kernarg = launch.kernarg;
  kernarg.resize(alignTo(kernel.kernargBytes, 64) + 64);
  for (const KernelArgument &argument : kernel.arguments)
    if (std::optional<uint32_t> value = getHiddenValue(argument.kind, launch))
      if (argument.size <= 4 && argument.offset < kernarg.size() - 4)
        std::memcpy(&kernarg[argument.offset], &*value, argument.size);
  for (const Buffer &buffer : launch.buffers) {
    if (Error error = checkBuffer(buffer, kernel))
      return withPlace("argument '" + buffer.name + "'", std::move(error));
    uint64_t address = dispatch.memory.mapBuffer(buffer);
    if (buffer.kernargOffset)
      write64le(&kernarg[*buffer.kernargOffset], address);
  }
  return Error::success();
}

static Error loadWorkspace(Workspace &workspace, Dispatch &dispatch) {
  const Kernel &kernel = dispatch.kernel;
  uint64_t size = kernel.getWorkspaceBytes();
  if (!workspace) {
    Expected<LazyMemory> memory = LazyMemory::allocate(size);
    if (!memory)
      return memory.takeError();
    copy(kernel.getWorkspaceData(), memory->getBytes().begin());
    workspace = std::move(*memory);
  }
  MutableArrayRef<uint8_t> bytes = workspace->getBytes();
  if (bytes.size() != size)
    return invalid("the launch's workspace has " + Twine(bytes.size()) +
                   " bytes, but the code object's has " + Twine(size) +
                   "; keep one for each code object");
  if (size)
    dispatch.memory.mapWorkspace(
        GlobalMemory::kImageBase + kernel.workspaceBegin, bytes);
  return Error::success();
}

/// The HSA dispatch packet, from which some kernels read the launch's shape.
static void fillPacket(Dispatch &dispatch) {
  dispatch.packet.resize(64);
  uint8_t *packet = dispatch.packet.data();
  write16le(packet + 2, 3);
  for (size_t axis = 0; axis < 3; ++axis) {
    write16le(packet + 4 + 2 * axis, dispatch.block[axis]);
    write32le(packet + 12 + 4 * axis,
              dispatch.block[axis] * dispatch.grid[axis]);
  }
  write32le(packet + 24, dispatch.scratchBytes);
  write32le(packet + 28, dispatch.ldsBytes);
  write64le(packet + 40, GlobalMemory::kKernargBase);
}

static void fillUserSgprs(Dispatch &dispatch) {
  const auto &descriptor = dispatch.kernel.descriptor;
  std::vector<uint32_t> &sgprs = dispatch.userSgprs;
  auto addPair = [&](unsigned bit, uint64_t value) {
    if (descriptor.kernel_code_properties >> bit & 1)
      sgprs.insert(sgprs.end(), {Lo_32(value), Hi_32(value)});
  };
  addPair(0, GlobalMemory::kScratchBase);
  addPair(0, UINT32_MAX);
  addPair(1, GlobalMemory::kPacketBase);
  addPair(2, 0); // The queue.
  addPair(3, GlobalMemory::kKernargBase);
  addPair(4, 0); // The dispatch's number.
  addPair(5, 0); // The base of flat scratch.
  if (descriptor.kernel_code_properties >> 6 & 1)
    sgprs.push_back(dispatch.scratchBytes);
  for (size_t i = 0; i < (descriptor.kernarg_preload & 0x7f); ++i) {
    size_t offset = 4 * ((descriptor.kernarg_preload >> 7) + i);
    sgprs.push_back(offset < dispatch.kernarg.size()
                        ? read32le(&dispatch.kernarg[offset])
                        : kPoison);
  }
  unsigned countMask = dispatch.chip->is(Family::Gfx1250) ? 63 : 31;
  sgprs.resize(descriptor.compute_pgm_rsrc2 >> 1 & countMask, kPoison);
}

std::string Dispatch::describeWorkgroup(uint64_t workgroup) const {
  auto [x, y, z] = getCoordinates(workgroup);
  return ("workgroup (" + Twine(x) + ", " + Twine(y) + ", " + Twine(z) + ")")
      .str();
}

std::string Dispatch::describeWave(uint64_t workgroup, unsigned wave) const {
  return "wave " + std::to_string(wave) + " of " + describeWorkgroup(workgroup);
}

Expected<std::unique_ptr<Dispatch>> Dispatch::create(const Launch &launch) {
  const Chip *chip = findChip(launch.arch);
  if (!launch.arch.empty() && !chip)
    return refuseArch(launch.arch);
  Expected<Kernel> kernel = loadKernel(launch.codeObject, launch.symbol);
  if (!kernel)
    return kernel.takeError();
  if (chip && !runsOn(*kernel->chip, *chip))
    return invalid("the launch is for " + chip->name +
                   ", but the code object was built for " + kernel->chip->name);

  auto dispatch = std::make_unique<Dispatch>();
  dispatch->chip = chip ? chip : kernel->chip;
  dispatch->kernel = std::move(*kernel);
  if (Error error = checkShape(launch, *dispatch))
    return error;
  if (Error error = layOutArguments(launch, *dispatch))
    return error;
  if (Error error = loadWorkspace(launch.workspace ? *launch.workspace
                                                   : dispatch->ownWorkspace,
                                  *dispatch))
    return error;
  fillPacket(*dispatch);
  fillUserSgprs(*dispatch);
  GlobalMemory &memory = dispatch->memory;
  memory.mapConstant(GlobalMemory::kImageBase, "the code object",
                     dispatch->kernel.image);
  memory.mapConstant(GlobalMemory::kKernargBase, "the kernel arguments",
                     dispatch->kernarg);
  memory.mapConstant(GlobalMemory::kPacketBase, "the dispatch packet",
                     dispatch->packet);

  Expected<Program> program = Program::decode(dispatch->kernel);
  if (!program)
    return program.takeError();
  dispatch->program = std::move(*program);
  return dispatch;
}
