// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The flags of the commands that take a module.

#ifndef PUMICE_TOOLS_PUMICE_MODULEFLAGS_H
#define PUMICE_TOOLS_PUMICE_MODULEFLAGS_H

#include "Commands.h"

#include "pumice/Driver/ModuleInput.h"

namespace pumice {

/// The module's path and the compiler's flags, as options of one command.
class ModuleFlags {
public:
  explicit ModuleFlags(Command &command);

  /// `defaultArch`, unless empty, stands in for a missing `--arch`.
  llvm::Expected<std::unique_ptr<ModuleInput>>
  open(llvm::StringRef defaultArch = "") const;

  const std::string &getPath() const { return path; }

private:
  llvm::cl::opt<std::string> path, kernel, arch, perfConfig;
  llvm::cl::opt<tile::LayoutPolicy> layoutPolicy;
  llvm::cl::opt<bool> noNarrowLoads, noWorkspace;
};

/// `--route`, as an option of one command.
class RouteFlag {
public:
  explicit RouteFlag(Command &command);

  operator Route() const { return route; }

private:
  llvm::cl::opt<Route> route;
};

} // namespace pumice

#endif // PUMICE_TOOLS_PUMICE_MODULEFLAGS_H
