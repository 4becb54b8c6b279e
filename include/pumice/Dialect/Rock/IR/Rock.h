// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `rock` dialect, and the attributes of a kernel function.

#ifndef PUMICE_DIALECT_ROCK_IR_ROCK_H
#define PUMICE_DIALECT_ROCK_IR_ROCK_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "pumice/Algebra/IndexMap.h"
#include "pumice/Algebra/Size.h"
#include "pumice/Dialect/Rock/IR/PerfConfig.h"
#include "pumice/Support/MLIR.h"
#include "pumice/Target/Target.h"

namespace pumice {
llvm::hash_code hash_value(const Arch &arch);
llvm::hash_code hash_value(const PerfConfig &config);
} // namespace pumice

#include "pumice/Dialect/Rock/IR/RockDialect.h.inc"
#include "pumice/Dialect/Rock/IR/RockEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "pumice/Dialect/Rock/IR/RockAttrs.h.inc"
#define GET_OP_CLASSES
#include "pumice/Dialect/Rock/IR/RockOps.h.inc"

namespace pumice::rock {

inline constexpr StringLiteral kKernelAttr = "rock.kernel";
inline constexpr StringLiteral kArchAttr = "rock.arch";
inline constexpr StringLiteral kNumCUsAttr = "rock.num_cu";
inline constexpr StringLiteral kNumChipletsAttr = "rock.num_chiplets";
inline constexpr StringLiteral kSplitKAttr = "rock.enable_splitk_for_tuning";
inline constexpr StringLiteral kPerfConfigAttr = "rock.perf_config";
inline constexpr StringLiteral kConvolutionAttr = "rock.convolution";
inline constexpr StringLiteral kDynamicAttr = "rock.dynamic";
/// Whether the kernel may own memory, given that its launches never overlap.
inline constexpr StringLiteral kAllowWorkspaceAttr = "rock.allow_workspace";
/// The most memory that a kernel owns. Results often come to a power of two,
/// and the rest is for the statistics of their rows and for counters.
inline constexpr int64_t kMaxWorkspaceBytes = 17 << 20;
/// Each buffer in it starts at a multiple of this, so that none share a line.
inline constexpr int64_t kWorkspaceAlignment = 256;
/// On an argument: the buffer must be cleared before each launch.
inline constexpr StringLiteral kZeroPrefillAttr = "rock.zero_prefill";

/// On an `arith.mulf`: its second operand is taken to be a power of two.
inline constexpr StringLiteral kPowerOfTwoAttr = "rock.power_of_two";

/// The most dimensions and symbols of a map. The remaining variables are left
/// for the bits of the thread number.
inline constexpr unsigned kMaxMapVariables = 40;

/// The most dimensions of a fused kernel. Tiling adds a symbol for each at
/// most, and a few more.
inline constexpr unsigned kMaxDims = kMaxMapVariables / 2 - 2;

/// No index or extent may pass this, which keeps index arithmetic far from
/// overflow.
inline constexpr int64_t kMaxIndex = Length::kMax;

/// Looks for `name`, with or without its "rock." prefix, on `op` and on the ops
/// around it.
Attribute getKernelAttr(Operation *op, StringRef name);

/// The arch of the kernel around `op`. Reports one that is missing or unknown.
FailureOr<Arch> getArch(Operation *op);

/// Its config, if it has one. Reports one that is malformed.
FailureOr<std::optional<PerfConfig>> getConfig(Operation *op);

/// Those two as clients write them; empty if there is none.
StringRef getArchName(Operation *op);
std::string getConfigText(Operation *op);

/// Null if the kernel has no convolution.
ConvolutionAttr getConvolution(Operation *op);

/// Null if the kernel takes no sizes.
DynamicAttr getDynamic(Operation *kernel);
/// Reports a size in a map that the kernel does not take.
LogicalResult verifySizes(func::FuncOp kernel);

/// The module's one function. Reports a module with none or several.
FailureOr<func::FuncOp> getOnlyFunction(ModuleOp module);

/// Reports a function that is not a `rock` kernel, fused or not.
LogicalResult verifyKernel(func::FuncOp kernel);
/// Whether it has none of the ops that exist only before fusion.
bool isFused(func::FuncOp kernel);

/// Where a length is dynamic, this is only nominal.
inline ArrayRef<int64_t> getShape(Value value) {
  return cast<ShapedType>(value.getType()).getShape();
}

Lengths getLengths(Value value);
RankedTensorType getTensorType(const Lengths &lengths, Type element);

/// The dimensions of extent above 1.
VariableSet getVaryingDims(ArrayRef<int64_t> shape);
inline VariableSet getVaryingDims(Value value) {
  return getVaryingDims(getShape(value));
}

/// `shape`, with extent 1 outside `dims`.
SmallVector<int64_t> keepDims(ArrayRef<int64_t> shape, VariableSet dims);
Lengths keepLengths(Lengths lengths, VariableSet dims);

/// Null if no matrix instruction takes `type`.
std::optional<OperandType> getOperandType(Type type);

/// A constant of a scalar or tensor type.
Value createConstant(OpBuilder &builder, Location loc, Type type, double value);

/// A tensor of i64 that is `value`, an expression in sizes, throughout.
Value createSize(OpBuilder &builder, Location loc, const Lengths &lengths,
                 const IndexExpr &value);
/// The value of a float constant, a splat or not.
std::optional<double> getConstantFloat(Value value);

/// The value that `combiner` ignores, as a constant of `type`.
Value createIdentity(OpBuilder &builder, Location loc, Combiner combiner,
                     Type type);
Value createCombination(OpBuilder &builder, Location loc, Combiner combiner,
                        Value a, Value b);

/// Clamps the finite values of an f32 tensor to the range of `type`.
Value createSaturation(OpBuilder &builder, Location loc, Value value,
                       FloatType type);
/// The operand of createSaturation, if that made `value`; else null.
Value matchSaturation(Value value);

/// `value` in `shape`, which is its own but for extents of 1.
Value createBroadcast(OpBuilder &builder, Location loc, Value value,
                      const Lengths &shape);

inline bool isContraction(Operation *op) {
  return isa<ContractOp, AttentionOp>(op);
}
/// Whether `op` is a contraction or a `rock.reduce`.
inline bool isReduction(Operation *op) {
  return isContraction(op) || isa<ReduceOp>(op);
}

/// The dimensions that such an op combines elements along.
inline VariableSet getReducedDims(Operation *op) {
  return getVaryingDims(op->getOperand(0)) & ~getVaryingDims(op->getResult(0));
}

/// The ops that `value` depends on, in order, short of those whose results
/// `isKnown` accepts. The search does not go on past a reduction.
SmallVector<Operation *> getSlice(Value value,
                                  function_ref<bool(Value)> isKnown = {});

/// Whether `matches` accepts an op that `value` depends on, however far back.
bool dependsOn(Value value, function_ref<bool(Operation *)> matches);

/// Erases the ops under `root` whose results nothing needs.
void eraseDeadOps(Operation *root);

// Checks that the `tile` dialect shares.
LogicalResult verifyMap(Operation *op, const IndexMap &map, Type type,
                        unsigned numSymbols);
LogicalResult verifyBufferElement(Operation *op, Type buffer, Type element);
LogicalResult verifyRepeats(Operation *op, Value narrow, Value wide);
LogicalResult verifyContraction(Operation *op, Value lhs, Value rhs,
                                Value result);
LogicalResult verifyReduction(Operation *op, Value source, Value result);

} // namespace pumice::rock

#endif // PUMICE_DIALECT_ROCK_IR_ROCK_H
