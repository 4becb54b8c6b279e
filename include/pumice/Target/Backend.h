// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All that the expansion of tiles needs from a vendor's instruction set.

#ifndef PUMICE_TARGET_BACKEND_H
#define PUMICE_TARGET_BACKEND_H

#include "pumice/Algebra/Panels.h"
#include "pumice/Dialect/Thread/IR/ThreadBuilder.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::thread {

/// A place in global memory. Either a descriptor, with a byte offset for each
/// thread and one that all share; or a pointer, for the threads in which
/// `condition`, unless null, holds.
struct GlobalAddress {
  Value base, threadOffset, uniformOffset, condition;
  /// That of a store through a descriptor.
  uint32_t cachePolicy = 0;

  bool hasDescriptor() const { return threadOffset != nullptr; }
};

/// Buffer descriptors, on the targets that have them.
class Descriptors {
public:
  virtual ~Descriptors() = default;

  virtual Value makeDescriptor(Value base, Value bytes, uint32_t flags) = 0;
  /// A thread offset that is outside every descriptor's range.
  virtual int64_t getMaskedOffset() const = 0;
  /// One more than the greatest constant that an access adds for free.
  virtual int64_t getImmediateLimit() const = 0;
};

/// Asynchronous dots, bulk copies and wave roles, on the targets that have
/// them. Addresses in LDS are i32.
class AsyncOps {
public:
  virtual ~AsyncOps() = default;

  /// The number of this wave, in a form that is known to be uniform.
  virtual Value getUniformWaveId() = 0;

  /// One instruction.
  struct Product {
    /// Its sums are so many of the dot's, from `first` on.
    size_t first, count;
    /// Whether it sets them, and does not add to them.
    bool overwrites;
    PanelMatrix a, b;
    /// Its B, if that is in registers.
    Value fragment;
  };
  /// Starts the products of one dot, in order. `bases` are what the starts of
  /// A and B count from. Returns the sums that are on their way.
  virtual SmallVector<Value> startDot(const MatrixInstruction &instruction,
                                      ArrayRef<Product> products,
                                      std::array<Value, 2> bases,
                                      ArrayRef<Value> sums) = 0;
  virtual SmallVector<Value> awaitDots(ArrayRef<Value> sums,
                                       uint64_t leaving) = 0;
  /// Lets later dots read what threads have stored or copied to LDS.
  virtual void fenceForDots() = 0;

  /// A signal is 8 bytes of LDS. It passes a *round* once `arrivals` have come,
  /// and all bytes that they announce.
  struct Signal {
    Value address;
    int64_t arrivals;
  };
  /// Prepares the signals in one thread, and has all waves of both roles meet.
  virtual void openSignals(ArrayRef<Signal> signals) = 0;
  /// In the waves where `condition` holds, or in all without one.
  virtual void awaitSignal(Value signal, Value parityOfRound,
                           Value condition) = 0;
  /// Arrives where `condition` holds.
  virtual void arrive(Value signal, Value condition, int64_t bytes = 0) = 0;
  /// Each lane arrives once its own copies so far have.
  virtual void arriveAfterCopies(Value signal) = 0;
  /// Starts a copy in one lane of the waves where `condition` holds. Its bytes
  /// count for `signal`.
  virtual void copyBox(tile::TensorMapAttr map, ArrayRef<Value> origin,
                       Value destination, Value signal, Value condition) = 0;
  /// Changes the registers of this wave, as do all of its role.
  virtual void setRegisters(int64_t from, int64_t to) = 0;
};

/// Each op that it makes to access memory, synchronise or multiply matrices has
/// a `thread.work`.
class Backend {
public:
  Backend(ThreadBuilder &b, const tile::Workgroup &workgroup)
      : b(b), workgroup(workgroup) {}
  virtual ~Backend() = default;

  static std::unique_ptr<Backend> create(ThreadBuilder &builder,
                                         const tile::Workgroup &workgroup);

  /// What a kernel with a `tile.roles` has besides. `workgroup` then describes
  /// the role that is being expanded.
  struct Roles {
    int64_t launchRegisters;
    bool isInProducer = false;
  };
  std::optional<Roles> roles;
  /// Whether the kernel has asynchronous dots.
  bool dotsReadLds = false;
  virtual AsyncOps *getAsyncOps() { return nullptr; }

  /// Sets the calling convention and attributes of the kernel.
  virtual void configure(LLVM::LLVMFuncOp kernel) = 0;
  virtual void configureLds(LLVM::GlobalOp lds) {}

