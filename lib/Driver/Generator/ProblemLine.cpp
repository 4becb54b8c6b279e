// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ProblemLine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::gen;

static bool isFlag(StringRef word) {
  return word.size() > 1 && word[0] == '-' && !isDigit(word[1]);
}

static bool isSpellingOf(StringRef word, StringRef name) {
  return is_contained(split(name, ' '), word);
}

static std::string getDashed(StringRef name) {
  return ("-" + name.split(' ').first).str();
}

Expected<ProblemLine> ProblemLine::parse(ArrayRef<StringRef> words) {
  ProblemLine line;
  while (!words.empty()) {
    StringRef word = words.consume_front();
    if (!isFlag(word))
      return invalid("'" + word + "' belongs to no flag; give one problem, " +
                     "with one value after each flag");
    auto [spelling, value] = word.split('=');
    Flag flag{spelling, spelling.ltrim('-'), std::nullopt};
    if (spelling != word)
      flag.value = value;
    else if (!words.empty() && !isFlag(words.front()))
      flag.value = words.consume_front();
    line.flags.push_back(flag);
  }
  return line;
}

bool ProblemLine::has(StringRef name) const {
  return any_of(
      flags, [&](const Flag &flag) { return isSpellingOf(flag.name, name); });
}

bool ProblemLine::chooseKindBy(StringRef names) {
  const Flag *found = find_if(
      flags, [&](const Flag &flag) { return isSpellingOf(flag.name, names); });
  if (found != flags.end())
    kindFlag = found->spelling;
  return found != flags.end();
}

void ProblemLine::ignore(StringRef names) {
  for (Flag &flag : flags)
    flag.isKnown |= isSpellingOf(flag.name, names);
}

const ProblemLine::Flag *ProblemLine::take(StringRef name) {
  ignore(name);
  if (!is_contained(knownNames, name))
    knownNames.push_back(name);
  const Flag *found = nullptr;
  for (const Flag &flag : flags) {
    if (!isSpellingOf(flag.name, name))
      continue;
    if (found && found->value != flag.value)
      fail(flag.spelling + " is given twice, with different values; drop one");
    found = &flag;
  }
  return found;
}

std::optional<StringRef> ProblemLine::getText(StringRef name) {
  const Flag *flag = take(name);
  if (flag && !flag->value)
    fail(flag->spelling + " needs a value after it");
  return flag ? flag->value : std::nullopt;
}

StringRef ProblemLine::getChoice(StringRef name, ArrayRef<StringRef> choices,
                                 StringRef fallback) {
  StringRef text = getText(name).value_or(fallback);
  if (text == fallback || is_contained(choices, text))
    return text;
  fail(getDashed(name) + " cannot be '" + text + "' here; it takes " +
       join(choices, ", "));
  return fallback;
}

bool ProblemLine::getBool(StringRef name) {
  const Flag *flag = take(name);
  if (!flag)
    return false;
  StringRef text = flag->value.value_or("true");
  if (text.equals_insensitive("true") || text == "1")
    return true;
  if (!text.equals_insensitive("false") && text != "0")
    fail(flag->spelling + " takes true or false, not '" + text + "'");
  return false;
}

std::optional<int64_t> ProblemLine::parseNumber(StringRef name, StringRef text,
                                                Range range) {
  int64_t number = 0;
  bool fits = !text.getAsInteger(10, number);
  if (fits ? number > range.most : !text.empty() && all_of(text, isDigit))
    fail(getDashed(name) + " is " + text + ", but the limit is " +
             Twine(range.most),
         FailureKind::Unsupported);
  else if (!fits || number < range.least)
    fail(getDashed(name) + " takes a whole number of at least " +
         Twine(range.least) + ", not '" + text + "'");
  else
    return number;
  return std::nullopt;
}

int64_t ProblemLine::note(StringRef name, int64_t value) {
  StringRef first = name.split(' ').first;
  return read[first] = forced.contains(first) ? forced[first] : value;
}

int64_t ProblemLine::getNumber(StringRef name, int64_t fallback, Range range) {
  std::optional<StringRef> text = getText(name);
  return note(name, text ? parseNumber(name, *text, range).value_or(fallback)
                         : fallback);
}

Lengths ProblemLine::getNumbers(StringRef name, Range range) {
  Lengths numbers;
  if (std::optional<StringRef> text = getText(name))
    for (StringRef part : split(*text, 'x'))
      numbers.push_back(parseNumber(name, part, range).value_or(range.least));
  if (numbers.size() == 1)
    numbers[0] = note(name, numbers[0]);
  return numbers;
}

void ProblemLine::fail(const Twine &text, FailureKind kind) {
  if (!failure)
    failure = {kind, text.str()};
}

Error ProblemLine::finish(StringRef problem) const {
  std::string why;
  if (!kindFlag.empty())
    why = (" (" + kindFlag + " makes the line " + problem + ")").str();
  for (const Flag &flag : flags)
    if (!flag.isKnown)
      return invalid("unknown flag '" + flag.spelling + "' for " + problem +
                     ", which takes " +
                     join(map_range(knownNames, getDashed), " ") + why);
  if (failure)
    return make_error<Failure>(failure->kind, failure->text + why);
  return Error::success();
}
