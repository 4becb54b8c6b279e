// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// libFuzzer targets for Pumice's own parsers; `--parser=NAME` chooses one. What
// a parser accepts is also put to its first use, and where it can be printed it
// must read back the same. Run them with utils/sanitize.

#include "mlir-c/Dialect/Rock.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Parser/Parser.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Driver/Generator/Generator.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using llvm::arrayRefFromStringRef;
using llvm::cantFail;
using llvm::expectedToOptional;

static void require(bool condition, const Twine &property) {
  if (!condition)
    llvm::report_fatal_error("it is not true that " + property);
}

namespace {
/// A context that reports nothing.
struct Session {
  Session() : context(MLIRContext::Threading::DISABLED), muted(&context) {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadDialect<migraphx::MIGraphXDialect>();
  }

  /// A context frees nothing, so this one is replaced now and then.
  static Session &get() {
    static std::optional<Session> session;
    static unsigned uses = 0;
    if (uses++ % 4096 == 0)
      session.emplace();
    return *session;
  }

  OwningOpRef<ModuleOp> makeGemm() {
    return parseSourceString<ModuleOp>(R"(
      !t = !migraphx.shaped<48x48xf32, 48x1>
      func.func @gemm(%a: !t, %b: !t) -> !t attributes {rock.arch = "gfx942",
          rock.enable_splitk_for_tuning} {
        %0 = migraphx.dot %a, %b : !t, !t -> !t
        return %0 : !t
      })",
                                       &context);
  }

  /// It has lengths that follow from others, and strides of every kind.
  OwningOpRef<ModuleOp> makeDynamic(StringRef hints) {
    constexpr StringLiteral kStart = R"(
      !x = !migraphx.shaped<?x8x?x6xf16, ?x?x?x1>
      !w = !migraphx.shaped<16x8x3x3xf16, 72x9x3x1>
      !y = !migraphx.shaped<?x16x?x4xf16, ?x?x4x1>
      !z = !migraphx.shaped<?x?xf16, ?x1>
      func.func @f(%x: !x, %w: !w, %z: !z) -> !z attributes {
          rock.arch = "gfx942", rock.perf_config = "gemm:", rock.size_hints = {
    )";
    constexpr StringLiteral kEnd = R"(
          }} {
        %y = migraphx.convolution %x, %w {padding = [0, 0, 0, 0],
            stride = [2, 1], dilation = [1, 1], group = 1} : !x, !w -> !y
        %flat = migraphx.reshape %y {dims = [0, -1]} : !y -> !z
        %sum = migraphx.add %flat, %z : !z, !z -> !z
        return %sum : !z
      })";
    return parseSourceString<ModuleOp>((kStart + hints + kEnd).str(), &context);
  }

  MLIRContext context;
  MutedDiagnostics muted;
};
} // namespace

static void fuzzShapedType(StringRef text) {
  MLIRContext *context = &Session::get().context;
  auto type = dyn_cast_or_null<migraphx::MIXRShapedType>(
      parseType(("!migraphx.shaped<" + text + ">").str(), context));
  if (!type)
    return;
  require(parseType(llvm::formatv("{0}", type).str(), context) == type,
          "a printed type reads back");
  if (!type.isStatic())
    return;
  require(type.getSpanInBytes() > 0, "a type takes some bytes");
  require(!type.isStandard() || type.isPacked(), "a standard type is packed");
  require(!type.isPacked() || type.getSpan() == type.getNumElements(),
          "a packed type has no gaps");
}

static void fuzzArch(StringRef text) {
  std::optional<Arch> arch = expectedToOptional(parseArch(text));
  if (!arch)
    return;
  require(text.contains(arch->target->chip), "an arch names its chip");
  // It is copied into tuning keys, which are rows of a table.
  require(all_of(text, llvm::isPrint), "an arch is printable");
}

static void fuzzConfig(StringRef text) {
  if (auto config = expectedToOptional(PerfConfig::parse(text)))
    require(cantFail(PerfConfig::parse(config->str())).str() == config->str(),
            "a printed config reads back");
}

/// The client splits a table's file, at line feeds and at each row's last tab.
static void fuzzTuningTable(StringRef text) {
  OwningOpRef<ModuleOp> module = Session::get().makeGemm();
  require(succeeded(lowerToKernel(*module)), "the gemm is lowered");
  MlirRockTuningTable table = mlirRockTuningTableCreate();
  for (StringRef row : llvm::split(text, '\n')) {
    auto [key, config] = row.rsplit('\t');
    mlirRockTuningUpdateTable(table, wrap(key), wrap(config), 1);
  }
  if (mlirRockTuningSetFromTable(table, wrap(*module))) {
    Operation &kernel = module->front();
    StringRef config = kernel.getAttrOfType<StringAttr>(rock::kPerfConfigAttr);
    require(text.contains(config), "a hit comes from the table");
    bool parses = !errorToBool(PerfConfig::parse(config).takeError());
    require(
        !parses ||
            !errorToBool(printKernel(*module, TextForm::Tile, {}).takeError()),
        "a config that parses can be tiled with");
  }
  mlirRockTuningTableDestroy(table);
}

static void fuzzProblemLine(StringRef line) {
  auto text = expectedToOptional(generateModule(line, "", llvm::nulls()));
  if (!text)
    return;
  MLIRContext *context = &Session::get().context;
  MutedDiagnostics muted(context);
  auto module = parseSourceString<ModuleOp>(*text, context);
  if (module && succeeded(lowerToKernel(*module)))
    return;
  FailureInfo failure = muted.getError();
  require(failure.kind == FailureKind::Unsupported,
          "a generated module is valid: " + failure.text);
}

