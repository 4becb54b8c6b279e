// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/LaunchFile.h"

#include "pumice/Support/Error.h"
#include "pumice/Support/Overlap.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

/// No hint is as large as the first, and no tensor may be larger than the
/// second.
static constexpr int64_t kMaxLength = int64_t(1) << 30;
static constexpr uint64_t kMaxElements = uint64_t(1) << 44;

std::vector<std::string> SizeRules::getNames() const {
  std::vector<std::string> names;
  names.reserve(sizes.size());
  for (const Size &size : sizes)
    names.push_back(size.name);
  return names;
}

static std::string describeSizes(const LaunchFile &file) {
  return file.dynamic
             ? "the kernel's sizes are " + join(file.dynamic->getNames(), ", ")
             : "the kernel has no dynamic length or stride";
}

template <typename File>
static auto &findSize(File &file, StringRef name) {
  return *find_if(file.args, [&](const LaunchArgument &arg) {
    return !arg.isBuffer() && arg.name == name;
  });
}

std::vector<int64_t> pumice::getSizes(const LaunchFile &file) {
  std::vector<int64_t> values;
  if (file.dynamic)
    for (const SizeRules::Size &size : file.dynamic->sizes)
      values.push_back(static_cast<int64_t>(
          std::min<uint64_t>(findSize(file, size.name).value, INT64_MAX)));
  return values;
}

/// The values of the sizes in `formulas`, as in " (rows = 3, columns = 5)".
static std::string describeValues(const SizeRules &rules,
                                  ArrayRef<int64_t> values,
                                  ArrayRef<Formula> formulas) {
  SmallVector<std::string> parts;
  for (size_t number = 0; number < values.size(); ++number)
    if (any_of(formulas,
               [&](const Formula &formula) { return formula.uses(number); }))
      parts.push_back(rules.sizes[number].name + " = " +
                      itostr(values[number]));
  return parts.empty() ? "" : " (" + join(parts, ", ") + ")";
}

namespace {
/// The first axis that has a size as its length or stride.
struct Place {
  /// Such as `arg0_length1`, and " for the length of axis 1 of arg0".
  std::string key, words;
};
} // namespace

static Place locate(const LaunchFile &file, const SizeRules::Size &size) {
  StringRef what = size.packed ? "stride" : "length";
  for (auto [arg, buffer] : zip(file.getBuffers(), file.dynamic->buffers))
    for (auto [axis, formula] :
         enumerate(size.packed ? buffer.strides : buffer.lengths))
      if (formula.getText() == size.name)
        return {
            formatv("{0}_{1}{2}", arg.name, what, axis),
            formatv(" for the {0} of axis {1} of {2}", what, axis, arg.name)};
  return {size.name, ""};
}

namespace {
class Binder {
public:
  Binder(const LaunchFile &file, ArrayRef<int64_t> values)
      : file(file), rules(*file.dynamic), values(values) {}

  Expected<LaunchFile> run();

private:
  std::string describe(ArrayRef<Formula> formulas) const {
    return describeValues(rules, values, formulas);
  }
  /// `reason`, with the value of each formula that it has in braces.
  std::string fillIn(StringRef reason) const;
  Expected<int64_t> evaluate(const Formula &formula) const;
  Error evaluate(ArrayRef<Formula> formulas, int64_t least,
                 std::vector<int64_t> &results) const;
  Error checkSize(size_t number) const;
  Error checkConditions() const;
  Error packStrides();
  Error bind(const SizeRules::Buffer &buffer, LaunchArgument &arg) const;

  const LaunchFile &file;
  const SizeRules &rules;
  SmallVector<int64_t> values;
};
} // namespace

std::string Binder::fillIn(StringRef reason) const {
  std::vector<std::string> names = rules.getNames();
  std::string text;
  while (!reason.empty()) {
    auto [before, rest] = reason.split('{');
    auto [inside, after] = rest.split('}');
    auto formula = expectedToOptional(Formula::parse(inside, names));
    auto value = formula ? formula->evaluate(values) : std::nullopt;
    text += before.str() + (value ? itostr(*value) : inside.str());
    reason = after;
  }
  return text;
}

Expected<int64_t> Binder::evaluate(const Formula &formula) const {
  if (std::optional<int64_t> value = formula.evaluate(values))
    return *value;
  return unsupported("the sizes" + describe(formula) +
                     " make a formula overflow or divide by zero");
}

Error Binder::evaluate(ArrayRef<Formula> formulas, int64_t least,
                       std::vector<int64_t> &results) const {
  results.clear();
  for (const Formula &formula : formulas) {
    if (Error error = evaluate(formula).moveInto(results.emplace_back()))
      return error;
    results.back() = std::max(results.back(), least);
  }
  return Error::success();
}

