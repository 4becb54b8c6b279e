// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the commands that take a module share: their flags, and the parsed
// module with its context.

#ifndef PUMICE_TOOLS_PUMICE_MODULEINPUT_H
#define PUMICE_TOOLS_PUMICE_MODULEINPUT_H

#include "Commands.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "pumice/Driver/Compile.h"
#include "llvm/Support/SourceMgr.h"

namespace pumice {

/// A module, and the options to compile it with. While it lives, diagnostics
/// about it go to standard error.
class ModuleInput {
public:
  /// `kernel`, unless empty, names the function to keep.
  static llvm::Expected<std::unique_ptr<ModuleInput>>
  open(llvm::StringRef path, llvm::StringRef kernel, CompileOptions options);

  mlir::ModuleOp getModule() const { return *module; }
  const CompileOptions &getOptions() const { return options; }

private:
  ModuleInput();

  llvm::Error parse();

  llvm::SourceMgr sources;
  mlir::MLIRContext context;
  mlir::SourceMgrDiagnosticHandler handler;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  CompileOptions options;
};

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

#endif // PUMICE_TOOLS_PUMICE_MODULEINPUT_H
