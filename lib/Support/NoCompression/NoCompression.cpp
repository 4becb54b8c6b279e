// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Replaces the two files of LLVM's static libraries that call zlib and zstd, as
// if LLVM had been configured without them. LLVM compresses only debug sections
// and profiles, and Pumice neither writes nor reads those.

#include "llvm/Support/CRC.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Error.h"

using namespace llvm;

static constexpr const char *kReason =
    "this LLVM was linked without zlib and zstd";

const char *compression::getReasonIfUnsupported(Format) { return kReason; }
bool compression::zlib::isAvailable() { return false; }
bool compression::zstd::isAvailable() { return false; }

// LLVM asks one of the above before it calls these.
void compression::compress(Params, ArrayRef<uint8_t>,
                           SmallVectorImpl<uint8_t> &) {
  report_fatal_error(kReason);
}

void compression::zlib::compress(ArrayRef<uint8_t>, SmallVectorImpl<uint8_t> &,
                                 int) {
  report_fatal_error(kReason);
}

Error compression::decompress(DebugCompressionType, ArrayRef<uint8_t>,
                              uint8_t *, size_t) {
  return createStringError(kReason);
}

Error compression::zlib::decompress(ArrayRef<uint8_t>, uint8_t *, size_t &) {
  return createStringError(kReason);
}

Error compression::zlib::decompress(ArrayRef<uint8_t>,
                                    SmallVectorImpl<uint8_t> &, size_t) {
  return createStringError(kReason);
}

void JamCRC::update(ArrayRef<uint8_t> data) {
  constexpr uint32_t kPolynomial = 0xedb88320;
  for (uint8_t byte : data) {
    CRC ^= byte;
    for (int bit = 0; bit < 8; ++bit)
      CRC = (CRC >> 1) ^ (CRC & 1 ? kPolynomial : 0);
  }
}
