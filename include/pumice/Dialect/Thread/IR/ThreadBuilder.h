// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds one thread's code, already clean: each pure op is made once, and
// outside every loop that it does not depend on. LLVM then has next to nothing
// to optimise, which is most of why compiling is quick.

#ifndef PUMICE_DIALECT_THREAD_IR_THREADBUILDER_H
#define PUMICE_DIALECT_THREAD_IR_THREADBUILDER_H

#include "mlir/IR/Builders.h"
#include "pumice/Dialect/Thread/IR/Thread.h"

namespace pumice::thread {

class ThreadBuilder : public OpBuilder {
public:
  ThreadBuilder(Block *entry, Location loc);

  /// Continues at the end of a block of `parent`, a loop or a branch.
  void enter(Block *block);
  void leave();

  /// How many loops and branches are around the definition of `value`.
  unsigned getDepth(Value value) const;

  Value constant(TypedAttr value);
  Value integer(int64_t value, Type type);
  Value i32(int64_t value) { return integer(value, getI32Type()); }
  Value f32(double value) {
    return constant(getF32FloatAttr(static_cast<float>(value)));
  }
  Value zero(Type type);
  Value poison(Type type);

  /// An op with no effects, shared and hoisted. `args` are its operands and
  /// attributes as Op::create takes them, after the result type.
  template <typename Op, typename... Args>
  Value pure(Type type, Args... args) {
    Key key{TypeID::get<Op>().getAsOpaquePointer(), type.getAsOpaquePointer()};
    unsigned depth = 0;
    (describe(key, depth, args), ...);
    return findOrCreate(key, depth,
                        [&] { return Op::create(*this, loc, type, args...); });
  }

  /// As `pure`, for a binary op on one type.
  template <typename Op>
  Value binary(Value a, Value b) {
    return pure<Op>(a.getType(), a, b);
  }

  /// A pure intrinsic. Like `call`, it takes the name after "llvm.".
  Value intrinsic(StringRef name, Type type, ArrayRef<Value> args);

  /// An intrinsic that stays where it is made. `type` may be null.
  Operation *call(const Twine &name, Type type, ArrayRef<Value> args);

  // These fold constants and identities.
  Value add(Value a, Value b);
  Value add(Value a, int64_t b) { return add(a, integer(b, a.getType())); }
  Value multiply(Value a, int64_t factor);
  /// Left if `amount` is positive, else right and unsigned.
  Value shift(Value a, int amount);
  Value mask(Value a, uint64_t bits);
  Value compare(LLVM::ICmpPredicate predicate, Value a, int64_t b);
  Value select(Value condition, Value a, Value b);
  Value bitcast(Value value, Type type);
  /// Truncates, or extends with zeros.
  Value resize(Value value, unsigned bits);
  Value offsetPointer(Value pointer, Value bytes);
  Value extract(Value vector, unsigned index);
  Value join(ArrayRef<Value> elements);

  WorkAttr getWork(Unit unit, unsigned cycles = 0, bool isUnordered = false) {
    return getAttr<WorkAttr>(unit, cycles, isUnordered, false);
  }
  WorkAttr getAsyncMatrixWork(unsigned cycles) {
    return getAttr<WorkAttr>(Unit::Matrix, cycles, false, true);
  }
  /// Gives `op` its `thread.work`, and returns it.
  Operation *record(Operation *op, WorkAttr work) {
    op->setDiscardableAttr(workName, work);
    return op;
  }
  Operation *record(Operation *op, Unit unit, unsigned cycles = 0) {
    return record(op, getWork(unit, cycles));
  }

  /// Makes the access that `body` returns in the threads where `condition`,
  /// which may be null, holds, and records it. If it has a result of `type`,
  /// the others get zeros.
  Operation *guard(Value condition, WorkAttr work, Type type,
                   function_ref<Operation *()> body);

  /// While set, pure ops stay in the current block.
  bool isPinned = false;
  Location loc;

private:
  using Key = SmallVector<const void *, 6>;
  struct KeyInfo {
    static Key getEmptyKey() { return {}; }
    static Key getTombstoneKey() { return {nullptr}; }
    static unsigned getHashValue(const Key &key) {
      return llvm::hash_combine_range(key);
    }
    static bool isEqual(const Key &a, const Key &b) { return a == b; }
  };

  struct Level {
    Block *block;
    /// Nothing is hoisted out of a branch.
    unsigned floor;
    DenseMap<Key, Value, KeyInfo> values;
  };

  template <typename T>
  void describe(Key &key, unsigned &depth, T arg) {
    if constexpr (std::is_enum_v<T>)
      describe(key, depth, getI64IntegerAttr(static_cast<int64_t>(arg)));
    else
      key.push_back(arg.getAsOpaquePointer());
    if constexpr (std::is_same_v<T, Value>)
      depth = std::max(depth, getDepth(arg));
  }

  Value findOrCreate(const Key &key, unsigned depth,
                     function_ref<Operation *()> create);

  SmallVector<Level, 4> levels;
  StringAttr workName;
};

std::optional<int64_t> getConstant(Value value);

/// The width of a scalar, a vector or a struct.
unsigned getBitWidth(Type type);

} // namespace pumice::thread

#endif // PUMICE_DIALECT_THREAD_IR_THREADBUILDER_H