  virtual Value getThreadId() = 0;
  virtual Value getWaveId() {
    return b.shift(getThreadId(), -static_cast<int>(workgroup.laneBits));
  }
  virtual Value getWorkgroupId() = 0;
  /// Whether waves may meet at different barriers in the code from here on.
  bool wavesLag = false;
  /// Makes the ops of a barrier, which are scheduled as one.
  virtual void barrier() = 0;
  /// Marks the start of a phase in which the wave multiplies, or does not.
  /// Where it can, the one that multiplies issues first.
  virtual void beginPhase(bool multiplies);
  /// A barrier that also orders global accesses, within the workgroup.
  virtual void globalBarrier() = 0;
  /// Releases or acquires global memory, among all workgroups.
  virtual void deviceFence(LLVM::AtomicOrdering ordering);

  virtual Descriptors *getDescriptors() { return nullptr; }
  /// A masked thread gets zeros. `isUnordered` is as in WorkAttr.
  virtual Value load(const GlobalAddress &address, Type type,
                     unsigned alignment, bool isUnordered);
  virtual void store(const GlobalAddress &address, Value value,
                     unsigned alignment);
  virtual void atomicAdd(const GlobalAddress &address, Value value);
  /// LLVM's name for the scope of all workgroups.
  virtual StringRef getDeviceScope() const = 0;

  /// One more than the greatest constant that an LDS access adds for free.
  virtual int64_t getLdsImmediateLimit() const = 0;
  /// Gives a value as wide as `type`. `read` is null for a plain read.
  virtual Value readLds(Value pointer, Type type, const WaveRead *read,
                        unsigned cycles) = 0;

  /// Starts to copy 16 bytes a lane, or zeros where the source is masked. The
  /// lanes fill consecutive bytes from `pointer + offset` on.
  virtual void copyToLds(const GlobalAddress &source, Value pointer,
                         int64_t offset) = 0;
  /// Follows the last vector of each `tile.copy`.
  virtual void endCopy() {}
  /// Waits for all but the latest `copies`, which have `vectors` in all.
  virtual void awaitCopies(uint64_t copies, uint64_t vectors) = 0;

  // Moves of an i32 between lanes.
  /// Tells the compiler that all lanes hold the same.
  virtual Value makeUniform(Value word) = 0;
  /// Whether the i1 holds in some lane of the wave.
  virtual Value holdsInAnyLane(Value condition) = 0;
  virtual Value readLane(Value word, Value lane) = 0;
  /// Reads from the lane whose number differs in `bit`.
  virtual Value readPartner(Value word, unsigned bit) = 0;
  /// Transposes between two registers and lane bit `bit`: the first result is
  /// `x` where the bit is 0 and the partner's `y` where it is 1. Null if that
  /// has no instruction of its own.
  virtual std::pair<Value, Value> transpose(Value x, Value y, unsigned bit) {
    return {};
  }

  /// Byte i of the result is byte `bytes[i]` of the eight in `low` and `high`.
  virtual Value permuteBytes(Value low, Value high,
                             std::array<unsigned, 4> bytes) = 0;

  /// One byte of an i32.
  struct Scale {
    Value word;
    unsigned byte;
  };
  /// `x` and `y` are integers, or vectors of i32.
  virtual Value multiply(const MatrixInstruction &instruction, Value x, Value y,
                         Value accumulator, ArrayRef<Scale> scales) = 0;
  virtual bool hasDotProduct(Type element) const = 0;
  /// Adds the dot product of two words of `element`.
  virtual Value addDotProduct(Type element, Value x, Value y,
                              Value accumulator) = 0;

  /// Rounds a pair of f32 to f16, and may lose the sign of a zero. Null unless
  /// that takes fewer instructions than a plain truncation.
  virtual Value narrowToHalves(Value pair) { return {}; }

  // On f32, within about 1 ulp.
  virtual Value exp2(Value x) = 0;
  virtual Value reciprocal(Value x) = 0;
  virtual Value sqrt(Value x) = 0;
  virtual Value rsqrt(Value x) = 0;
  virtual Value clamp(Value x, Value low, Value high) = 0;
  /// The symbol of the f32 function that C calls `name`.
  static std::string getLibraryName(StringRef name) {
    return ("__ocml_" + name + "_f32").str();
  }
  /// Converts a byte of `word` to f32; null if there is no instruction for
  /// that.
  virtual Value widenFloat8(Type type, Value word, unsigned byte) { return {}; }

protected:
  /// LLVM's string attributes. An empty value is none.
  void setAttributes(LLVM::LLVMFuncOp kernel,
                     ArrayRef<std::pair<std::string, std::string>> attributes);

  ThreadBuilder &b;
  const tile::Workgroup &workgroup;
};

std::unique_ptr<Backend> createAmdBackend(ThreadBuilder &builder,
                                          const tile::Workgroup &workgroup);
std::unique_ptr<Backend> createHopperBackend(ThreadBuilder &builder,
                                             const tile::Workgroup &workgroup);

} // namespace pumice::thread

#endif // PUMICE_TARGET_BACKEND_H
