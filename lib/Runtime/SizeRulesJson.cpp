// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The "dynamic" object of a launch file.

#include "Json.h"

using namespace llvm;
using namespace pumice;

static constexpr size_t kMaxSizes = 256, kMaxRank = 16;

static void readArray(Fields &fields, SizeRules::Array &array) {
  fields.require("lengths", array.lengths);
  fields.require("strides", array.strides);
  if (array.lengths.size() != array.strides.size() ||
      array.lengths.size() > kMaxRank)
    fields.fail(
        "'lengths' and 'strides' must be lists of one length, at most " +
        Twine(kMaxRank));
}

Error pumice::parseSizeRules(const json::Value &value, LaunchFile &launch) {
  const json::Object *object = value.getAsObject();
  if (!object)
    return invalid("it must be a JSON object");
  SizeRules rules;
  std::vector<std::string> names;
  Fields fields(*object, &names);
  // A stride's formula may name the sizes before it.
  fields.acceptEach("sizes", [&](Fields &own) {
    SizeRules::Size &size = rules.sizes.emplace_back();
    own.require("name", size.name);
    own.require("max", size.max);
    own.accept("divisor", size.divisor);
    own.accept("packed", size.packed);
    if (size.divisor < 1)
      own.fail("'divisor' must be positive");
    if (names.size() == kMaxSizes)
      own.fail("a kernel has at most " + Twine(kMaxSizes) + " sizes");
    if (is_contained(names, size.name) ||
        none_of(launch.args, [&](const LaunchArgument &arg) {
          return !arg.isBuffer() && arg.name == size.name && arg.size == 8;
        }))
      own.fail("'name' must be that of a scalar of 8 bytes in 'args', and of "
               "no other size");
    names.push_back(size.name);
  });
  fields.require("grid", rules.grid);
  fields.accept("operations", rules.operations);
  fields.acceptEach("buffers", [&](Fields &own) {
    SizeRules::Buffer &buffer = rules.buffers.emplace_back();
    readArray(own, buffer);
    own.require("element_bits", buffer.elementBits);
    if (!is_contained({4U, 8U, 16U, 32U, 64U}, buffer.elementBits))
      own.fail("'element_bits' must be 4, 8, 16, 32 or 64");
  });
  fields.acceptEach("tensor_maps", [&](Fields &own) {
    readArray(own, rules.tensorMaps.emplace_back());
  });
  fields.acceptEach("conditions", [&](Fields &own) {
    SizeRules::Condition &condition = rules.conditions.emplace_back();
    condition.max = INT64_MAX;
    own.require("value", condition.value);
    own.require("min", condition.min);
    own.accept("max", condition.max);
    own.require("reason", condition.reason);
    own.accept("limit", condition.isLimit);
  });
  if (std::ssize(rules.buffers) !=
          count_if(launch.args, std::mem_fn(&LaunchArgument::isBuffer)) ||
      !equal(rules.tensorMaps, launch.tensorMaps,
             [](const SizeRules::Array &array, const TensorMap &map) {
               return array.lengths.size() == map.box.size();
             }))
    fields.fail("'buffers' must have an entry for each input and output, and "
                "'tensor_maps' one of the same rank for each tensor map");
  launch.dynamic = std::make_shared<const SizeRules>(std::move(rules));
  return fields.takeError();
}

static void printArray(json::OStream &out, const SizeRules::Array &array) {
  auto quote = [](const Formula &formula) {
    return json::Value(formula.getText());
  };
  printList(out, "lengths", map_range(array.lengths, quote));
  printList(out, "strides", map_range(array.strides, quote));
}

void pumice::printSizeRules(const SizeRules &rules, json::OStream &out) {
  auto printEach = [&](StringRef key, const auto &list, auto print) {
    if (!list.empty())
      out.attributeArray(key, [&] {
        for (const auto &entry : list)
          out.object([&] { print(entry); });
      });
  };
  printEach("sizes", rules.sizes, [&](const SizeRules::Size &size) {
    out.attribute("name", toJsonString(size.name));
    out.attribute("max", size.max);
    out.attribute("divisor", size.divisor);
    if (size.packed)
      out.attribute("packed", size.packed->getText());
  });
  out.attribute("grid", rules.grid.getText());
  if (rules.operations)
    out.attribute("operations", rules.operations->getText());
  printEach("buffers", rules.buffers, [&](const SizeRules::Buffer &buffer) {
    printArray(out, buffer);
    out.attribute("element_bits", buffer.elementBits);
  });
  printEach("tensor_maps", rules.tensorMaps,
            [&](const SizeRules::Array &array) { printArray(out, array); });
  printEach("conditions", rules.conditions,
            [&](const SizeRules::Condition &condition) {
              out.attribute("value", condition.value.getText());
              out.attribute("min", condition.min);
              if (condition.max != INT64_MAX)
                out.attribute("max", condition.max);
              out.attribute("reason", toJsonString(condition.reason));
              if (condition.isLimit)
                out.attribute("limit", true);
            });
}
