// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Usage: pumice-api-time MODULE...
//
// Prints the CPU milliseconds of what MIGraphX asks about each module, through
// the C API: warm, and the best of three. A compile includes its new context.

#define _POSIX_C_SOURCE 200809L

#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Dialect/MIGraphX.h>
#include <mlir-c/Dialect/Rock.h>
#include <mlir-c/RegisterRocMLIR.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { Lds, Quick, Fusible, Compile, NumSteps };

static MlirDialectRegistry registry;
static MlirLlvmThreadPool pool;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static void require(bool condition, const char *path) {
  if (condition)
    return;
  fprintf(stderr, "%s: a call failed\n", path);
  exit(1);
}

static bool run(MlirPassManager passes, MlirModule module) {
  MlirLogicalResult result =
      mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
  mlirPassManagerDestroy(passes);
  return mlirLogicalResultIsSuccess(result);
}

static void measure(const char *path, double times[NumSteps]) {
  double start = now();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirContextSetThreadPool(context, pool);
  mlirContextLoadAllAvailableDialects(context);
  MlirModule module = mlirModuleCreateParseFromFile(
      context, mlirStringRefCreateFromCString(path));
  require(!mlirModuleIsNull(module), path);

  times[Lds] = -now();
  require(mlirMIGraphXLDSUsageFitsArch(0, NULL, (MlirType){NULL}, module),
          path);
  times[Lds] += now();

  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirMIGraphXAddHighLevelPipeline(passes);
  require(run(passes, module), path);

  times[Quick] = -now();
  char key[ROCMLIR_TUNING_KEY_BUFSZ], config[ROCMLIR_TUNING_PARAM_STRING_BUFSZ];
  MlirRockTuningSpace space =
      mlirRockTuningSpaceCreate(module, RocmlirTuningParamSetKindQuick);
  MlirRockTuningParam param = mlirRockTuningParamCreate();
  require(mlirRockTuningParamGet(space, 0, param), path);
  mlirRockTuningParamToString(param, config, sizeof(config));
  mlirRockTuningGetKey(module, key, sizeof(key));
  mlirRockTuningParamDestroy(param);
  mlirRockTuningSpaceDestroy(space);
  times[Quick] += now();

  times[Fusible] = -now();
  require(mlirIsModuleFusible(module, mlirStringRefCreateFromCString(config)),
          path);
  times[Fusible] += now();

  // The key starts with the arch.
  key[strcspn(key, "\t")] = 0;
  passes = mlirPassManagerCreate(context);
  mlirMIGraphXAddBackendPipeline(passes,
                                 &(MlirMIGraphXBackendOptions){key, config, 3});
  require(run(passes, module), path);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  times[Compile] = now() - start - times[Lds] - times[Quick] - times[Fusible];
}

static double measureSizeQuery(void) {
  enum { Repeats = 100000 };
  MlirContext context = mlirContextCreate();
  MlirType type = mlirF16TypeGet(context);
  double start = now();
  for (int i = 0; i < Repeats; ++i)
    mlirMIGraphXLDSUsageFitsArch(1 + i % 4096, "gfx942:sramecc+:xnack-", type,
                                 (MlirModule){NULL});
  double time = (now() - start) / Repeats;
  mlirContextDestroy(context);
  return time;
}

int main(int argc, char **argv) {
  registry = mlirDialectRegistryCreate();
  mlirRegisterRocMLIRDialects(registry);
  pool = mlirLlvmThreadPoolCreate();
  printf("LDS query from sizes: %.5f\n", measureSizeQuery());
  puts("     LDS   Quick fusible compile");
  for (int i = 1; i < argc; ++i) {
    double best[NumSteps], times[NumSteps];
    for (int repeat = 0; repeat < 3; ++repeat) {
      measure(argv[i], times);
      for (int step = 0; step < NumSteps; ++step)
        if (repeat == 0 || times[step] < best[step])
          best[step] = times[step];
    }
    for (int step = 0; step < NumSteps; ++step)
      printf("%8.1f", best[step]);
    printf("  %s\n", argv[i]);
  }
  return 0;
}
