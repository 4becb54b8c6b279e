// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceFlag.h"

using namespace llvm;
using namespace pumice;

DeviceFlag::DeviceFlag(Command &command)
    : kind(
          "device", cl::desc("Where kernels run"),
          cl::values(
              clEnumValN(Kind::Simulator, "sim", "the simulator (the default)"),
              clEnumValN(Kind::Hip, "hip",
                         "the first AMD GPU, which is also the default --arch"),
              clEnumValN(Kind::Cuda, "cuda", "the first NVIDIA GPU, likewise")),
          cl::sub(command), cl::cat(getOptionCategory())) {}

Expected<std::optional<Gpu>> DeviceFlag::open() const {
  if (kind == Kind::Simulator)
    return std::nullopt;
  Gpu gpu;
  if (Error error = (kind == Kind::Hip ? Device::openHip() : Device::openCuda())
                        .moveInto(gpu.device))
    return error;
  if (Error error = gpu.device->query().moveInto(gpu.info))
    return error;
  return std::optional(std::move(gpu));
}
