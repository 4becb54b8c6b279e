// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/InputFile.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

using File = std::unique_ptr<MemoryBuffer>;

/// Null if the stream holds more than `maxBytes`.
static Expected<File> readStream(fs::file_t stream, StringRef name,
                                 uint64_t maxBytes) {
  // In pieces, since a growing array would need up to three times its size.
  constexpr size_t kPieceBytes = 1 << 16;
  std::vector<std::string> pieces;
  std::vector<char> piece(kPieceBytes);
  uint64_t size = 0;
  while (true) {
    Expected<size_t> count = fs::readNativeFile(stream, piece);
    if (!count)
      return count.takeError();
    if (*count == 0)
      break;
    size += *count;
    if (size > maxBytes)
      return nullptr;
    pieces.emplace_back(piece.data(), *count);
  }
  auto whole = WritableMemoryBuffer::getNewUninitMemBuffer(size, name);
  if (!whole)
    return errorCodeToError(make_error_code(std::errc::not_enough_memory));
  char *end = whole->getBufferStart();
  for (const std::string &part : pieces)
    end = copy(part, end);
  return whole;
}

/// Null if the file holds more than `maxBytes`.
static Expected<File> readAtMost(StringRef path, uint64_t maxBytes) {
  if (path == "-")
    return readStream(fs::getStdinHandle(), "<stdin>", maxBytes);
  Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  scope_exit close([&] { std::ignore = fs::closeFile(*file); });
  fs::file_status status;
  if (std::error_code code = fs::status(*file, status))
    return errorCodeToError(code);
  if (!fs::is_regular_file(status))
    return readStream(*file, path, maxBytes);
  if (status.getSize() > maxBytes)
    return nullptr;
  return errorOrToExpected(
      MemoryBuffer::getOpenFile(*file, path, status.getSize()));
}

Expected<File> pumice::readInputFile(StringRef path, StringRef what,
                                     uint64_t maxMiB) {
  Expected<File> file = readAtMost(path, maxMiB << 20);
  if (!file)
    return invalid("cannot read the " + what + " '" + path +
                   "': " + toString(file.takeError()));
  if (!*file)
    return unsupported("the " + what + " '" + path + "' has over " +
                       Twine(maxMiB) + " MiB, which is the limit; check that " +
                       "it is the right file");
  return file;
}

Expected<File> pumice::readTextFile(StringRef path, StringRef what,
                                    uint64_t maxMiB) {
  Expected<File> file = readInputFile(path, what, maxMiB);
  if (!file)
    return file;
  return decodeText(std::move(*file), what);
}

Expected<File> pumice::decodeText(File file, StringRef what) {
  StringRef text = file->getBuffer(), name = file->getBufferIdentifier();
  if (text.consume_front("\xef\xbb\xbf"))
    return MemoryBuffer::getMemBufferCopy(text, name);
  // Windows PowerShell writes UTF-16 when it redirects output.
  ArrayRef<char> bytes(text.data(), text.size());
  if (!hasUTF16ByteOrderMark(bytes))
    return file;
  std::string converted;
  if (!convertUTF16ToUTF8String(bytes, converted))
    return invalid("the " + what + " '" + name +
                   "' starts as UTF-16, but is not; save it as UTF-8");
  return MemoryBuffer::getMemBufferCopy(converted, name);
}

Error pumice::checkIsText(const MemoryBuffer &file, StringRef what) {
  auto refuse = [&](StringRef kind, StringRef advice) {
    return invalid("'" + file.getBufferIdentifier() + "' is " + kind +
                   ", not a " + what + "; " + advice);
  };
  StringRef start = file.getBuffer().take_front(64);
  if (start.starts_with("\177ELF"))
    return refuse("a code object or another ELF file",
                  "'pumice sim' runs one from the launch file that "
                  "'pumice compile --launch-json' writes");
  if (start.starts_with("\x93NUMPY"))
    return refuse("a NumPy array", "'pumice run' takes arrays after --input");
  // An ONNX model has no signature, but starts with the tag of its version.
  if (start.starts_with("\x08"))
    return refuse("an ONNX model or other binary data",
                  "Pumice compiles single kernels, so give a model to "
                  "MIGraphX, or make a module with 'pumice gen'");
  if (any_of(start,
             [](char c) { return isASCII(c) && c < ' ' && !isSpace(c); }))
    return refuse("binary data", "check that it is the right file, and is "
                                 "not compressed");
  return Error::success();
}

/// The position of the quote that ends the string which starts at `start`.
static size_t findStringEnd(StringRef text, size_t start) {
  size_t end = start;
  while ((end = text.find('"', end + 1)) != StringRef::npos) {
    size_t backslashes = end - 1 - text.find_last_not_of('\\', end);
    if (backslashes % 2 == 0)
      return end;
  }
  return text.size();
}

Error pumice::checkTextLimits(StringRef text) {
  constexpr size_t kMaxDepth = 512, kMaxTokenMiB = 16;
  size_t depth = 0, tokenBytes = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    auto getLine = [&] { return text.take_front(i).count('\n') + 1; };
    char c = text[i];
    if (isSpace(c))
      continue;
    if (c == '"')
      i = findStringEnd(text, i);
    else if (text.substr(i, 2) == "//")
      i = std::min(text.find_first_of("\r\n", i), text.size());
    else if (text.substr(i, 2) == "->")
      ++i;
    else if (is_contained({'(', '[', '{', '<'}, c))
      ++depth;
    else if (is_contained({')', ']', '}', '>'}, c) && depth > 0)
      --depth;
    if (depth > kMaxDepth)
      return unsupported("line " + Twine(getLine()) + ": brackets nest over " +
                         Twine(kMaxDepth) + " deep; flatten them");
    if (++tokenBytes > kMaxTokenMiB << 20)
      return unsupported(
          "line " + Twine(getLine()) + ": the text outside strings passes " +
          Twine(kMaxTokenMiB) + " MiB; use fewer ops, and write a large " +
          "literal in hexadecimal, as dense<\"0x...\">");
  }
  return Error::success();
}