Error Binder::checkSize(size_t number) const {
  const auto &[name, max, divisor, packed] = rules.sizes[number];
  int64_t value = values[number];
  if (value < 0)
    return invalid(
        formatv("the size '{0}' is {1}, and cannot be negative", name, value));
  if (value > max && max == (packed ? int64_t(kMaxElements) : kMaxLength))
    return unsupported(formatv("the size '{0}' is {1}, but the limit is {2}",
                               name, value, max));
  if (value <= max && value % divisor == 0)
    return Error::success();
  auto [key, place] = locate(file, rules.sizes[number]);
  if (value <= max)
    return invalid(formatv("the size '{0}' is {1}, but a hint or a reshape "
                           "needs a multiple of {2}{3}",
                           name, value, divisor, place));
  return invalid(formatv(
      "the size '{0}' is {1}, but the kernel's hints allow at most {2}{3}; "
      "give {4} a greater max in rock.size_hints, {5}",
      name, value, max, place, key,
      packed ? "or pass a packed copy (a stride with no max of its own gets "
               "one from those of the lengths)"
             : "and make any literal along it as long"));
}

Error Binder::checkConditions() const {
  for (const SizeRules::Condition &condition : rules.conditions) {
    Expected<int64_t> value = evaluate(condition.value);
    if (!value)
      return value.takeError();
    if (condition.min <= *value && *value <= condition.max)
      continue;
    std::string sizes = "the sizes" + describe(condition.value);
    std::string reason = fillIn(condition.reason);
    return condition.isLimit
               ? unsupported(sizes + " are too large: " + reason)
               : invalid(sizes + " do not suit the kernel: " + reason);
  }
  return Error::success();
}

/// A stride comes after those that its packed value depends on.
Error Binder::packStrides() {
  for (auto [number, size] : enumerate(rules.sizes)) {
    if (!size.packed)
      continue;
    if (values[number] == kDefaultSize)
      if (Error error = evaluate(*size.packed).moveInto(values[number]))
        return error;
  }
  return Error::success();
}

Error Binder::bind(const SizeRules::Buffer &buffer, LaunchArgument &arg) const {
  std::vector<int64_t> shape, strides;
  if (Error error = evaluate(buffer.lengths, 0, shape))
    return error;
  if (Error error = evaluate(buffer.strides, 0, strides))
    return error;
  uint64_t span = !is_contained(shape, 0);
  for (auto [length, stride] : zip(shape, strides))
    if (span)
      span = SaturatingMultiplyAdd<uint64_t>(length - 1, stride, span);
  auto getName = [&] {
    std::vector<Formula> all = buffer.lengths;
    append_range(all, buffer.strides);
    return "'" + arg.name + "'" + describe(all);
  };
  if (span > kMaxElements)
    return unsupported(getName() + " spans over 2^44 elements, which is the " +
                       "limit");
  // Only a failure is worth the time that its message takes.
  if (span && arg.role == LaunchArgument::Role::Output &&
      errorToBool(checkNoOverlap("", shape, strides)))
    return checkNoOverlap(getName(), shape, strides);
  arg.bytes = divideCeil(span * buffer.elementBits, 8);
  if (arg.dtype) {
    arg.shape = std::move(shape);
    arg.strides = std::move(strides);
  }
  return Error::success();
}

Expected<LaunchFile> Binder::run() {
  for (auto [number, size, known] : enumerate(rules.sizes, getSizes(file))) {
    if (size.packed)
      continue;
    if (values[number] == kDefaultSize)
      values[number] = known;
    if (Error error = checkSize(number))
      return error;
  }
  if (Error error = packStrides())
    return error;
  if (Error error = checkConditions())
    return error;

  LaunchFile bound = file;
  for (auto [number, size] : enumerate(rules.sizes)) {
    if (Error error = checkSize(number))
      return error;
    findSize(bound, size.name).value = values[number];
  }
  for (auto [buffer, arg] :
       zip(rules.buffers,
           make_filter_range(bound.args,
                             std::mem_fn(&LaunchArgument::isBuffer))))
    if (Error error = bind(buffer, arg))
      return error;
  // The kernel copies nothing from an array that is empty.
  for (auto [array, map] : zip(rules.tensorMaps, bound.tensorMaps)) {
    if (Error error = evaluate(array.lengths, 1, map.extents))
      return error;
    if (Error error = evaluate(array.strides, 0, map.strides))
      return error;
  }
  Expected<int64_t> grid = evaluate(rules.grid);
  if (!grid)
    return grid.takeError();
  if (*grid < 0)
    return invalid("the grid '" + rules.grid.getText() + "' is negative");
  if (!isUInt<32>(*grid))
    return unsupported("the sizes" + describe(rules.grid) +
                       " need a grid of over 2^32 workgroups");
  // The grid of a length that always fits in one tile does not depend on it.
  auto outputs = make_filter_range(bound.args, [](const LaunchArgument &arg) {
    return arg.role == LaunchArgument::Role::Output;
  });
  bool areEmpty =
      !outputs.empty() && all_of(outputs, [](const LaunchArgument &arg) {
        return arg.bytes == 0U;
      });
  bound.grid[0] = areEmpty ? 0 : *grid;
  if (rules.operations)
    bound.operations = rules.operations->evaluate(values);
  return bound;
}

