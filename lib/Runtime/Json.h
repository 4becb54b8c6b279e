// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the parts of a launch file share in reading and writing JSON.

#ifndef PUMICE_LIB_RUNTIME_JSON_H
#define PUMICE_LIB_RUNTIME_JSON_H

#include "pumice/Runtime/LaunchFile.h"
#include "pumice/Support/Error.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

namespace pumice {

namespace json = llvm::json;
using llvm::StringRef;
using llvm::Twine;

/// Reads the keys of one JSON object, and remembers the first fault.
class Fields {
public:
  /// Formulas may use `names`.
  explicit Fields(const json::Object &object,
                  const std::vector<std::string> *names = nullptr)
      : object(object), names(names) {}

  template <typename T>
  void require(StringRef key, T &out) {
    if (!object.get(key))
      fail("the key '" + key + "' is missing");
    accept(key, out);
  }

  template <typename T>
  void accept(StringRef key, T &out) {
    if (const json::Value *value = object.get(key))
      if (const char *wanted = read(*value, out))
        fail("'" + key + "' must be " + wanted);
  }

  /// For a list of objects.
  void acceptEach(StringRef key, llvm::function_ref<void(Fields &)> readOne) {
    const json::Array *list = object.getArray(key);
    if (!list) {
      if (object.get(key))
        fail("'" + key + "' must be a list");
      return;
    }
    for (size_t index = 0; index < list->size() && fault.empty(); ++index) {
      const json::Object *entry = (*list)[index].getAsObject();
      Fields own(entry ? *entry : object, names);
      if (entry)
        readOne(own);
      else
        own.fail("it must be a JSON object");
      if (!own.fault.empty())
        fail(key + "[" + Twine(index) + "]: " + own.fault);
    }
  }
  void fail(const Twine &text) {
    if (fault.empty())
      fault = text.str();
  }

  llvm::Error takeError() const {
    return fault.empty() ? llvm::Error::success() : invalid(fault);
  }

private:
  // Each returns null, or what the value should have been.
  static const char *read(const json::Value &value, std::string &out) {
    out = value.getAsString().value_or("");
    return value.getAsString() ? nullptr : "a string";
  }
  static const char *read(const json::Value &value, bool &out) {
    out = value.getAsBoolean().value_or(false);
    return value.getAsBoolean() ? nullptr : "true or false";
  }
  static const char *read(const json::Value &value, double &out) {
    out = value.getAsNumber().value_or(-1);
    return out >= 0 ? nullptr : "a number that is not negative";
  }
  static const char *read(const json::Value &value, uint64_t &out) {
    out = value.getAsUINT64().value_or(0);
    return value.getAsUINT64() ? nullptr : "an integer that is not negative";
  }
  static const char *read(const json::Value &value, int64_t &out) {
    out = value.getAsInteger().value_or(0);
    return value.getAsInteger() ? nullptr : "an integer";
  }
  static const char *read(const json::Value &value, uint32_t &out) {
    uint64_t wide = value.getAsUINT64().value_or(UINT64_MAX);
    out = wide;
    return llvm::isUInt<32>(wide) ? nullptr : "an integer from 0 to 4294967295";
  }
  static const char *read(const json::Value &value, DataType &out) {
    auto type = parseDataType(value.getAsString().value_or(""));
    out = type.value_or(DataType::UInt8);
    return type ? nullptr
                : "a NumPy type name, such as float16, bfloat16 or int8";
  }
  static const char *read(const json::Value &value, std::vector<int64_t> &out) {
    const char *wanted = "a list of integers that are not negative";
    const json::Array *array = value.getAsArray();
    if (!array)
      return wanted;
    for (const json::Value &item : *array)
      if (out.emplace_back(item.getAsInteger().value_or(-1)) < 0)
        return wanted;
    return nullptr;
  }
  static const char *read(const json::Value &value,
                          std::array<uint32_t, 3> &out) {
    std::vector<int64_t> list;
    if (read(value, list) || list.size() != 3 ||
        llvm::any_of(list,
                     [](int64_t n) { return n < 1 || !llvm::isUInt<32>(n); }))
      return "a list of three positive 32-bit integers";
    llvm::copy(list, out.begin());
    return nullptr;
  }
  const char *read(const json::Value &value, Formula &out) {
    std::optional<StringRef> text = value.getAsString();
    if (!text)
      return "a formula in a string";
    if (llvm::Error error = Formula::parse(*text, *names).moveInto(out))
      fail("in '" + text->take_front(80) + "', " + toString(std::move(error)));
    return nullptr;
  }
  const char *read(const json::Value &value, std::vector<Formula> &out) {
    const char *wanted = "a list of formulas in strings";
    const json::Array *array = value.getAsArray();
    if (!array)
      return wanted;
    for (const json::Value &item : *array)
      if (read(item, out.emplace_back()))
        return wanted;
    return nullptr;
  }
  template <typename T>
  const char *read(const json::Value &value, std::optional<T> &out) {
    return read(value, out.emplace());
  }

  const json::Object &object;
  const std::vector<std::string> *names;
  std::string fault;
};

/// Paths and symbols may hold any bytes, and JSON only UTF-8.
inline std::string toJsonString(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

template <typename Range>
void printList(json::OStream &out, StringRef key, const Range &list) {
  out.attributeBegin(key);
  out.rawValue([&](llvm::raw_ostream &os) {
    os << '[';
    llvm::interleaveComma(list, os);
    os << ']';
  });
  out.attributeEnd();
}

/// For a launch that has its arguments and tensor maps.
llvm::Error parseSizeRules(const json::Value &value, LaunchFile &launch);
void printSizeRules(const SizeRules &rules, json::OStream &out);

} // namespace pumice

#endif // PUMICE_LIB_RUNTIME_JSON_H
