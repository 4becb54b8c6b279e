// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/Npy.h"

#include "pumice/Support/Error.h"
#include "pumice/Support/InputFile.h"
#include "pumice/Support/MemoryBudget.h"
#include "pumice/Support/OutputFile.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;
using namespace pumice;

static constexpr StringLiteral kMagic = "\x93NUMPY";

/// NumPy's codes, in the order of DataType.
static constexpr StringLiteral kCodes[] = {"b1", "i1", "i2", "i4", "i8", "u1",
                                           "u2", "u4", "u8", "f2", "f4", "f8"};

DataType pumice::getNpyType(DataType type) {
  return static_cast<size_t>(type) < std::size(kCodes) ? type
                                                       : DataType::Float32;
}

std::string pumice::formatShape(ArrayRef<int64_t> shape) {
  std::string text;
  raw_string_ostream os(text);
  os << '(';
  interleaveComma(shape, os);
  os << (shape.size() == 1 ? ",)" : ")");
  return text;
}

static uint64_t countBytes(DataType type, ArrayRef<int64_t> shape) {
  uint64_t bytes = getByteSize(type);
  for (int64_t extent : shape)
    bytes = SaturatingMultiply<uint64_t>(bytes, extent);
  return bytes;
}

NpyArray NpyArray::zeros(DataType type, ArrayRef<int64_t> shape) {
  return {type, shape.vec(), std::vector<uint8_t>(countBytes(type, shape))};
}

Expected<NpyArray> pumice::widenBits(const NpyArray &array, DataType type) {
  if (Error error = MemoryBudget().addArray(DataType::Float32, array.shape))
    return error;
  NpyArray values = NpyArray::zeros(DataType::Float32, array.shape);
  for (size_t index = 0; index < array.size(); ++index)
    values.set(index,
               loadElement(type, &array.bytes[index * getByteSize(type)]));
  return values;
}

/// The header is a Python dictionary. Returns the text from `key`'s value on.
static StringRef findValue(StringRef header, StringRef key) {
  StringRef rest = header.split(key).second.ltrim("'\" ");
  return rest.consume_front(":") ? rest.ltrim() : "";
}

static bool parseShape(StringRef text, std::vector<int64_t> &shape) {
  if (!text.consume_front("("))
    return false;
  while (!(text = text.ltrim(" ,L")).starts_with(")")) {
    int64_t extent = 0;
    if (text.consumeInteger(10, extent) || extent < 0)
      return false;
    shape.push_back(extent);
  }
  return true;
}

static void copyFromFortranOrder(StringRef data, NpyArray &array) {
  size_t width = getByteSize(array.type);
  for (size_t index = 0; index < array.size(); ++index) {
    size_t source = 0, rest = index;
    for (int64_t extent : reverse(array.shape)) {
      source = source * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&array.bytes[index * width], data.data() + source * width,
                width);
  }
}

Expected<NpyArray> pumice::parseNpy(StringRef contents) {
  if (!contents.consume_front(kMagic) || contents.size() < 6)
    return invalid("not a .npy file; write it with numpy.save");
  unsigned version = static_cast<uint8_t>(contents[0]);
  if (version < 1 || version > 3)
    return unsupported(".npy format " + Twine(version) +
                       " is unknown; save the array in format 1, 2 or 3");
  size_t lengthBytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, contents.data() + 2, lengthBytes);
  contents = contents.drop_front(2 + lengthBytes);
  if (length > contents.size())
    return invalid("the file is truncated inside its .npy header");
  StringRef header = contents.take_front(length);
  StringRef data = contents.drop_front(length);

  std::vector<int64_t> shape;
  StringRef descr = findValue(header, "descr");
  StringRef order = findValue(header, "fortran_order");
  bool isFortran = order.starts_with("True");
  if (descr.empty() || (!isFortran && !order.starts_with("False")) ||
      !parseShape(findValue(header, "shape"), shape))
    return invalid("the .npy header lacks a valid descr, fortran_order or "
                   "shape; write the file with numpy.save");
  descr = descr.drop_front().take_until(
      [](char c) { return c == '\'' || c == '"'; });
  StringRef name = descr.ltrim("<>|=");
  const StringLiteral *code =
      find(kCodes, name == "V2"                   ? "u2"
                   : name == "V1" || name == "f1" ? "u1"
                                                  : name);
  if (code == std::end(kCodes))
    return unsupported("the element type '" + descr +
                       "' is not a plain boolean, integer or float; convert "
                       "the array, for example with astype('float32')");
  auto type = static_cast<DataType>(code - kCodes);
  uint64_t needed = countBytes(type, shape);
  if (data.size() != needed)
    return invalid("a " + getName(type) + " array of shape " +
                   formatShape(shape) + " takes " + Twine(needed) +
                   " bytes, but the file holds " + Twine(data.size()) +
                   (data.size() < needed ? "; it is truncated" : ""));

  NpyArray array = NpyArray::zeros(type, shape);
  if (isFortran)
    copyFromFortranOrder(data, array);
  else
    copy(data, array.bytes.begin());
  if (descr.starts_with(">"))
    for (auto it = array.bytes.begin(); it != array.bytes.end();
         it += getByteSize(type))
      std::reverse(it, it + getByteSize(type));
  if (name == "V2" || name == "f1")
    return widenBits(array,
                     name == "V2" ? DataType::BFloat16 : DataType::Float8E5M2);
  array.isUntyped = name == "V1";
  return array;
}

Expected<NpyArray> pumice::readNpy(StringRef path) {
  // One MiB more, for the header.
  auto file = readInputFile(path, "array", MemoryBudget::kMaxArrayMiB + 1);
  if (!file)
    return file.takeError();
  Expected<NpyArray> array = parseNpy((*file)->getBuffer());
  if (!array)
    return withPlace(path, array.takeError());
  return array;
}

void pumice::printNpy(const NpyArray &array, raw_ostream &os) {
  assert(array.type == getNpyType(array.type) && "no .npy encoding");
  std::string header =
      (Twine("{'descr': '") + (getByteSize(array.type) == 1 ? "|" : "<") +
       kCodes[static_cast<size_t>(array.type)] +
       "', 'fortran_order': False, 'shape': " + formatShape(array.shape) +
       ", }")
          .str();
  // The data starts at a multiple of 64 bytes, after a newline.
  size_t prefix = kMagic.size() + 4;
  header.resize(alignTo(prefix + header.size() + 1, 64) - prefix - 1, ' ');
  header += '\n';
  os << kMagic << '\1' << '\0' << static_cast<char>(header.size())
     << static_cast<char>(header.size() >> 8) << header
     << toStringRef(array.bytes);
}

Error pumice::writeNpy(const NpyArray &array, StringRef path) {
  return writeOutputFile(path, [&](raw_ostream &os) { printNpy(array, os); });
}
