// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_TOOLS_PUMICE_DEVICEFLAG_H
#define PUMICE_TOOLS_PUMICE_DEVICEFLAG_H

#include "Commands.h"

#include "pumice/Runtime/Device/Device.h"

namespace pumice {

struct Gpu {
  std::unique_ptr<Device> device;
  DeviceInfo info;
};

/// `--device`, as an option of one command.
class DeviceFlag {
public:
  explicit DeviceFlag(Command &command);

  /// None for the simulator, whose chip follows from the kernel.
  llvm::Expected<std::optional<Gpu>> open() const;
  llvm::StringRef getName() const {
    return kind == Kind::Hip ? "hip" : kind == Kind::Cuda ? "cuda" : "sim";
  }

private:
  enum class Kind : uint8_t { Simulator, Hip, Cuda };

  llvm::cl::opt<Kind> kind;
};

} // namespace pumice

#endif // PUMICE_TOOLS_PUMICE_DEVICEFLAG_H
