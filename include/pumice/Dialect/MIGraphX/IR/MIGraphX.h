// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The input dialect, exactly as MIGraphX builds and prints it. Once a module
// verifies, its lengths, element types and attributes agree with each other.
// Lengths that are `?` go unchecked until Analysis/Sizes.h infers them.
// Unregistered `migraphx.*` ops are valid, and remain for a consumer to refuse.

#ifndef PUMICE_DIALECT_MIGRAPHX_IR_MIGRAPHX_H
#define PUMICE_DIALECT_MIGRAPHX_IR_MIGRAPHX_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "pumice/Dialect/MIGraphX/IR/MIGraphXDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "pumice/Dialect/MIGraphX/IR/MIGraphXTypes.h.inc"

namespace pumice::migraphx {

/// The type of a value that is known to be a strided tensor.
inline MIXRShapedType getShapedType(mlir::Value value) {
  return llvm::cast<MIXRShapedType>(value.getType());
}

/// The type that holds the same values: a signless integer becomes signed.
mlir::Type getSignedType(mlir::Type element);

/// A convolution's attributes, with one entry for each spatial axis.
struct ConvGeometry {
  llvm::SmallVector<int64_t, 3> strides, dilations, padLow, padHigh;
  int64_t groups = 1;

  static ConvGeometry get(mlir::ArrayAttr stride, mlir::ArrayAttr dilation,
                          mlir::ArrayAttr padding, int64_t groups);
};

namespace detail {
llvm::SmallVector<int64_t> getSortedAxes(mlir::ArrayAttr axes, int64_t rank);
llvm::LogicalResult verifyTypes(mlir::Operation *op);
llvm::LogicalResult verifyElementwise(mlir::Operation *op);
} // namespace detail

template <typename Op>
struct ValidTypes : mlir::OpTrait::TraitBase<Op, ValidTypes> {
  static llvm::LogicalResult verifyTrait(mlir::Operation *op) {
    return detail::verifyTypes(op);
  }
};

/// Each result element depends only on the operands' elements at its index,
/// once they are broadcast to the result's lengths.
template <typename Op>
struct Elementwise : mlir::OpTrait::TraitBase<Op, Elementwise> {
  static llvm::LogicalResult verifyTrait(mlir::Operation *op) {
    return detail::verifyElementwise(op);
  }
};

/// Each result element is an element of the one operand.
template <typename Op>
struct View : mlir::OpTrait::TraitBase<Op, View> {};

/// A dot or a convolution, of operands 0 and 1.
template <typename Op>
struct Contraction : mlir::OpTrait::TraitBase<Op, Contraction> {};

/// One of the `reduce_*` ops.
template <typename Op>
struct Reduction : mlir::OpTrait::TraitBase<Op, Reduction> {};

} // namespace pumice::migraphx

#define GET_OP_CLASSES
#include "pumice/Dialect/MIGraphX/IR/MIGraphXOps.h.inc"

#endif // PUMICE_DIALECT_MIGRAPHX_IR_MIGRAPHX_H
