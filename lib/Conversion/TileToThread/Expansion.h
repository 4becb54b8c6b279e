// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Expands the ops of a tiled kernel into the code of one thread. Each family of
// ops has a file of its own.

#ifndef PUMICE_LIB_CONVERSION_TILETOTHREAD_EXPANSION_H
#define PUMICE_LIB_CONVERSION_TILETOTHREAD_EXPANSION_H

#include "Registers.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Algebra/LdsMap.h"

namespace pumice {
class LdsOperand;
} // namespace pumice

namespace pumice::thread {

inline constexpr unsigned kGlobalAddressSpace = 1, kLdsAddressSpace = 3;

/// Registers that travel together in one value.
using RegisterGroups = SmallVector<SmallVector<unsigned, 8>>;

/// One stage of a buffer in LDS. It begins at byte `start + offset`.
struct LdsStage {
  tile::LdsType type;
  int64_t start;
  Value offset;
};

class Indexer;
struct DotSpace;
struct Fragments;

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
  LogicalResult expandSkippableProduct(Operation *op);
  void expandBarrierOfHalf(bool isUpper);
  RegisterGroups getCarriedGroups(Value yielded);
  SmallVector<Value> packCarried(ValueRange tiles,
                                 ArrayRef<RegisterGroups> groups);
  void unpackCarried(ValueRange tiles, ArrayRef<RegisterGroups> groups,
                     ValueRange packed);
  /// The registers that each access of a load fills, if none is filled twice.
  std::optional<RegisterGroups> getLoadGroups(Operation *op);

  // GlobalMemory.cpp
  /// In LDS if it has no `contents`, and constant if they are a string.
  Value createGlobal(const Twine &suffix, int64_t bytes, Attribute contents,
                     unsigned alignment = 16);
  void expandLiteral(rock::LiteralOp op);
  void expandMisalignment(tile::MisalignmentOp op);
  LogicalResult expandResource(tile::BufferRsrcOp op);
  void expandIndex(tile::MappedOpInterface op);
  std::vector<ThreadMap::Vector> getGlobalVectors(const ThreadMap &map,
                                                  unsigned bits) const;
  Value getPointer(Indexer &indexer, Value buffer, const IndexExpr &offset);
  /// Masks the access where it is invalid, or `also`, unless null, is false.
  GlobalAddress getAddress(Indexer &indexer, Value buffer,
                           const ThreadMap::Vector &vector, unsigned bits,
                           Value also = {}, bool takesImmediate = true);
  unsigned getAlignment(const ThreadMap::Vector &vector, unsigned bits) const;
  /// True in one of each set of threads that hold copies; null if none do.
  Value isFirstCopy(Bits copies);
  Value packVector(Value tile, const ThreadMap::Vector &vector);
  void expandLoad(tile::LoadOp op);
  void expandStore(tile::StoreOp op);

  // Gather.cpp
  std::vector<ThreadMap::Vector> getGatherVectors(tile::GatherOp op) const;
  /// Where `bytes + offset` leads from `buffer`, or from 0 if that is null.
  GlobalAddress getGatherAddress(Indexer &indexer, Value buffer,
                                 const IndexExpr &bytes, Value offset,
                                 Value condition);
  void expandGather(tile::GatherOp op);

  // Lds.cpp
  FailureOr<LdsStage> getStage(Operation *op, Value buffer, Value trip,
                               uint64_t stage);
  Value getLdsPointer(const LdsStage &stage, Indexer &indexer,
                      const LdsMap &map, const ThreadMap::Vector &vector);
  /// As an i32, for a byte that a stage has given.
  Value getLdsAddress(int64_t byte);
  unsigned getLdsCycles(unsigned bytes) const;
  std::vector<ThreadMap::Vector> getLdsVectors(tile::LdsLoadOp op) const;
  LogicalResult expandLdsLoad(tile::LdsLoadOp op);
  LogicalResult expandLdsStore(tile::LdsStoreOp op);

  // Copies.cpp
  LogicalResult copyBlocks(tile::CopyOp op, const LdsStage &stage);
  LogicalResult expandCopy(tile::CopyOp op);
  void expandAwait(tile::AwaitCopiesOp op);

