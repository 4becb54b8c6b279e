// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The HIP file around a kernel's statements: how to build and launch it, and
// the guards against a build that would give wrong results.

#include "Source.h"

#include "Errata.h"
#include "Statements.h"
#include "pumice/Target/Hip/Hip.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using namespace pumice::hip;
using llvm::formatv;

static std::string toIdentifier(StringRef name) {
  std::string identifier = name.str();
  std::ranges::replace_if(identifier, std::not_fn(llvm::isAlnum), '_');
  return identifier;
}

/// Whether a function at file scope can have this name.
static bool isFreeIdentifier(StringRef name) {
  static constexpr StringLiteral kTaken =
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch "
      "char char16_t char32_t char8_t class co_await co_return co_yield compl "
      "concept const const_cast consteval constexpr constinit continue "
      "decltype default delete do double dynamic_cast else enum explicit "
      "export extern false float for friend goto if inline int linux long main "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq "
      "private protected public pumice_kernels register reinterpret_cast "
      "requires return short signed sizeof static static_assert static_cast "
      "std struct switch template this thread_local throw true try typedef "
      "typeid typename typeof union unix unsigned using virtual void volatile "
      "wchar_t while xor xor_eq";
  return llvm::isAlpha(name[0]) && name == toIdentifier(name) &&
         !is_contained(llvm::split(kTaken, ' '), name);
}

static std::string quote(StringRef text) {
  std::string quoted = "\"";
  llvm::raw_string_ostream os(quoted);
  // A line break would also end a comment, and `??` can start a trigraph.
  for (char c : text)
    (c == '?' ? os << '\\' : os).write_escaped(StringRef(&c, 1));
  return quoted + "\"";
}

static std::vector<std::string> getFlags(const Arch &arch, bool usesLibrary) {
  std::string target = arch.target->chip.str();
  for (StringRef feature : getChipFeatures(arch))
    target += (":" + feature.drop_front() + feature.take_front()).str();
  std::vector<std::string> flags = {"-xhip",
                                    "--offload-arch=" + target,
                                    "--cuda-device-only",
                                    "--no-gpu-bundle-output",
                                    "-nogpuinc",
                                    "-O3"};
  // Generic targets need version 6; older runtimes load only version 5.
  if (!arch.target->chip.ends_with("generic"))
    flags.emplace_back("-mcode-object-version=5");
  if (!usesLibrary) {
    flags.emplace_back("-nogpulib");
    return flags;
  }
  flags.emplace_back("--hip-device-lib-path=" PUMICE_DEVICE_LIBS);
  // By name, since a library older than the chip has no settings file for it,
  // and ocml only tells gfx9 and later from older chips.
  for (StringRef file :
       {"ocml", "oclc_daz_opt_off", "oclc_finite_only_off",
        "oclc_unsafe_math_off", "oclc_correctly_rounded_sqrt_off",
        "oclc_isa_version_900"})
    flags.push_back(("--hip-device-lib=" + file + ".bc").str());
  return flags;
}

static void printHeading(const ThreadKernel &kernel, const Source &source,
                         raw_ostream &os) {
  os << "// The kernel " << quote(kernel.getName()) << " for "
     << kernel.arch.target->chip << ", printed by Pumice.\n";
  if (!kernel.perfConfig.empty())
    os << "// Config: " << quote(kernel.perfConfig) << "\n";
  os << "//\n// Launch "
     << (kernel.dynamic ? "grid(sizes)" : std::to_string(kernel.grid))
     << " workgroups of " << kernel.block << " threads, with no dynamic LDS.\n";
  if (rock::DynamicAttr dynamic = kernel.dynamic) {
    for (auto [index, size] : enumerate(dynamic.getSizes()))
      os << formatv("// arg{0} is the size {1}: a multiple of {2} up to {3}.\n",
                    dynamic.getBuffers().size() + index, size.getName(),
                    size.getDivisor(), size.getMax());
    os << "// The launch file lists what else the sizes must satisfy.\n";
  }
  for (int64_t index : kernel.zeroPrefill)
    os << "// Fill arg" << index << " with zeros before each launch.\n";
  if (kernel.workspaceBytes)
    os << "// It has a workspace of " << kernel.workspaceBytes
       << " bytes. Two launches on one device must not\n// overlap, and after "
          "one that did not finish, load the code again.\n";

  os << "//\n// It needs no header. To make a code object of it"
     << (needsPaddingCompiler(kernel) ? ", given what the #error below asks"
                                      : "")
     << ":\n//\n";
  std::vector<std::string> words = source.flags,
                           cures = getErrataFlags(kernel.arch.target->family);
  llvm::append_range(words, cures);
  words.emplace_back("FILE -o FILE.hsaco");
  std::string line = "//   clang-22";
  for (const std::string &word : words) {
    if (line.size() + word.size() >= 80)
      os << std::exchange(line, "//    ") << "\n";
    line += " " + word;
  }
  os << line << "\n//\n";
  if (!cures.empty())
    os << "// Keep the -Xclang and -mllvm flags in any build: without them, "
          "clang 22\n// makes code that can go wrong on this chip.\n";
  os << "// `pumice wait-states FILE.hsaco` finds any wait states that clang "
        "22 has\n"
        "// missed. `pumice compile --route hip` leaves none out.\n\n";
}

