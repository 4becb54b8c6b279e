// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// MIGraphX's four call sequences under each API version. What they compile runs
// on the simulator, launched as the API says.
//
// DEFINE: %{api} =
// DEFINE: %{run} = rm -rf %t.d && mkdir %t.d && %cc %s -o %t \
// DEFINE:   -DMLIR_MIGRAPHX_DIALECT_API_VERSION=%{api} && \
// DEFINE:   %t %t.d | FileCheck %s -DAPI=%{api} && pumice-check-kernels %t.d
// REDEFINE: %{api} = 4
// RUN: %{run}
// REDEFINE: %{api} = 5
// RUN: %{run}
// REDEFINE: %{api} = 6
// RUN: %{run}
// REDEFINE: %{api} = 7
// RUN: %{run}

#include "Inputs/modules.h"

static const char *const archs[] = {"gfx942:sramecc+:xnack-", "gfx1100",
                                    "amdgcn-amd-amdhsa:gfx950", "gfx1201"};
static const char *folder;

static void replay(Program *(*build)(const char *), const char *arch) {
  // The tuning config.
  Program *program = build(arch);
  REQUIRE(
      mlirMIGraphXLDSUsageFitsArch(0, NULL, (MlirType){NULL}, program->module));
  REQUIRE(runHighLevel(program));
  MlirRockTuningSpace space = mlirRockTuningSpaceCreate(
      program->module, RocmlirTuningParamSetKindQuick);
  unsigned count = mlirRockTuningGetNumParams(space);
  REQUIRE(count >= 1 && count <= 6);
  char key[ROCMLIR_TUNING_KEY_BUFSZ];
  REQUIRE(mlirRockTuningGetKey(program->module, key, sizeof(key)) ==
          strlen(key));
  REQUIRE(strncmp(key, arch, strlen(arch)) == 0);
  puts(key + strlen(arch));
  destroyProgram(program);

  for (unsigned i = 0; i < count; ++i) {
    Config config = getConfig(space, i);
    program = build(arch);
    REQUIRE(runHighLevel(program));
    REQUIRE(mlirIsModuleFusible(program->module, ref(config.text)));
    destroyProgram(program);

    Text log;
    compileToRun(build(arch), arch, config.text, folder, &log);
    REQUIRE(log.length == 0);
  }
  mlirRockTuningSpaceDestroy(space);
}

static void showPrefill(Program *program, const char *arch,
                        const char *config) {
  Kernel kernel = compileToRun(program, arch, config, folder, NULL);
  printf("prefill:");
  for (size_t i = 0; i < kernel.numPrefills; ++i)
    printf(" %zu", kernel.prefills[i]);
  puts(".");
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  folder = argv[1];
  startClient();
  const char *arch = archs[API - 4];
  // CHECK: API [[API]]
  printf("API %d\n", API);

  // CHECK-NEXT: 40 {{[18]}} -t f16 -out_datatype f16 -transA false -transB false -transO false -g 1 -m 40 -n 72 -k 48{{$}}
  replay(buildGemmAddRelu, arch);
  // CHECK-NEXT: 40 {{[18]}} conv -F 1 -f GNC01 -I NGC01 -O NGC01 -n 2 -c 6 -H 9 -W 9 -k 20 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -l 1 -j 1 -g 1{{$}}
  replay(buildConvolution, arch);
  // CHECK-NEXT: -t f16 -transQ false -transK false -transV false -transO false -causal false -return_lse false -split_kv 1 -num_heads_q 1 -num_heads_kv 1 -g 1 -seq_len_q 40 -seq_len_k 72 -head_dim_qk 32 -head_dim_v 24{{$}}
  replay(buildAttention, arch);
  // CHECK-NEXT: -t f32 {{.*}} -m 20 -n 300 -k 8
  replay(buildGemmSum, arch);
  // CHECK-NEXT: -t i8 -out_datatype i32 {{.*}} -m 16 -n 16 -k 1024
  replay(buildDeepIntegerGemm, arch);

  // CHECK-NEXT: prefill: 2.
  showPrefill(buildGemmSum(arch), arch, "gemm:");
  // CHECK-NEXT: prefill: 2.
  showPrefill(buildDeepIntegerGemm(arch), arch, "gemm:splitKFactor=4");
  // CHECK-NEXT: prefill:.
  showPrefill(buildDeepIntegerGemm(arch), arch, "gemm:splitKFactor=1");

  // The dump: no target, no counts and no pipeline.
  // CHECK: func.func @mlir_main(%arg0: !migraphx.shaped<1x40x48xf16, 1920x48x1>
  // CHECK-SAME: arch = ""
  // CHECK-NEXT: migraphx.dot %arg0, %arg1 : <1x40x48xf16, 1920x48x1>, <1x48x72xf16, 3456x72x1> -> <1x40x72xf16, 2880x72x1>
  Program *program = buildGemmAddRelu("");
  REQUIRE(mlirOperationVerify(mlirModuleGetOperation(program->module)));
  puts(printProgram(program).data);
  destroyProgram(program);

#if API == 4
  // The config may be unset.
  program = buildGemmAddRelu(arch);
  int size = 0, info[32];
  mlirGetKernelInfo(program->module, &size, NULL);
  REQUIRE(size == 13 * sizeof(int) + strlen("mlir_main"));
  mlirGetKernelInfo(program->module, NULL, info);
  REQUIRE(info[0] == 3 && info[1] == 3 && info[3] == 40 && info[12] == 72);
  REQUIRE(memcmp(info + 13, "mlir_main", 9) == 0);
  size_t bytes = 0;
  REQUIRE(runHighLevel(program) && runBackend(program, arch, NULL));
  REQUIRE(mlirGetBinary(program->module, &bytes, NULL) && bytes > 0);
  destroyProgram(program);

  for (int isKnown = 0; isKnown < 2; ++isKnown) {
    program = buildGemmAddRelu(isKnown ? arch : "gfx803");
    MlirPassManager passes = mlirPassManagerCreate(program->context);
    mlirMIGraphXAddApplicabilityPipeline(passes);
    REQUIRE(runHighLevel(program) && runAndDestroy(passes, program) == isKnown);
    destroyProgram(program);
  }
#endif
  return 0;
}