  // Workspace.cpp
  LogicalResult expandWorkspace(tile::WorkspaceOp op);
  static bool isWorkspace(Value buffer);
  bool writesThrough() const;
  LogicalResult expandArrival(tile::ArriveOp op);

  // Dots.cpp
  bool multipliesPairs(tile::DotOp op) const;
  LogicalResult expandDot(tile::DotOp op);
  std::optional<RegisterGroups> getAccumulatorGroups(tile::DotOp op);

  // AsyncDots.cpp
  FailureOr<Value> getViewBase(tile::LdsViewOp view, const LdsOperand &operand,
                               const MatrixInstruction &instruction);
  LogicalResult expandAsyncDot(tile::DotOp op, const DotSpace &space,
                               const Fragments &fragments);
  void expandDotAwait(tile::AwaitDotsOp op);

  // Roles.cpp
  Target::RegisterShares shareRegisters(tile::RolesOp op) const;
  LogicalResult expandRoles(tile::RolesOp op);
  FailureOr<Value> getStageAddress(Operation *op, Value buffer, Value position,
                                   int64_t offset);
  LogicalResult expandChannelOp(Operation *op);
  LogicalResult expandBulkCopy(tile::BulkCopyOp op);

  // Lanes.cpp
  void expandBroadcast(tile::BroadcastOp op);
  LogicalResult expandConversion(tile::ConvertLayoutOp op);
  void expandExceeds(tile::ExceedsOp op);
  void expandReduction(tile::PartialReduceOp op);
  std::pair<Value, Value> transpose(Value x, Value y, unsigned bit);
  Value isThreadBitSet(unsigned bit);

  // Elementwise.cpp
  LogicalResult expandElementwise(Operation *op);
  /// Whether to work on two f32 at a time.
  bool packsF32() const;
  Value combine(rock::Combiner combiner, Value x, Value y);
  Value toF32(Slot slot, Type element);
  Value toHalves(ArrayRef<Slot> pair, unsigned bits, bool isSigned);

  /// A scalar counts as a tile of one element that every thread holds.
  const LinearLayout &getLayoutOf(Value value) const;
  Value getScalar(Value value);
  /// For expressions in the symbols of `op` alone.
  Indexer getUniformIndexer(tile::MappedOpInterface op);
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
  /// In a producer: whether this is the wave that starts bulk copies.
  Value isFirstProducer;
  /// The last view of a buffer that is no channel's.
  tile::LdsViewOp lastView;
  unsigned numLiterals = 0, numWorkspaces = 0;
  int64_t workspaceBytes = 0;
  /// Whether the current op is in a loop that uses the matrix unit.
  bool isBesideMatrixUnit = false;
  /// A buffer has one slot, with its pointer or resource.
  DenseMap<Value, Registers> registers;
  /// The arguments that follow the pointers, by name.
  llvm::StringMap<Value> sizes;
};

/// Evaluates the expressions of one op's map in a thread.
class Indexer {
public:
  Indexer(Expansion &expansion, ThreadMap map, ValueRange symbols);
  Indexer(Expansion &expansion, tile::MappedOpInterface op,
          const LinearLayout &layout)
      : Indexer(expansion, ThreadMap(op.getMapAttr().getValue(), layout),
                op.getSymbols()) {}

  /// From now on, evaluates as the thread with this number would.
  void setThread(Value thread);

  /// Wraps around at `bits`, which is 32 or 64.
  Value emit(const IndexExpr &expr, unsigned bits = 32);

  /// The conditions, those that change least often first.
  SmallVector<Value> emitBounds(const Validity &validity);
  /// Their conjunction with `also`; null if there is none.
  Value emitCondition(const Validity &validity, Value also = {});

  ThreadMap map;

private:
  Value emitSize(const SizeRef &size);
  Value emitLength(const Length &length, unsigned bits);
  Value divideBySizes(const IndexExpr::Atom &atom);
  Value emitAtom(const IndexExpr::Atom &atom);
  Value emitTerm(const IndexExpr::Term &term, unsigned bits);

  Expansion &expansion;
  ThreadBuilder &b;
  unsigned threadBits;
  SmallVector<Value> variables;
  std::map<SizeRef, Value> knownSizes;
};

} // namespace pumice::thread

#endif // PUMICE_LIB_CONVERSION_TILETOTHREAD_EXPANSION_H