static void printGuards(const Family &family, raw_ostream &os) {
  SmallVector<StringRef> chips;
  os << "// The descriptor words, matrix instructions and LDS plan hold for "
        "one "
        "family.\n#if defined(__HIP_DEVICE_COMPILE__)";
  for (const Target &target : getTargets()) {
    if (&target.family != &family)
      continue;
    os << (chips.size() % 2 ? " && " : " && \\\n    ") << "!defined(__"
       << toIdentifier(target.chip) << "__)";
    chips.push_back(target.chip);
  }
  os << formatv(R"(
#error "this kernel is for {0} ({1}); have Pumice print it again for this chip"
#endif
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "this kernel relies on infinities and on rounding; build it without fast math"
#endif

)",
                family.name, llvm::join(chips, ", "));
}

static constexpr const char *kPaddingGuard =
    R"(#if defined(__HIP_DEVICE_COMPILE__) && !defined({1})
#error "clang 22 leaves out wait states and other workarounds that {0} needs; build with 'pumice compile --route hip', or define {1} if your compiler has them all"
#endif

)";

/// No macro gives the wave size, so the optimiser must drop a call that is an
/// error if it stays.
static constexpr const char *kWaveGuardDeclaration = R"(
__attribute__((device, error("this kernel needs waves of {0} lanes"))) void
wrong_wave_size();
)";
static constexpr const char *kWaveGuard =
    R"(  if (__builtin_amdgcn_wavefrontsize() != wave_size) {
#ifdef __OPTIMIZE__
    wrong_wave_size();
#endif
    __builtin_trap();
  }
)";

/// Declares the grid, and starts a list of constants. The names of sizes get a
/// prefix, as they may be words of C++.
static std::string declareGrid(const ThreadKernel &kernel) {
  constexpr StringLiteral kConstants = "inline constexpr unsigned ";
  if (!kernel.dynamic || !kernel.dynamic.getGrid())
    return formatv("{0}grid = {1}, ", kConstants, kernel.grid);
  std::string formula = toFormula(kernel.dynamic.getGrid().getValue()), value;
  for (StringRef rest = formula; !rest.empty();) {
    StringRef word =
        rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    // No dividend of a grid is negative.
    if (word.empty() && rest.starts_with("//"))
      rest = rest.drop_front();
    if (word.empty())
      word = rest.take_front();
    value += (isSizeName(word) ? "size_" : "") + word.str();
    rest = rest.drop_front(word.size());
  }
  auto parameters =
      map_to_vector(kernel.dynamic.getSizes(), [](rock::SizeAttr size) {
        return "[[maybe_unused]] long long size_" + size.getName().str();
      });
  return formatv(
      R"(constexpr long long min(long long a, long long b) {{ return a < b ? a : b; }
constexpr long long max(long long a, long long b) {{ return a < b ? b : a; }
constexpr long long grid({0}) {{
  return {1};
}
{2})",
      llvm::join(parameters, ", "), value, kConstants);
}

FailureOr<Source> hip::printSource(ThreadKernel &kernel) {
  kernel.secureBufferAccesses();
  avoidErrata(kernel);
  LLVM::LLVMFuncOp function = kernel.function;
  Declarations declarations(function.getLoc());
  if (!function.getBody().hasOneBlock())
    declarations.refuse("a kernel with branches in place of scf");
  std::string statements =
      declarations.hasFailed() ? "" : printStatements(function, declarations);
  if (declarations.hasFailed())
    return failure();

  Source source{"", getFlags(kernel.arch, declarations.usesDeviceLibrary())};
  llvm::raw_string_ostream os(source.text);
  const Family &family = kernel.arch.target->family;
  printHeading(kernel, source, os);
  printGuards(family, os);
  if (needsPaddingCompiler(kernel))
    os << formatv(kPaddingGuard, kernel.arch.target->chip, kPadsMacro);

  bool isFree = isFreeIdentifier(kernel.getName());
  std::string name = (isFree ? "" : "kernel_") + toIdentifier(kernel.getName());
  os << formatv(R"(namespace pumice_kernels::{0} {{

{1}block = {2}, wave_size = {3};
inline constexpr bool any_wave_size = {4};
inline constexpr unsigned workspace_bytes = {5};

)",
                name, declareGrid(kernel), kernel.block, family.waveSize,
                kernel.anyWaveSize, kernel.workspaceBytes);
  declarations.print(os);
  if (!kernel.anyWaveSize)
    os << formatv(kWaveGuardDeclaration, family.waveSize);

  SmallVector<std::string> arguments, parameters;
  for (auto [index, type] : enumerate(function.getArgumentTypes()))
    parameters.push_back((type.isInteger() ? "long long " : "void *") +
                         arguments.emplace_back("arg" + std::to_string(index)));
  std::string signature = "(" + llvm::join(parameters, ", ") + ")";
  os << formatv(R"(
static __attribute__((device, always_inline)) void
run{0} {{
#pragma clang fp contract(off)
{1}{2}}

} // namespace pumice_kernels::{3}

)",
                signature, kernel.anyWaveSize ? "" : kWaveGuard, statements,
                name);

  std::string head = formatv("extern \"C\" __attribute__((global, "
                             "amdgpu_flat_work_group_size({0}, {0}))) void\n"
                             "{1}{2}",
                             kernel.block, name, signature);
  if (!isFree)
    os << head << " __asm(" << quote(kernel.getName()) << ");\n";
  os << formatv("{0} {{\n  pumice_kernels::{1}::run({2});\n}\n", head, name,
                llvm::join(arguments, ", "));
  return source;
}

FailureOr<std::string> pumice::printHipSource(ModuleOp module) {
  FailureOr<ThreadKernel> kernel = ThreadKernel::find(module);
  if (failed(kernel))
    return failure();
  FailureOr<Source> source = printSource(*kernel);
  if (failed(source))
    return failure();
  return std::move(source->text);
}