Expected<LaunchFile> pumice::bindSizes(const LaunchFile &file,
                                       ArrayRef<int64_t> values) {
  if (values.size() != (file.dynamic ? file.dynamic->sizes.size() : 0))
    return invalid(formatv("{0} sizes are given, but {1}", values.size(),
                           describeSizes(file)));
  if (!file.dynamic)
    return file;
  return Binder(file, values).run();
}

//===----------------------------------------------------------------------===//
// Sizes by name
//===----------------------------------------------------------------------===//

Expected<std::vector<NamedSize>>
pumice::parseSizes(ArrayRef<std::string> words) {
  std::vector<NamedSize> sizes;
  for (StringRef word : words) {
    auto [name, text] = word.split('=');
    int64_t value = 0;
    if (text.trim().getAsInteger(10, value) || value < 0)
      return invalid("'" + word + "' is no size; give a name and a whole " +
                     "number that is not negative, such as rows=100");
    sizes.push_back({name.trim().str(), value, "'" + word.str() + "'"});
  }
  return sizes;
}

/// The length or stride that a name such as `arg0_length1` stands for.
static const Formula *findFormula(const LaunchFile &file, StringRef name) {
  for (auto [arg, buffer] : zip(file.getBuffers(), file.dynamic->buffers)) {
    StringRef rest = name;
    size_t axis = 0;
    bool isOwn = rest.consume_front(arg.name);
    bool isLength = rest.consume_front("_length");
    if (isOwn && (isLength || rest.consume_front("_stride")) &&
        to_integer(rest, axis, 10) && axis < buffer.lengths.size())
      return &(isLength ? buffer.lengths : buffer.strides)[axis];
  }
  return nullptr;
}

StringRef pumice::getSizeName(const LaunchFile &file, StringRef name) {
  const Formula *formula = findFormula(file, name);
  bool isSize = is_contained(file.dynamic->getNames(), name);
  return formula && !isSize ? StringRef(formula->getText()) : name;
}

Expected<LaunchFile> pumice::bindNamedSizes(const LaunchFile &file,
                                            ArrayRef<NamedSize> sizes) {
  if (sizes.empty())
    return bindSizes(file, getSizes(file));
  if (!file.dynamic)
    return invalid(sizes[0].source + " names a size, but " +
                   describeSizes(file));
  std::vector<std::string> names = file.dynamic->getNames();
  SmallVector<const NamedSize *> given(names.size());
  SmallVector<std::pair<const NamedSize *, const Formula *>> derived;
  for (const NamedSize &size : sizes) {
    const Formula *formula = findFormula(file, size.name);
    size_t number = find(names, getSizeName(file, size.name)) - names.begin();
    if (number == names.size() && !formula)
      return invalid("no size is named '" + size.name + "'; " +
                     describeSizes(file));
    if (number == names.size())
      derived.emplace_back(&size, formula);
    else if (const NamedSize *other = std::exchange(given[number], &size);
             other && other->value != size.value)
      return invalid(formatv(
          "the size '{0}' is {1} by {2}, but {3} by {4}; make them agree",
          names[number], other->value, other->source, size.value, size.source));
  }
  Expected<LaunchFile> bound =
      bindSizes(file, map_to_vector(given, [](const NamedSize *size) {
                  return size ? size->value : kDefaultSize;
                }));
  if (!bound)
    return bound;
  std::vector<int64_t> values = getSizes(*bound);
  for (auto [size, formula] : derived)
    if (int64_t value = formula->evaluate(values).value_or(-1);
        value != size->value)
      return invalid(formatv("{0} is {1} by {2}, but must be {3}{4}",
                             size->name, size->value, size->source, value,
                             describeValues(*file.dynamic, values, *formula)));
  return bound;
}

Expected<LaunchFile> pumice::bindNamedSizes(const LaunchFile &file,
                                            ArrayRef<std::string> words) {
  Expected<std::vector<NamedSize>> sizes = parseSizes(words);
  return sizes ? bindNamedSizes(file, *sizes) : sizes.takeError();
}
