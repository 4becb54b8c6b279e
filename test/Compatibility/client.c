// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A client that is built with the last release's headers, and so has its
// structs, enums and signatures, runs with today's library.
//
// DEFINE: %{cc} = %cc -iquote %release/include %s -o %t -MD -MF %t.d
// DEFINE: %{run} = cd %release && %t
// RUN: %{cc} -DMLIR_MIGRAPHX_DIALECT_API_VERSION=4 && %{run}
// RUN: %{cc} -DMLIR_MIGRAPHX_DIALECT_API_VERSION=5 && %{run}
// RUN: %{cc} -DMLIR_MIGRAPHX_DIALECT_API_VERSION=7 && %{run}
// RUN: %{cc} && %{run}
// RUN: grep -F %release/include/pumice-c/Launch.h %t.d
// RUN: not grep -E 'rocmlir/(pumice-c|mlir-c/Dialect|mlir-c/Register)' %t.d

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Dialect/MIGraphX.h"
#include "mlir-c/Dialect/Rock.h"
#include "mlir-c/RegisterRocMLIR.h"
#include "pumice-c/Launch.h"
#include "pumice-c/Lds.h"
#include "pumice-c/WaveSize.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                     \
  ((condition) ? (void)0                                                       \
               : (fprintf(stderr, "line %d: failed: %s %s\n", __LINE__,        \
                          #condition, pumiceLaunchGetError()),                 \
                  exit(1)))

static MlirContext context;

static MlirStringRef ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

/// A zero byte follows it.
static MlirStringRef readFile(const char *path) {
  enum { MOST = 1 << 16 };
  char *data = calloc(MOST + 1, 1);
  FILE *file = fopen(path, "rb");
  REQUIRE(file);
  size_t length = fread(data, 1, MOST, file);
  fclose(file);
  return mlirStringRefCreate(data, length);
}

static MlirModule readModule(const char *path) {
  MlirModule module = mlirModuleCreateParse(context, readFile(path));
  REQUIRE(!mlirModuleIsNull(module));
  return module;
}

static bool run(MlirPassManager passes, MlirModule module) {
  MlirLogicalResult result =
      mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
  mlirPassManagerDestroy(passes);
  return mlirLogicalResultIsSuccess(result);
}

static MlirModule readLowered(const char *path) {
  MlirModule module = readModule(path);
  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirMIGraphXAddHighLevelPipeline(passes);
  REQUIRE(run(passes, module));
  return module;
}

static bool runBackend(MlirModule module, const char *arch,
                       const char *config) {
  REQUIRE(mlirRockTuningSetFromStr(module, ref(config)));
  MlirPassManager passes = mlirPassManagerCreate(context);
#if MLIR_MIGRAPHX_DIALECT_API_VERSION == 4
  mlirMIGraphXAddBackendPipeline(passes, arch);
#else
  MlirMIGraphXBackendOptions options = {
      .arch = arch, .perfConfig = config, .optLevel = 3};
  mlirMIGraphXAddBackendPipeline(passes, &options);
#endif
  return run(passes, module);
}

static MlirStringRef getBinary(MlirModule module) {
  size_t size = 0;
  REQUIRE(mlirGetBinary(module, &size, NULL));
  char *code = malloc(size);
  REQUIRE(mlirGetBinary(module, NULL, code) && !memcmp(code, "\177ELF", 4));
  return mlirStringRefCreate(code, size);
}

/// The table has a row for each of the modules, in their order.
static void checkTable(void) {
  glob_t paths;
  REQUIRE(!glob("*.migraphx.mlir", 0, NULL, &paths));
  MlirRockTuningTable table = mlirRockTuningTableCreate();
  char *rows = (char *)readFile("table.tsv").data;
  for (size_t i = 0; i < paths.gl_pathc; ++i) {
    char *key = strtok(i ? NULL : rows, "\n"), *config = strrchr(key, '\t');
    *config++ = 0;
    MlirModule module = readLowered(paths.gl_pathv[i]);
    char own[ROCMLIR_TUNING_KEY_BUFSZ];
    REQUIRE(mlirRockTuningGetKey(module, own, sizeof(own)) == strlen(key));
    REQUIRE(!strcmp(own, key));
    REQUIRE(!mlirRockTuningSetFromTable(table, module));
    REQUIRE(mlirRockTuningUpdateTable(table, ref(key), ref(config), 1));
    REQUIRE(mlirRockTuningSetFromTable(table, module));
    MlirAttribute found = mlirOperationGetAttributeByName(
        mlirBlockGetFirstOperation(mlirModuleGetBody(module)),
        ref("rock.perf_config"));
    REQUIRE(mlirStringRefEqual(mlirStringAttrGetValue(found), ref(config)));
    REQUIRE(mlirIsModuleFusible(module, ref(config)));
  }
  REQUIRE(!strtok(NULL, "\n"));
  mlirRockTuningTableDestroy(table);
}

/// Launches the kernel of reduce_gemm_sum: the sums of the rows of a b + bias.
static void checkSums(MlirStringRef code, const char *launchFile) {
  enum { G = 2, M = 50, K = 40, N = 150 };
  static float a[G][M][K], b[G][K][N], bias[N], sums[G][M];
  PumiceBuffer buffers[] = {{a, sizeof(a)},
                            {b, sizeof(b)},
                            {bias, sizeof(bias)},
                            {sums, sizeof(sums)}};
  for (int i = 0; i < 4; ++i)
    for (size_t j = 0; j < buffers[i].bytes / sizeof(float); ++j)
      ((float *)buffers[i].data)[j] = (float)((j * j + i) % 7) - 3;

  PumiceDevice *device;
  PumiceDeviceInfo info;
  PumiceKernel *kernel;
  PumiceTiming timing;
  REQUIRE(!pumiceDeviceOpenSimulator("gfx942", &device));
  REQUIRE(!pumiceDeviceQuery(device, &info) && !strcmp(info.arch, "gfx942"));
  REQUIRE(info.waveSize == 64 && info.computeUnits == 304);
  REQUIRE(
      !pumiceKernelLoad(device, code.data, code.length, launchFile, &kernel));
  REQUIRE(pumiceKernelLaunch(device, kernel, buffers, 3) == -EINVAL);
  REQUIRE(!pumiceKernelLaunch(device, kernel, buffers, 4));
  REQUIRE(!pumiceKernelTime(device, kernel, 1, &timing));
  REQUIRE(timing.modelledCycles > 0 && timing.nanoseconds == 0);
  pumiceKernelUnload(kernel);
  pumiceDeviceClose(device);

  for (int g = 0; g < G; ++g)
    for (int m = 0; m < M; ++m) {
      float sum = 0;
      for (int n = 0; n < N; ++n) {
        sum += bias[n];
        for (int k = 0; k < K; ++k)
          sum += a[g][m][k] * b[g][k][n];
      }
      REQUIRE(sums[g][m] == sum);
    }
}

/// MIGraphX's sequence, and a launch by no more than the API has said.
static void checkCompile(void) {
  MlirModule module = readLowered("reduce_gemm_sum.migraphx.mlir");
  MlirRockTuningSpace space =
      mlirRockTuningSpaceCreate(module, RocmlirTuningParamSetKindQuick);
  MlirRockTuningParam param = mlirRockTuningParamCreate();
  char config[ROCMLIR_TUNING_PARAM_STRING_BUFSZ];
  REQUIRE(mlirRockTuningGetNumParams(space) == 6);
  REQUIRE(mlirRockTuningParamGet(space, 0, param));
  REQUIRE(mlirRockTuningParamToString(param, config, sizeof(config)) ==
          strlen(config));
  REQUIRE(mlirRockTuningSetParam(module, param));
  mlirRockTuningParamDestroy(param);
  mlirRockTuningSpaceDestroy(space);

  PumiceLdsUsage lds = pumiceGetModuleLdsUsage(module);
  REQUIRE(lds.status == PumiceStatusSuccess && lds.bytesAvailable == 65536);
  REQUIRE(runBackend(module, "gfx942", config));
  REQUIRE(pumiceModuleGetWaveSize(module) == 64);
  REQUIRE(!pumiceModuleAllowsAnyWaveSize(module));
  REQUIRE(mlirGetNumAuxBuffers(module) == 0);

  uint32_t attrs[3];
  size_t prefills = mlirGetNumPrefillArgs(module), index = 3;
  MlirAttribute value;
  mlirGetKernelAttrs(module, attrs);
  mlirGetPrefillArgsInfo(module, &index, &value, prefills != 0);
  REQUIRE(prefills <= 1 && index == 3);
  char launchFile[1024];
  snprintf(launchFile, sizeof(launchFile),
           "{'arch': 'gfx942', 'hsaco': '', 'wave_size': 64,"
           " 'symbol': 'mlir_dot_broadcast_add_reshape_reduce_sum_reshape',"
           " 'block': [%u, 1, 1], 'grid': [%u, 1, 1], 'dynamic_lds_bytes': 0,"
           " 'kernarg_bytes': 32, 'args': ["
           "  {'name': 'a', 'role': 'input', 'offset': 0, 'size': 8},"
           "  {'name': 'b', 'role': 'input', 'offset': 8, 'size': 8},"
           "  {'name': 'bias', 'role': 'input', 'offset': 16, 'size': 8},"
           "  {'name': 'sums', 'role': 'output', 'offset': 24, 'size': 8,"
           "   'zero_prefill': %s}]}",
           attrs[0], attrs[1], prefills ? "true" : "false");
  for (char *quote; (quote = strchr(launchFile, '\''));)
    *quote = '"';
  checkSums(getBinary(module), launchFile);
}

static void checkStoredKernels(void) {
  checkSums(readFile("sum.hsaco"), readFile("sum.json").data);
  MlirModule text = readModule("binary.mlir");
  MlirModule bytecode = readModule("binary.mlirbc");
  REQUIRE(mlirStringRefEqual(getBinary(text), getBinary(bytecode)));
  uint32_t attrs[3];
  mlirGetKernelAttrs(bytecode, attrs);
  REQUIRE(attrs[0] == 256 && attrs[1] == 63);
}

static MlirLogicalResult keepStatus(MlirDiagnostic diagnostic, void *status) {
  *(PumiceStatus *)status = pumiceDiagnosticGetStatus(diagnostic);
  return mlirLogicalResultSuccess();
}

static void checkQueries(void) {
  MlirType f16 = mlirF16TypeGet(context);
  const int64_t lengths[] = {3, 4}, strides[] = {4, 1};
  MlirType shaped = rocmlirMIXRShapedTypeGet(2, lengths, strides, f16);
  REQUIRE(rocmlirIsAMIXRShapedType(shaped) && !rocmlirIsAMIXRShapedType(f16));
  REQUIRE(mlirShapedTypeGetDimSize(rocmlirMIXRShapedTypeAsTensor(shaped), 1) ==
          4);

  const MlirModule none = {NULL};
  REQUIRE(mlirMIGraphXLDSUsageFitsArch(64, "gfx942", f16, none));
  PumiceLdsUsage lds = pumiceGetLdsUsage(1 << 14, "gfx942", f16);
  REQUIRE(lds.status == PumiceStatusUnsupported && lds.bytesNeeded > 65536);
  REQUIRE(strstr(lds.reason, "LDS"));
  REQUIRE(pumiceMayLaunch(32, true, 64) && !pumiceMayLaunch(32, false, 64));

  PumiceStatus status = PumiceStatusSuccess;
  mlirContextAttachDiagnosticHandler(context, keepStatus, &status, NULL);
  REQUIRE(!runBackend(readLowered("gemm_m1.migraphx.mlir"), "gfx942", "?"));
  REQUIRE(status == PumiceStatusInvalid);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterRocMLIRDialects(registry);
  mlirRegisterRocMLIRPasses();
  context = mlirContextCreateWithRegistry(registry, false);
  mlirContextLoadAllAvailableDialects(context);

  checkTable();
  checkCompile();
  checkStoredKernels();
  checkQueries();
  return 0;
}
