// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Places.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace pumice;
using llvm::formatv;

std::string Explanation::Place::describe() const {
  if (!line)
    return name;
  return formatv("{0}{1}line {2}", name, name.empty() ? "" : ", ", line);
}

std::string Explanation::Place::introduce() const {
  return StringRef(source).contains(name) && line
             ? formatv("line {0}", line).str()
             : describe();
}

namespace {
struct Spot {
  FileLineColLoc loc;
  /// The source before and from it; empty if it points into another file.
  StringRef before = {}, after = {};

  /// For a place in another file, that file's name stands for its source.
  Places::Place getForeignPlace(std::string name) const;
};
} // namespace

static Spot locate(Location loc, const llvm::SourceMgr &sources) {
  constexpr size_t kReach = 400;
  Spot spot = {loc->findInstanceOf<FileLineColLoc>()};
  const llvm::MemoryBuffer &file = *sources.getMemoryBuffer(1);
  if (!spot.loc || spot.loc.getFilename() != file.getBufferIdentifier() ||
      isBytecode(file))
    return spot;
  const char *line =
      sources.getBufferInfo(1).getPointerForLineNumber(spot.loc.getLine());
  if (!line || !spot.loc.getColumn())
    return spot;
  StringRef rest(line, file.getBufferEnd() - line);
  size_t column = spot.loc.getColumn() - 1;
  spot.before = rest.take_front(column).take_back(kReach);
  spot.after = rest.substr(column, kReach).take_until([](char c) {
    return c == '\n' || c == '\r';
  });
  return spot;
}

static std::string shorten(StringRef text) {
  constexpr size_t kMaxLength = 88;
  return llvm::json::fixUTF8(text.take_front(kMaxLength)) +
         (text.size() > kMaxLength ? "..." : "");
}

Places::Place Spot::getForeignPlace(std::string name) const {
  return {0, std::move(name),
          loc ? shorten(formatv("{0}:{1}",
                                llvm::sys::path::filename(loc.getFilename()),
                                loc.getLine())
                            .str())
              : ""};
}

static Places::Place describeArgument(unsigned index, const Spot &spot) {
  StringRef text = spot.after;
  if (!text.starts_with("%"))
    return spot.getForeignPlace(formatv("argument {0}", index));
  size_t end = text.find_first_of("<,)");
  if (text.substr(end).starts_with("<"))
    end = std::min(text.find('>'), text.size()) + 1;
  return {spot.loc.getLine(), shorten(text.split(':').first.rtrim()),
          shorten(text.take_front(end))};
}

/// An op's location is that of its name, which follows those of its results.
static Places::Place describeOp(Operation *op, const Spot &spot) {
  std::string name = op->getName().getStringRef().str();
  if (spot.after.empty())
    return spot.getForeignPlace(name);
  StringRef results;
  if (spot.before.rtrim().ends_with("="))
    results = spot.before.substr(spot.before.rfind('%'));
  return {spot.loc.getLine(), name,
          shorten((results + spot.after.split(" : ").first).str())};
}

Places::Places(FunctionOpInterface function, const llvm::SourceMgr &sources) {
  for (BlockArgument argument : function.getArguments()) {
    Spot spot = locate(argument.getLoc(), sources);
    buffers.push_back(describeArgument(argument.getArgNumber(), spot));
    if (spot.loc)
      byLocation.try_emplace(spot.loc, buffers.back());
  }
  function.getFunctionBody().walk([&](Operation *op) {
    Spot spot = locate(op->getLoc(), sources);
    if (!spot.loc)
      return;
    Place place = describeOp(op, spot);
    byLine.try_emplace(spot.loc.getLine(), place);
    // A front end may give one location to several ops.
    auto [known, isNew] = byLocation.try_emplace(spot.loc, place);
    if (!isNew && known->second.name != place.name)
      known->second.name.clear();
  });
  Operation *last = function.getFunctionBody().back().getTerminator();
  for (auto [index, result] : enumerate(last->getOperands())) {
    buffers.push_back(get(result.getLoc()));
    buffers.back().name = formatv("result {0}", index);
  }
}

Places::Place Places::get(Location loc) const {
  auto file = loc->findInstanceOf<FileLineColLoc>();
  return file ? byLocation.lookup(file) : Place();
}

Places::Place Places::getBuffer(unsigned index) const {
  return index < buffers.size() ? buffers[index] : Place();
}
