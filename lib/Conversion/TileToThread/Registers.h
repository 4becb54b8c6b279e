// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A tile, for one thread, is a list of slots: places in values.
//
// Elements stay packed as they were loaded or computed. They are taken out only
// for arithmetic, and packed anew only if their neighbours change, so a vector
// that goes from a load to LDS, or from LDS to a dot, costs no instruction.

#ifndef PUMICE_LIB_CONVERSION_TILETOTHREAD_REGISTERS_H
#define PUMICE_LIB_CONVERSION_TILETOTHREAD_REGISTERS_H

#include "pumice/Target/Backend.h"

namespace pumice::thread {

struct Slot {
  Value container;
  /// In bits.
  unsigned offset = 0;

  bool operator==(const Slot &) const = default;
};

/// One slot for each register of a layout; a scalar has one.
using Registers = SmallVector<Slot, 0>;

/// The type that stands for `element` in a thread: floats below 16 bits are
/// integers.
Type getThreadType(Type element);

class Packer {
public:
  Packer(ThreadBuilder &b, Backend &backend) : b(b), backend(backend) {}

  /// The integer, or vector of i32, with this many bits.
  Type getRawType(unsigned bits) const;

  /// What lies at `slot`, as a value of `type`.
  Value get(Slot slot, Type type);

  /// The i32 that holds `slot`, with the slot's offset in it.
  Slot getWord(Slot slot);

  /// Elements of `bits` each, side by side in a value of `type`. An i1 takes up
  /// a whole word.
  Value pack(ArrayRef<Slot> slots, unsigned bits, Type type);
  Value pack(ArrayRef<Slot> slots, unsigned bits);

  /// The reverse of `pack`.
  static Registers unpack(Value container, unsigned count, unsigned bits);

private:
  Slot gatherInWord(ArrayRef<Slot> slots, unsigned bits);

  ThreadBuilder &b;
  Backend &backend;
};

} // namespace pumice::thread

#endif // PUMICE_LIB_CONVERSION_TILETOTHREAD_REGISTERS_H
