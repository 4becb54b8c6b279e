// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice-c/Compile.h"

#include "Environment.h"
#include "LastError.h"
#include "MemoryGuard.h"
#include "mlir/CAPI/Support.h"
#include "pumice/Driver/Explain/Explanation.h"
#include "pumice/Driver/ModuleInput.h"
#include "pumice/Driver/Passes.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/InputFile.h"

using namespace pumice;
using llvm::Error;
using llvm::Expected;

struct PumiceCompiled {
  std::string code, launchFile, remarks;
};

using Action = function_ref<Error(const ModuleInput &)>;

static Error openAndRun(const PumiceSource &source, raw_ostream &log,
                        Action action) {
  if (source.module.length > ModuleInput::kMaxMiB << 20)
    return unsupported("a module may have at most " +
                       Twine(ModuleInput::kMaxMiB) + " MiB; pass large " +
                       "literals as arguments");
  constexpr size_t kMaxBytes = 4096;
  for (auto [what, text] : {std::pair("name", source.name),
                            {"arch", source.arch},
                            {"config", source.config}})
    if (text.length > kMaxBytes)
      return unsupported(Twine("the ") + what + " has over " +
                         Twine(kMaxBytes) + " bytes, which is the limit; " +
                         "check that it is the right text");
  auto file =
      decodeText(llvm::MemoryBuffer::getMemBufferCopy(
                     unwrap(source.module),
                     source.name.length ? unwrap(source.name) : "<module>"),
                 "module");
  if (!file)
    return file.takeError();
  auto input = ModuleInput::open(
      std::move(*file), "",
      {{}, unwrap(source.arch).str(), unwrap(source.config).str()}, log);
  if (!input)
    return input.takeError();
  ModuleOp module = (*input)->getModule();
  // LLVM would end the host over a fault in thread code.
  if (!all_of(module.getOps(), [](Operation &op) {
        auto function = dyn_cast<func::FuncOp>(op);
        return function && function.getNumResults();
      }))
    return invalid("the module must be a function with results, in the "
                   "migraphx dialect; give the one that this was lowered from");
  if (isWorkspaceForbidden() && failed(forbidWorkspace(module)))
    return invalid("");
  std::optional<Error> result;
  if (guardMemory(module, [&] { result = action(**input); }) && result)
    return std::move(*result);
  if (isAbandoned(module.getContext()))
    std::ignore = input->release();
  return unavailable("");
}

/// A failure gets the diagnostics as its text.
static Error withModule(const PumiceSource *source, const void *answer,
                        std::string &log, Action action) {
  auto isNull = [](MlirStringRef text) { return text.length && !text.data; };
  if (!source || !answer ||
      any_of(ArrayRef(
                 {source->module, source->name, source->arch, source->config}),
             isNull))
    return invalid("the source, a part of it or the place for the answer is "
                   "null");
  llvm::raw_string_ostream os(log);
  Error error = openAndRun(*source, os, action);
  if (!error)
    return error;
  FailureInfo failure = takeFailure(std::move(error));
  return llvm::make_error<Failure>(failure.kind,
                                   StringRef(log + failure.text).rtrim().str());
}

int pumiceCompile(const PumiceSource *source, PumiceCompiled **compiled) {
  auto result = std::make_unique<PumiceCompiled>();
  auto compile = [&](const ModuleInput &input) -> Error {
    Expected<CompiledKernel> kernel =
        compileKernel(input.getModule(), input.getOptions());
    if (!kernel)
      return kernel.takeError();
    result->code = std::move(kernel->codeObject);
    llvm::raw_string_ostream os(result->launchFile);
    printLaunchFile(kernel->launch, os);
    return Error::success();
  };
  int status = finish(withModule(source, static_cast<void *>(compiled),
                                 result->remarks, compile));
  if (compiled)
    *compiled = status ? nullptr : result.release();
  return status;
}

void pumiceCompiledDestroy(PumiceCompiled *compiled) { delete compiled; }

static MlirStringRef get(const PumiceCompiled *compiled,
                         std::string PumiceCompiled::*part) {
  return wrap(compiled ? StringRef(compiled->*part) : "");
}

MlirStringRef pumiceCompiledGetCode(const PumiceCompiled *compiled) {
  return get(compiled, &PumiceCompiled::code);
}

MlirStringRef pumiceCompiledGetLaunchFile(const PumiceCompiled *compiled) {
  return get(compiled, &PumiceCompiled::launchFile);
}

MlirStringRef pumiceCompiledGetRemarks(const PumiceCompiled *compiled) {
  return get(compiled, &PumiceCompiled::remarks);
}

int pumiceExplain(const PumiceSource *source, bool asHtml,
                  MlirStringCallback print, void *userData) {
  std::string log, text;
  auto explain = [&](const ModuleInput &input) -> Error {
    Expected<Explanation> explanation = explainKernel(input);
    if (!explanation)
      return explanation.takeError();
    llvm::raw_string_ostream os(text);
    asHtml ? explanation->printHtml(os) : explanation->printText(os);
    return Error::success();
  };
  int status =
      finish(withModule(source, reinterpret_cast<void *>(print), log, explain));
  if (!status)
    print(wrap(StringRef(text)), userData);
  return status;
}
