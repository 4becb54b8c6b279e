// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A client of the C API that does what MIGraphX does: one registry and one
// thread pool, a new context for each sequence of calls, and ops built by name.

#ifndef PUMICE_TEST_CAPI_CLIENT_H
#define PUMICE_TEST_CAPI_CLIENT_H

#include <mlir-c/Dialect/RockEnums.h>

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Diagnostics.h>
#include <mlir-c/Dialect/MIGraphX.h>
#include <mlir-c/Dialect/Rock.h>
#include <mlir-c/IR.h>
#include <mlir-c/IntegerSet.h>
#include <mlir-c/Pass.h>
#include <mlir-c/RegisterRocMLIR.h>
#include <mlir-c/Support.h>
#include <pumice-c/Lds.h>

#include <elf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define API MLIR_MIGRAPHX_DIALECT_API_VERSION
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/// Ends the test unless `condition` holds.
#define REQUIRE(condition)                                                     \
  ((condition) ? (void)0                                                       \
               : (fflush(stdout),                                              \
                  fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__,   \
                          #condition),                                         \
                  exit(1)))

static MlirDialectRegistry registry;
static MlirLlvmThreadPool threadPool;

static inline void startClient(void) {
  registry = mlirDialectRegistryCreate();
  mlirRegisterRocMLIRDialects(registry);
  mlirRegisterRocMLIRPasses();
  threadPool = mlirLlvmThreadPoolCreate();
}

typedef struct Text {
  char data[1 << 14];
  size_t length;
} Text;

static inline void appendText(MlirStringRef part, void *text) {
  Text *to = text;
  size_t room = sizeof(to->data) - 1 - to->length;
  size_t length = part.length < room ? part.length : room;
  memcpy(to->data + to->length, part.data, length);
  to->data[to->length += length] = 0;
}

static inline MlirStringRef ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

/// A module, its context, and all that was reported about it.
typedef struct Program {
  MlirContext context;
  MlirModule module;
  MlirBlock body;
  Text log;
  /// Of the first error.
  PumiceStatus status;
} Program;

static inline MlirLogicalResult record(MlirDiagnostic diagnostic, void *data) {
  static const char *const severities[] = {
      "error: ", "warning: ", "note: ", "remark: "};
  Program *program = data;
  appendText(ref(severities[mlirDiagnosticGetSeverity(diagnostic)]),
             &program->log);
  mlirDiagnosticPrint(diagnostic, appendText, &program->log);
  appendText(ref("\n"), &program->log);
  if (program->status == PumiceStatusSuccess)
    program->status = pumiceDiagnosticGetStatus(diagnostic);
  return mlirLogicalResultSuccess();
}

static inline Program *createProgram(void) {
  Program *program = calloc(1, sizeof(Program));
  program->context = mlirContextCreateWithRegistry(registry, false);
  mlirContextSetThreadPool(program->context, threadPool);
  mlirContextLoadAllAvailableDialects(program->context);
  mlirContextAttachDiagnosticHandler(program->context, record, program, NULL);
  return program;
}

static inline void destroyProgram(Program *program) {
  if (!mlirModuleIsNull(program->module))
    mlirModuleDestroy(program->module);
  mlirContextDestroy(program->context);
  free(program);
}

static inline Program *parseProgram(const char *text) {
  Program *program = createProgram();
  program->module = mlirModuleCreateParse(program->context, ref(text));
  fputs(program->log.data, stderr);
  REQUIRE(!mlirModuleIsNull(program->module));
  return program;
}

static inline Program *readProgram(const char *path) {
  static _Thread_local char text[1 << 20];
  FILE *file = fopen(path, "r");
  REQUIRE(file);
  text[fread(text, 1, sizeof(text) - 1, file)] = 0;
  fclose(file);
  return parseProgram(text);
}

static inline MlirOperation getFunction(Program *program) {
  return mlirBlockGetFirstOperation(mlirModuleGetBody(program->module));
}

static inline void setText(Program *program, const char *name,
                           const char *value) {
  mlirOperationSetAttributeByName(
      getFunction(program), ref(name),
      mlirStringAttrGet(program->context, ref(value)));
}

static inline Text printProgram(Program *program) {
  Text text = {"", 0};
  mlirOperationPrint(mlirModuleGetOperation(program->module), appendText,
                     &text);
  return text;
}

//===----------------------------------------------------------------------===//
// Pipelines
//===----------------------------------------------------------------------===//

static inline bool runAndDestroy(MlirPassManager passes, Program *program) {
  MlirLogicalResult result =
      mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(program->module));
  mlirPassManagerDestroy(passes);
  return mlirLogicalResultIsSuccess(result);
}

static inline bool runHighLevel(Program *program) {
  MlirPassManager passes = mlirPassManagerCreate(program->context);
  mlirMIGraphXAddHighLevelPipeline(passes);
  return runAndDestroy(passes, program);
}

static inline bool runBackend(Program *program, const char *arch,
                              const char *config) {
  MlirPassManager passes = mlirPassManagerCreate(program->context);
#if API == 4
  (void)config;
  mlirMIGraphXAddBackendPipeline(passes, arch);
#else
  // What follows `optLevel` is garbage before API 7.
  MlirMIGraphXBackendOptions options;
  memset(&options, 0xab, sizeof(options));
  options.arch = arch;
  options.perfConfig = config;
  options.optLevel = 3;
#if API >= 7
  options.maxLiveValuesPerBlock = 1;
#endif
  mlirMIGraphXAddBackendPipeline(passes, &options);
#endif
  return runAndDestroy(passes, program);
}

