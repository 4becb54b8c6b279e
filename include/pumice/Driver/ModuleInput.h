// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A user's module, parsed in a context of its own.

#ifndef PUMICE_DRIVER_MODULEINPUT_H
#define PUMICE_DRIVER_MODULEINPUT_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "pumice/Driver/Compile.h"
#include "llvm/Support/SourceMgr.h"

namespace pumice {

/// A module, and the options to compile it with.
class ModuleInput {
public:
  static constexpr uint64_t kMaxMiB = 512;

  /// `kernel`, unless empty, names the function to keep. For as long as the
  /// result lives, diagnostics about it go to `log`.
  static llvm::Expected<std::unique_ptr<ModuleInput>>
  open(std::unique_ptr<llvm::MemoryBuffer> file, llvm::StringRef kernel,
       CompileOptions options, llvm::raw_ostream &log);

  mlir::ModuleOp getModule() const { return *module; }
  const CompileOptions &getOptions() const { return options; }
  const llvm::SourceMgr &getSources() const { return sources; }

private:
  explicit ModuleInput(llvm::raw_ostream &log);

  llvm::Error parse();

  llvm::SourceMgr sources;
  mlir::MLIRContext context;
  mlir::SourceMgrDiagnosticHandler handler;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  CompileOptions options;
};

} // namespace pumice

#endif // PUMICE_DRIVER_MODULEINPUT_H
