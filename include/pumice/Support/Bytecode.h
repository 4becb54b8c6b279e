// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Bytecode holds an op's attributes by position, with no names. So an op that
// gains one must be told which bytecode has it, by its dialect's version.

#ifndef PUMICE_SUPPORT_BYTECODE_H
#define PUMICE_SUPPORT_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace pumice {

class VersionedBytecode : public mlir::BytecodeDialectInterface {
public:
  explicit VersionedBytecode(mlir::Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  /// Version 1 wrote no number.
  template <typename Dialect>
  static bool isVersion1(const mlir::DialectBytecodeReader &reader) {
    return mlir::failed(reader.getDialectVersion<Dialect>());
  }

  void writeVersion(mlir::DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(kVersion);
  }

  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const override {
    uint64_t version = 0;
    if (mlir::failed(reader.readVarInt(version)))
      return nullptr;
    if (version == kVersion)
      return std::make_unique<mlir::DialectVersion>();
    reader.emitError() << "this Pumice cannot read version " << version
                       << " of the " << getDialect()->getNamespace()
                       << " dialect's bytecode; store the module as text";
    return nullptr;
  }

private:
  static constexpr uint64_t kVersion = 2;
};

} // namespace pumice

#endif // PUMICE_SUPPORT_BYTECODE_H
