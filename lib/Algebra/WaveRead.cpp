// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/WaveRead.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace pumice;

SmallVector<Fetch, 2> pumice::getFetches(const LinearLayout &result,
                                         unsigned elementBits,
                                         const Target &target) {
  SmallVector<Fetch, 2> fetches;
  for (const WaveRead &read : target.family.waveReads) {
    if (read.elementBits != elementBits ||
        result.registers.size() < read.getVectorBits())
      continue;
    Fetch fetch{&read, result};
    auto assign = [&](Bases &bases, ArrayRef<MatrixBit> sources) {
      for (auto [basis, source] : zip(bases, sources))
        basis =
            (source.axis == 'l' ? result.lanes : result.registers)[source.bit];
    };
    assign(fetch.layout.registers, read.fetch.getElementBits());
    assign(fetch.layout.lanes, read.fetch.getLaneBits());
    // A vector cannot hold copies.
    if (!is_contained(fetch.layout.registers, Bits(0)))
      fetches.push_back(std::move(fetch));
  }
  return fetches;
}

std::optional<Fetch> pumice::chooseFetch(ArrayRef<Bits> written,
                                         const LinearLayout &result,
                                         unsigned elementBits,
                                         const Target &target) {
  std::optional<Fetch> straight;
  for (const Fetch &fetch : getFetches(result, elementBits, target)) {
    if (fetch.suits(written))
      return fetch;
    if (fetch.read->isStraight())
      straight = fetch;
  }
  return straight;
}
