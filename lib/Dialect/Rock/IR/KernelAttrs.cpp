// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The attributes of a kernel function. Each has a typed form, and a string that
// clients and stored modules may give instead.

#include "pumice/Dialect/Rock/IR/Rock.h"

#include "mlir/IR/DialectImplementation.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace pumice;
using namespace pumice::rock;

Attribute rock::getKernelAttr(Operation *op, StringRef name) {
  for (; op; op = op->getParentOp())
    for (StringRef spelling : {name, name.split('.').second})
      if (Attribute attr = op->getAttr(spelling))
        return attr;
  return {};
}

FailureOr<func::FuncOp> rock::getOnlyFunction(ModuleOp module) {
  auto functions = to_vector(module.getOps<func::FuncOp>());
  if (functions.size() != 1)
    return emitError(module.getLoc(), "expected one function, but found ")
           << functions.size() << "; put each kernel in a module of its own";
  return functions[0];
}

/// Parses `<"text">`, and then the text.
template <typename Parsed>
static FailureOr<Parsed>
parseQuoted(AsmParser &parser, std::string &text,
            llvm::Expected<Parsed> (*parse)(StringRef)) {
  Location loc = parser.getEncodedSourceLoc(parser.getCurrentLocation());
  if (parser.parseLess() || parser.parseString(&text) || parser.parseGreater())
    return failure();
  llvm::Expected<Parsed> parsed = parse(text);
  if (!parsed)
    return emitFailure(loc, parsed.takeError());
  return std::move(*parsed);
}

static void printQuoted(AsmPrinter &printer, StringRef text) {
  printer << '<';
  printer.printString(text);
  printer << '>';
}

//===----------------------------------------------------------------------===//
// The target
//===----------------------------------------------------------------------===//

llvm::hash_code pumice::hash_value(const Arch &arch) {
  return llvm::hash_combine(arch.target, arch.features);
}

Attribute TargetAttr::parse(AsmParser &parser, Type) {
  std::string name;
  FailureOr<Arch> arch = parseQuoted(parser, name, parseArch);
  return failed(arch) ? nullptr : get(parser.getContext(), name, *arch);
}

void TargetAttr::print(AsmPrinter &printer) const {
  printQuoted(printer, getName());
}

StringRef rock::getArchName(Operation *op) {
  Attribute attr = getKernelAttr(op, kArchAttr);
  if (auto target = dyn_cast_or_null<TargetAttr>(attr))
    return target.getName();
  auto text = dyn_cast_or_null<StringAttr>(attr);
  return text ? text.getValue() : "";
}

FailureOr<Arch> rock::getArch(Operation *op) {
  if (auto target = dyn_cast_or_null<TargetAttr>(getKernelAttr(op, kArchAttr)))
    return target.getValue();
  StringRef name = getArchName(op);
  if (name.empty())
    return emitError(op->getLoc(), "the kernel names no target; set rock.arch "
                                   "or pass --arch, for example --arch gfx942");
  llvm::Expected<Arch> arch = parseArch(name);
  if (!arch)
    return emitFailure(op->getLoc(), arch.takeError());
  return std::move(*arch);
}

//===----------------------------------------------------------------------===//
// The config
//===----------------------------------------------------------------------===//

llvm::hash_code pumice::hash_value(const PerfConfig &config) {
  return llvm::hash_combine(config.mPerBlock, config.nPerBlock,
                            config.kPerBlock, config.numWaves);
}

Attribute ConfigAttr::parse(AsmParser &parser, Type) {
  std::string text;
  FailureOr<PerfConfig> config = parseQuoted(parser, text, PerfConfig::parse);
  return failed(config) ? nullptr : get(parser.getContext(), *config);
}

void ConfigAttr::print(AsmPrinter &printer) const {
  printQuoted(printer, getValue().str());
}

std::string rock::getConfigText(Operation *op) {
  Attribute attr = getKernelAttr(op, kPerfConfigAttr);
  if (auto config = dyn_cast_or_null<ConfigAttr>(attr))
    return config.getValue().str();
  auto text = dyn_cast_or_null<StringAttr>(attr);
  return text ? text.str() : "";
}

FailureOr<std::optional<PerfConfig>> rock::getConfig(Operation *op) {
  if (auto config = op->getAttrOfType<ConfigAttr>(kPerfConfigAttr))
    return std::optional(config.getValue());
  auto text = op->getAttrOfType<StringAttr>(kPerfConfigAttr);
  if (!text || text.empty())
    return std::optional<PerfConfig>();
  llvm::Expected<PerfConfig> config = PerfConfig::parse(text.getValue());
  if (!config)
    return emitFailure(op->getLoc(), config.takeError());
  return std::optional(*config);
}

//===----------------------------------------------------------------------===//
// The convolution
//===----------------------------------------------------------------------===//

/// Version 1 of the dialect wrote the flags of the tuning key.
static ConvolutionAttr readFlags(StringAttr text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text.getValue(), words);
  llvm::StringMap<StringRef> flags;
  for (size_t i = 0; i + 1 < words.size(); i += 2)
    flags[words[i].drop_front()] = words[i + 1];
  auto read = [](StringRef word) {
    int64_t number = 0;
    return llvm::to_integer(word, number) ? number : 0;
  };
  auto readAxes = [&](StringRef first, StringRef others) {
    SmallVector<int64_t> axes = {read(flags.lookup(first))};
    for (StringRef word : llvm::split(flags.lookup(others), 'x'))
      axes.push_back(read(word));
    return DenseI64ArrayAttr::get(text.getContext(), axes);
  };
  return ConvolutionAttr::get(
      text.getContext(), flags.lookup("F") == "2", flags.lookup("f"),
      flags.lookup("I"), flags.lookup("O"), read(flags.lookup("n")),
      read(flags.lookup("c")), read(flags.lookup("k")), read(flags.lookup("g")),
      readAxes("H", "W"), readAxes("y", "x"), readAxes("p", "q"),
      readAxes("u", "v"), readAxes("l", "j"));
}

ConvolutionAttr rock::getConvolution(Operation *op) {
  Attribute attr = op->getAttr(kConvolutionAttr);
  if (auto text = dyn_cast_or_null<StringAttr>(attr); text && !text.empty())
    return readFlags(text);
  return dyn_cast_or_null<ConvolutionAttr>(attr);
}
