// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Expands the ops of a tiled kernel into the code of one thread. Each family of
// ops has a file of its own.

#ifndef PUMICE_LIB_CONVERSION_TILETOTHREAD_EXPANSION_H
#define PUMICE_LIB_CONVERSION_TILETOTHREAD_EXPANSION_H

#include "Registers.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Analysis/ThreadMap.h"

namespace pumice::thread {

/// Registers that travel together in one value.
using RegisterGroups = SmallVector<SmallVector<unsigned, 8>>;

class Expansion {
public:
  Expansion(func::FuncOp kernel, LLVM::LLVMFuncOp function,
            const tile::Workgroup &workgroup);

  LogicalResult run();

private:
  friend class Indexer;
  friend class Elementwise;

  // Structure.cpp
  LogicalResult expandBlock(Block &block);
  LogicalResult expand(Operation *op);
  LogicalResult expandLoop(scf::ForOp loop);
  LogicalResult expandBranch(scf::IfOp branch);
  LogicalResult expandRareProduct(Operation *op);
  RegisterGroups getCarriedGroups(Value yielded);
  SmallVector<Value> packCarried(ValueRange tiles,
                                 ArrayRef<RegisterGroups> groups);
  void unpackCarried(ValueRange tiles, ArrayRef<RegisterGroups> groups,
                     ValueRange packed);
  /// Makes the access that `body` returns in the threads where `condition`,
  /// which may be null, holds. If it has a result of `type`, the others get
  /// zeros.
  Value guard(Value condition, Unit unit, Type type,
              function_ref<Operation *()> body);

  // Memory.cpp
  Value getLds();
  void expandLiteral(rock::LiteralOp op);
  void expandResource(tile::BufferRsrcOp op);
  void expandIndex(tile::MappedOpInterface op);
  void expandLoad(tile::LoadOp op);
  void expandStore(tile::StoreOp op);
  template <typename Op>
  LogicalResult expandLdsAccess(Op op, Value tile);
  /// How a load arrives, if each register arrives once.
  std::optional<RegisterGroups> getLoadGroups(Operation *op);

  // Dots.cpp
  LogicalResult expandDot(tile::DotOp op);
  std::optional<RegisterGroups> getAccumulatorGroups(tile::DotOp op);

  // Lanes.cpp
  void expandBroadcast(tile::BroadcastOp op);
  LogicalResult expandConversion(tile::ConvertLayoutOp op);
  void expandReduction(tile::PartialReduceOp op);
  std::pair<Value, Value> transpose(Value x, Value y, unsigned bit);
  Value isThreadBitSet(unsigned bit);

  // Elementwise.cpp
  LogicalResult expandElementwise(Operation *op);
  /// Whether `op` should work on two f32 at a time.
  bool packsF32(Operation *op) const;
  Value combine(rock::Combiner combiner, Value x, Value y);
  Value toF32(Slot slot, Type element);

  /// A scalar counts as a tile of one element that every thread holds.
  const LinearLayout &getLayoutOf(Value value) const;
  Value getScalar(Value value);
  /// The XOR of `bases[i]` over the set bits i of `value`.
  Value applyBases(Value value, ArrayRef<Bits> bases);

  func::FuncOp kernel;
  LLVM::LLVMFuncOp function;
  tile::Workgroup workgroup;
  LinearLayout scalarLayout;
  ThreadBuilder b;
  std::unique_ptr<Backend> backend;
  Packer packer;
  Value lds;
  unsigned numLiterals = 0;
  /// A buffer has one slot, with its pointer or resource.
  DenseMap<Value, Registers> registers;
};

/// Evaluates the expressions of one op's map in a thread.
class Indexer {
public:
  Indexer(Expansion &expansion, tile::MappedOpInterface op,
          const LinearLayout &layout);

  /// Wraps around at `bits`, which is 32 or 64.
  Value emit(const IndexExpr &expr, unsigned bits = 32);

  /// The conditions, those that change least often first.
  SmallVector<Value> emitBounds(const Validity &validity);
  /// Their conjunction with `also`; null if there is none.
  Value emitCondition(const Validity &validity, Value also = {});

  ThreadMap map;

private:
  Value emitAtom(const IndexExpr::Atom &atom);

  ThreadBuilder &b;
  SmallVector<Value> variables;
};

/// Orders the ops of `function`, and erases those that are dead.
void schedule(LLVM::LLVMFuncOp function, ThreadBuilder &b, Backend &backend);

} // namespace pumice::thread

#endif // PUMICE_LIB_CONVERSION_TILETOTHREAD_EXPANSION_H