typedef struct Config {
  char text[ROCMLIR_TUNING_PARAM_STRING_BUFSZ];
} Config;

static inline Config getConfig(MlirRockTuningSpace space, unsigned index) {
  Config config;
  MlirRockTuningParam param = mlirRockTuningParamCreate();
  REQUIRE(mlirRockTuningParamGet(space, index, param));
  REQUIRE(mlirRockTuningParamToString(param, config.text, sizeof(config.text)) <
          sizeof(config.text));
  mlirRockTuningParamDestroy(param);
  return config;
}

static inline Config getFirstConfig(Program *lowered) {
  MlirRockTuningSpace space = mlirRockTuningSpaceCreate(
      lowered->module, RocmlirTuningParamSetKindQuick);
  Config config = getConfig(space, 0);
  mlirRockTuningSpaceDestroy(space);
  return config;
}

typedef struct Kernel {
  char *code;
  size_t size;
  uint32_t block, grid;
  size_t numPrefills, prefills[8];
} Kernel;

/// MIGraphX's compile sequence. A null `config` takes the first of the space.
static inline Kernel compile(Program *program, const char *arch,
                             const char *config) {
  bool isLowered = runHighLevel(program);
  Config first;
  if (isLowered && !config) {
    first = getFirstConfig(program);
    config = first.text;
  }
  if (!isLowered || !mlirRockTuningSetFromStr(program->module, ref(config)) ||
      !runBackend(program, arch, config)) {
    fprintf(stderr, "%s with %s:\n%s", arch, config, program->log.data);
    REQUIRE(!"the module compiles");
  }

  Kernel kernel = {0};
  REQUIRE(mlirGetBinary(program->module, &kernel.size, NULL));
  kernel.code = malloc(kernel.size);
  REQUIRE(mlirGetBinary(program->module, NULL, kernel.code));
  uint32_t attrs[4] = {0, 0, 99, 99};
  mlirGetKernelAttrs(program->module, attrs);
  REQUIRE(attrs[2] == (API == 4 ? 99 : 1) && attrs[3] == 99);
  kernel.block = attrs[0];
  kernel.grid = attrs[1];

  MlirAttribute values[COUNT(kernel.prefills)];
  kernel.numPrefills = mlirGetNumPrefillArgs(program->module);
  REQUIRE(kernel.numPrefills <= COUNT(values));
  mlirGetPrefillArgsInfo(program->module, kernel.prefills, values,
                         kernel.numPrefills);
  for (size_t i = 0; i < kernel.numPrefills; ++i)
    REQUIRE(mlirAttributeIsAFloat(values[i]) &&
            mlirFloatAttrGetValueDouble(values[i]) == 0);
  REQUIRE(mlirGetNumAuxBuffers(program->module) == 0);
  // With none to describe, it must not touch the arrays.
  mlirGetAuxBuffersInfo(program->module, NULL, NULL, 0);
  return kernel;
}

/// The first word of the kernel's descriptor, which is where the runtime looks.
static inline int64_t getLdsBytes(Kernel kernel) {
  const Elf64_Ehdr *header = (const void *)kernel.code;
  const Elf64_Shdr *sections = (const void *)(kernel.code + header->e_shoff);
  for (unsigned i = 0; i < header->e_shnum; ++i) {
    if (sections[i].sh_type != SHT_DYNSYM)
      continue;
    const Elf64_Sym *symbols =
        (const void *)(kernel.code + sections[i].sh_offset);
    for (size_t j = 0; j < sections[i].sh_size / sizeof(*symbols); ++j) {
      if (ELF64_ST_TYPE(symbols[j].st_info) != STT_OBJECT)
        continue;
      const Elf64_Shdr *home = &sections[symbols[j].st_shndx];
      return *(const uint32_t *)(kernel.code + home->sh_offset +
                                 symbols[j].st_value - home->sh_addr);
    }
  }
  return -1;
}

/// Compiles and destroys `program`, and writes one line for
/// pumice-check-kernels: the kernel with just what the API tells a client about
/// launching it.
static inline Kernel compileToRun(Program *program, const char *arch,
                                  const char *config, const char *folder,
                                  Text *log) {
  static unsigned number;
  char path[4096];
  snprintf(path, sizeof(path), "%s/%u.mlir", folder, ++number);
  FILE *file = fopen(path, "w");
  REQUIRE(file && fputs(printProgram(program).data, file) >= 0);
  fclose(file);

  Kernel kernel = compile(program, arch, config);
  snprintf(path, sizeof(path), "%s/%u.hsaco", folder, number);
  file = fopen(path, "wb");
  REQUIRE(file && fwrite(kernel.code, kernel.size, 1, file) == 1);
  fclose(file);
  snprintf(path, sizeof(path), "%s/launches", folder);
  REQUIRE(file = fopen(path, "a"));
  fprintf(file, "%u %u %u", number, kernel.block, kernel.grid);
  for (size_t i = 0; i < kernel.numPrefills; ++i)
    fprintf(file, " %zu", kernel.prefills[i]);
  fprintf(file, "\n");
  fclose(file);

  if (log)
    *log = program->log;
  destroyProgram(program);
  free(kernel.code);
  kernel.code = NULL;
  return kernel;
}

#endif // PUMICE_TEST_CAPI_CLIENT_H
