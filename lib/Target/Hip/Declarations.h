// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a HIP file must declare before its kernel, gathered as the kernel is
// printed, so that the file holds nothing that it does not use.

#ifndef PUMICE_LIB_TARGET_HIP_DECLARATIONS_H
#define PUMICE_LIB_TARGET_HIP_DECLARATIONS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pumice/Support/MLIR.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/LLVMContext.h"

namespace pumice::hip {

/// Each `get` returns a C++ name, and declares it if that has not been done.
/// What cannot be declared is reported once, and makes `hasFailed` true.
class Declarations {
public:
  explicit Declarations(Location loc) : loc(loc) {}

  /// Integers are unsigned, since they must wrap, unless `isSigned`.
  std::string getType(Type type, bool isSigned = false);
  /// The type of an access to memory, which may alias any other.
  std::string getAccessType(Type type, unsigned alignment,
                            unsigned addressSpace);
  std::string getGlobal(LLVM::GlobalOp global);
  std::string getIntrinsic(LLVM::CallIntrinsicOp call);
  std::string getLibraryFunction(LLVM::CallOp call);
  /// A function of two floats that the compiler may fuse with another such.
  std::string getContractible(StringRef name, StringRef symbol);
  std::string getBitcast();
  std::string getOffset();

  /// Reports that `what` cannot be printed, and returns a stand-in for it.
  std::string refuse(const Twine &what);
  bool hasFailed() const { return failed; }

  bool usesDeviceLibrary() const { return !library.empty(); }
  void print(raw_ostream &os) const;

  /// Where a refusal is reported.
  Location loc;

private:
  /// Adds `text` to `section`, unless `name` has been declared.
  std::string declare(std::string &section, const Twine &name,
                      const Twine &text);
  std::string getSignature(StringRef name, Operation *call);

  std::string types, helpers, intrinsics, library, globals;
  llvm::StringMap<bool> declared;
  /// The C++ name of each intrinsic, by its name and type in MLIR.
  DenseMap<std::pair<Attribute, Type>, std::string> intrinsicNames;
  llvm::LLVMContext context;
  bool failed = false;
};

} // namespace pumice::hip

#endif // PUMICE_LIB_TARGET_HIP_DECLARATIONS_H
