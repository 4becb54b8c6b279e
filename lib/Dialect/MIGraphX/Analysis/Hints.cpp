// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hints.h"

#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <numeric>

using namespace pumice;
using namespace pumice::migraphx;

static constexpr size_t kMaxSizes = 256;
static constexpr int64_t kMaxDivisor = Hint::kMaxDivisor;

std::string migraphx::getBufferKey(func::FuncOp function, unsigned buffer) {
  unsigned arguments = function.getNumArguments();
  return buffer < arguments ? "arg" + std::to_string(buffer)
                            : "result" + std::to_string(buffer - arguments);
}

void Hint::merge(const Hint &other) {
  if (name.empty())
    name = other.name;
  if (!typical)
    typical = other.typical;
  if (other.max)
    max = std::min(max.value_or(INT64_MAX), *other.max);
  divisor = std::min(std::lcm(divisor, other.divisor), kMaxDivisor + 1);
}

InFlightDiagnostic Hints::complain(StringRef key) const {
  return emitError(loc) << "'" << key << "' in " << kSizeHintsAttr << " ";
}

LogicalResult Hints::readEntry(StringRef key, Attribute value) {
  if (value == StringAttr::get(loc.getContext(), "packed")) {
    packed.insert(key);
    return success();
  }
  auto fields = dyn_cast<DictionaryAttr>(value);
  if (!fields)
    return complain(key) << "must be \"packed\", or a dictionary such as "
                            "{typical = 128, max = 512, divisor = 8}";
  Hint &hint = hints[key];
  for (NamedAttribute field : fields) {
    StringRef name = field.getName();
    if (name == "name") {
      auto text = dyn_cast<StringAttr>(field.getValue());
      if (!text || !isSizeName(text))
        return complain(key)
               << "has the name " << field.getValue() << "; use up to 64 "
               << "letters, digits and '_' in quotes, other than a word of "
               << "index maps such as \"max\" or \"d0\"";
      if (text != key &&
          llvm::Regex("^(arg|result|op)[0-9]+(_(length|stride)[0-9]+)?$")
              .match(text))
        return complain(key) << "has the name " << text << ", which is that "
                             << "of another place; choose a different one";
      hint.name = text.str();
      continue;
    }
    if (!is_contained({"typical", "max", "divisor"}, name))
      return complain(key) << "has the field '" << name
                           << "'; a hint has name, typical, max and divisor";
    auto number = dyn_cast<IntegerAttr>(field.getValue());
    if (!number || number.getType().isInteger(1) ||
        !number.getValue().isStrictlyPositive())
      return complain(key) << "has " << field.getValue() << " for '" << name
                           << "'; give a positive integer, with no quotes";
    auto count =
        static_cast<int64_t>(number.getValue().getLimitedValue(INT64_MAX));
    if (name == "divisor")
      hint.divisor = std::min(count, kMaxDivisor + 1);
    else
      (name == "max" ? hint.max : hint.typical) = count;
  }
  return success();
}

FailureOr<Hints> Hints::read(func::FuncOp function, ArrayRef<int64_t> typical) {
  Hints result(function.getLoc());
  result.overrides = typical;
  Attribute attr = function->getAttr(kSizeHintsAttr);
  auto entries = dyn_cast_or_null<DictionaryAttr>(attr);
  if (attr && !entries)
    return emitError(result.loc, kSizeHintsAttr)
           << " must be a dictionary, such as {arg0_length0 = {typical = 128}}";
  if (entries)
    for (NamedAttribute entry : entries)
      if (failed(result.readEntry(entry.getName(), entry.getValue())))
        return failure();
  return result;
}

Hint Hints::take(StringRef key) {
  asked.push_back(key.str());
  Hint hint = hints.lookup(key);
  hints.erase(key);
  return hint;
}

bool Hints::takePacked(StringRef key) { return packed.erase(key); }

LogicalResult Hints::checkAllTaken() const {
  constexpr size_t kShown = 12;
  if (!packed.empty())
    return complain(*llvm::min_element(packed.keys()))
           << "is \"packed\", which only a buffer such as arg0 or result0 is";
  if (hints.empty())
    return success();
  InFlightDiagnostic diagnostic = complain(*llvm::min_element(hints.keys()));
  diagnostic << "is no dynamic length or stride; ";
  if (asked.empty())
    return diagnostic << "the function has none";
  return diagnostic << "the function has "
                    << llvm::join(ArrayRef(asked).take_front(kShown), ", ")
                    << (asked.size() > kShown ? " and more" : "");
}

FailureOr<Length> Hints::give(StringRef key, const Hint &hint, int64_t typical,
                              int64_t max, int64_t limit,
                              SmallVectorImpl<SizeRef> &given) {
  std::string name = hint.name.empty() ? key.str() : hint.name;
  if (given.size() == kMaxSizes)
    return emitUnsupported(loc)
           << "the function has over " << kMaxSizes << " sizes to pass; make "
           << "some lengths static, or some buffers \"packed\"";
  if (hint.divisor > kMaxDivisor ||
      std::max(hint.max.value_or(0), hint.typical.value_or(0)) > limit)
    return emitUnsupported(loc)
           << "the hint for '" << name << "' is past the limits: " << limit
           << " for its value, and " << kMaxDivisor << " for its divisor";
  if (any_of(given, [&](const SizeRef &size) { return size->name == name; }))
    return complain(key) << "has the name '" << name << "', which another size "
                         << "has; only lengths can share one, or strides";

  max = hint.max.value_or(
      std::min(std::max({max, hint.typical.value_or(0), hint.divisor}), limit));
  if (hint.divisor > max)
    return complain(key) << "has a divisor above its max";
  if (hint.typical && (*hint.typical > max || *hint.typical % hint.divisor))
    return complain(key) << "has the typical value " << *hint.typical
                         << "; make it a multiple of its divisor, "
                         << hint.divisor << ", of at most " << max;
  typical = hint.typical.value_or(
      std::min(llvm::divideCeilSigned(typical, hint.divisor),
               max / hint.divisor) *
      hint.divisor);
  // Strides follow the lengths.
  if (!hint.typical && limit == Size::kMaxLength)
    guessed.insert(name);
  if (given.size() < overrides.size())
    typical = overrides[given.size()];
  return getLength(
      given.emplace_back(Size::give(name, max, typical, hint.divisor)));
}