static void fuzzSizeHints(StringRef hints) {
  Session &session = Session::get();
  OwningOpRef<ModuleOp> module = session.makeDynamic(hints);
  if (!module || failed(lowerToKernel(*module)))
    return;
  MutedDiagnostics muted(&session.context);
  auto text = expectedToOptional(printKernel(*module, TextForm::Tile, {}));
  bool isGood = text && parseSourceString<ModuleOp>(*text, &session.context);
  require(isGood || muted.getError().kind == FailureKind::Unsupported,
          "a kernel with hints is tiled, and reads back when printed");
}

static void fuzzFormula(StringRef text) {
  const std::vector<std::string> names = {"m", "n", "maximum"};
  auto formula = expectedToOptional(Formula::parse(text, names));
  if (!formula)
    return;
  auto spell = [&](const char *format) {
    return cantFail(Formula::parse(llvm::formatv(format, text).str(), names));
  };
  Formula nested = spell("max(({0}), {0})");
  Formula rejoined = spell("m // ({0}) * ({0}) + m % ({0})");
  for (int64_t n : {int64_t(0), int64_t(1), int64_t(1) << 30, INT64_MAX}) {
    const int64_t values[] = {7, n, 100};
    require(nested.evaluate(values) == formula->evaluate(values),
            "brackets keep a formula's value");
    require(rejoined.evaluate(values).value_or(7) == 7,
            "a quotient and a remainder make up the dividend");
  }
}

static void fuzzNpy(StringRef bytes) {
  std::optional<NpyArray> array = expectedToOptional(parseNpy(bytes));
  if (!array)
    return;
  std::string printed;
  llvm::raw_string_ostream os(printed);
  printNpy(*array, os);
  NpyArray read = cantFail(parseNpy(printed));
  require(read.type == array->type && read.shape == array->shape &&
              read.bytes == array->bytes,
          "a printed array reads back");
}

static const CompiledKernel &getKernel() {
  static CompiledKernel kernel =
      cantFail(compileKernel(*Session::get().makeGemm(), {}));
  return kernel;
}

static const CompiledKernel &getDynamicKernel() {
  static CompiledKernel kernel = cantFail(compileKernel(
      *Session::get().makeDynamic(R"(arg0_length0 = {name = "n", typical = 2},
          arg0_length2 = {name = "h", typical = 9})"),
      {}));
  return kernel;
}

/// The limit stops a kernel early, since a launch is mostly set up by then.
static void startLaunch(const LaunchFile &launch, StringRef codeObject,
                        uint64_t stepLimit) {
  sim::Options options;
  options.stepLimit = stepLimit;
  options.threads = 1;
  llvm::consumeError(
      sampleLaunch(launch, arrayRefFromStringRef(codeObject), options)
          .takeError());
}

static std::string print(const LaunchFile &launch) {
  std::string text;
  llvm::raw_string_ostream os(text);
  printLaunchFile(launch, os);
  return text;
}

static void fuzzLaunchFile(StringRef text) {
  std::optional<LaunchFile> launch = expectedToOptional(parseLaunchFile(text));
  if (!launch)
    return;
  std::string printed = print(*launch);
  require(print(cantFail(parseLaunchFile(printed))) == printed,
          "a printed launch file reads back");
  const CompiledKernel &kernel =
      launch->dynamic ? getDynamicKernel() : getKernel();
  std::vector<int64_t> own = getSizes(*launch);
  for (auto &sizes : {own, std::vector(own.size(), kDefaultSize)})
    if (auto bound = expectedToOptional(bindSizes(*launch, sizes)))
      startLaunch(*bound, kernel.codeObject, /*stepLimit=*/10);
}

/// The words of `--size`.
static void fuzzSizes(StringRef text) {
  const CompiledKernel &kernel = getDynamicKernel();
  auto words = llvm::to_vector_of<std::string>(llvm::split(text, ','));
  auto bound = expectedToOptional(bindNamedSizes(kernel.launch, words));
  if (!bound || !bound->grid[0])
    return;
  auto read = expectedToOptional(parseLaunchFile(print(*bound)));
  require(read.has_value(), "the launch file at these sizes reads back");
  require(print(cantFail(bindSizes(*read, getSizes(*read)))) == print(*bound),
          "sizes that were taken are taken again");
  startLaunch(*bound, kernel.codeObject, /*stepLimit=*/10);
}

static void fuzzCodeObject(StringRef bytes) {
  LaunchFile launch = getKernel().launch;
  launch.arch.clear();
  launch.waveSize = 0;
  launch.grid = {1, 1, 1};
  launch.block = {64, 1, 1};
  launch.args.clear();
  startLaunch(launch, bytes, /*stepLimit=*/200);
}

static constexpr std::pair<StringLiteral, void (*)(StringRef)> kParsers[] = {
    {"shaped-type", fuzzShapedType},
    {"arch", fuzzArch},
    {"config", fuzzConfig},
    {"tuning-table", fuzzTuningTable},
    {"problem-line", fuzzProblemLine},
    {"size-hints", fuzzSizeHints},
    {"formula", fuzzFormula},
    {"sizes", fuzzSizes},
    {"npy", fuzzNpy},
    {"launch-file", fuzzLaunchFile},
    {"code-object", fuzzCodeObject},
};

static void (*chosen)(StringRef);

// NOLINTBEGIN(readability-identifier-naming): libFuzzer gives these names.
extern "C" int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  for (StringRef word : ArrayRef(*argv, *argc))
    for (auto [name, fuzz] : kParsers)
      if (word == ("--parser=" + name).str())
        chosen = fuzz;
  if (chosen)
    return 0;
  llvm::errs() << "pass --parser=NAME, with one of: "
               << llvm::join(llvm::make_first_range(kParsers), " ") << "\n";
  exit(1);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  chosen(StringRef(data, size));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
