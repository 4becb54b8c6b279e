// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All that the expansion of tiles needs from a vendor's instruction set.

#ifndef PUMICE_LIB_CONVERSION_TILETOTHREAD_BACKEND_H
#define PUMICE_LIB_CONVERSION_TILETOTHREAD_BACKEND_H

#include "ThreadBuilder.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::thread {

/// A place in a buffer resource, in bytes: one offset for each thread, and one
/// that all share.
struct BufferAddress {
  Value resource, threadOffset, uniformOffset;
};

class Backend {
public:
  virtual ~Backend() = default;

  /// Sets the calling convention and attributes of the kernel.
  virtual void configure(LLVM::LLVMFuncOp kernel) = 0;

  virtual Value getThreadId() = 0;
  virtual Value getWorkgroupId() = 0;
  /// Makes the ops of a barrier, which are scheduled as one.
  virtual void barrier() = 0;
  /// The cycles of multiplication to put between an LDS read and its use.
  virtual int64_t getLdsLead() const = 0;
  /// How many vector instructions can issue while a multiplication of `cycles`
  /// runs.
  virtual int64_t getSlotsBeside(unsigned cycles) const = 0;
  /// Keeps LLVM from moving instructions across this point.
  virtual void pinSchedule() = 0;

  virtual Value makeResource(Value base, Value bytes, uint32_t flags) = 0;
  /// A thread offset that is outside every resource.
  virtual int64_t getMaskedOffset() const = 0;
  /// One more than the greatest constant that an access adds for free.
  virtual int64_t getImmediateLimit() const = 0;
  virtual Operation *load(const BufferAddress &address, Type type) = 0;
  virtual Operation *store(const BufferAddress &address, Value value) = 0;
  virtual Operation *atomicAdd(const BufferAddress &address, Value value) = 0;
  virtual Operation *atomicAdd(Value pointer, Value value) = 0;

  /// Reads 64 bits of LDS, as getLayoutBeforeTransposing describes.
  virtual Operation *readTransposing(Value pointer) = 0;

  // Moves of an i32 between lanes.
  /// Tells the compiler that all lanes hold the same.
  virtual Value makeUniform(Value word) = 0;
  /// Whether the i1 holds in some lane of the wave.
  virtual Value holdsInAnyLane(Value condition) = 0;
  virtual Value readLane(Value word, Value lane) = 0;
  /// Reads from the lane whose number differs in `bit`.
  virtual Value readPartner(Value word, unsigned bit) = 0;
  /// Transposes between two registers and lane bit `bit`: the first result is
  /// `a` where the bit is 0 and the partner's `b` where it is 1. Null if that
  /// has no instruction of its own.
  virtual std::pair<Value, Value> transpose(Value a, Value b, unsigned bit) = 0;

  /// Byte i of the result is byte `bytes[i]` of the eight in `low` and `high`.
  virtual Value permuteBytes(Value low, Value high,
                             std::array<unsigned, 4> bytes) = 0;

  /// `a` and `b` are any types of the right width.
  virtual Operation *multiply(const MatrixInstruction &instruction, Value a,
                              Value b, Value accumulator,
                              ArrayRef<Value> scales) = 0;
  virtual bool hasDotProduct(Type element) const = 0;
  /// Adds the dot product of two words of `element`.
  virtual Value addDotProduct(Type element, Value a, Value b,
                              Value accumulator) = 0;

  // On f32, within about 1 ulp.
  virtual Value exp2(Value x) = 0;
  virtual Value reciprocal(Value x) = 0;
  virtual Value sqrt(Value x) = 0;
  virtual Value rsqrt(Value x) = 0;
  virtual Value clamp(Value x, Value low, Value high) = 0;
  /// The symbol of the f32 function that C calls `name`.
  virtual std::string getLibraryName(StringRef name) const = 0;
  /// Converts a byte of `word` to f32; null if there is no instruction for
  /// that.
  virtual Value widenFloat8(Type type, Value word, unsigned byte) = 0;
};

std::unique_ptr<Backend> createAmdBackend(ThreadBuilder &builder,
                                          const tile::Workgroup &workgroup);

} // namespace pumice::thread

#endif // PUMICE_LIB_CONVERSION_TILETOTHREAD_BACKEND_H
