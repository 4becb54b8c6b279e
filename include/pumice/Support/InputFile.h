// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads a user's files within bounds, so that the wrong file, or a stream that
// never ends, is refused before it takes all memory or all of the stack.

#ifndef PUMICE_SUPPORT_INPUTFILE_H
#define PUMICE_SUPPORT_INPUTFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace pumice {

/// Reads `path`, or standard input for "-". Messages call it `what`, such as
/// "launch file". One of more than `maxMiB` is unsupported.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readInputFile(llvm::StringRef path, llvm::StringRef what, uint64_t maxMiB);

/// A `file` that starts with a byte order mark comes back as UTF-8 without one.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
decodeText(std::unique_ptr<llvm::MemoryBuffer> file, llvm::StringRef what);

/// Both of the above.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readTextFile(llvm::StringRef path, llvm::StringRef what, uint64_t maxMiB);

/// Refuses a `file` that is no text, and says what it is instead. A parser
/// would answer it with its raw bytes. `what` is as above.
llvm::Error checkIsText(const llvm::MemoryBuffer &file, llvm::StringRef what);

/// Refuses MLIR or JSON `text` that LLVM's parsers could not survive: they
/// recurse on each bracket, and keep dozens of bytes for each token.
llvm::Error checkTextLimits(llvm::StringRef text);

} // namespace pumice

#endif // PUMICE_SUPPORT_INPUTFILE_H
