// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A stored config has no fallback, so whatever parses must compile, to a kernel
// that is right.
//
// RUN: rm -rf %t.d && mkdir %t.d && %cc %s -o %t
// RUN: %t %t.d | FileCheck %s && pumice-check-kernels %t.d

#include "Inputs/modules.h"

static const char *const configs[] = {
    "128,128,4,64,32,8,1,1",
    "v2:64,256,8,32,16,4,4,1,1",
    "v3:16,32,8,16,16,8,3,2,2,1,1",
    "v4:256,256,8,128,64,32,8,1,4,2,0,8,1,1",
    "256,128,128,16,4,4",
    "v2:64,32,32,4,2,2,5",
    "v3:128,32,64,8,2,2,1,1,2",
    "attn:v1:32,128,64,32,32,16,1,1",
    "attn:v2:64,64,32,8,32,16,4,2,1,2,1",
    "attn:v3:256,256,256,256,32,32,16,8,1,1,2,0,1",
    "gemm:v1:64,64,64,1,1,4,16,1,2,0,0",
    "attn:v6:64,32,16,32,1,1,8,32,1,3,0,0,-1,0,1,-1,-1,-1,-1",
    "gemm:mPerBlock=1,nPerBlock=1,kPerBlock=1,numWaves=1",
    "attn:mPerBlockG0=1,nPerBlockG0=3,nPerBlockG1=5,kPerBlock=7,numWaves=16",
    "gemm:mPerBlock=48,nPerBlock=1000,kPerBlock=24,numWaves=3,gridGroupSize=7",
    "gemm:mPerBlock=1048576,nPerBlock=1048576,kPerBlock=1048576,"
    "numWaves=1048576,matrixInstrNonkdim=1048576,splitKFactor=1048576,"
    "numStages=1048576,gridGroupSize=1048576",
};

static const char *folder;

static void showLog(Program *program, const char *config) {
  Text log;
  compileToRun(program, "gfx942", config, folder, &log);
  printf("%s-\n", log.data);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  folder = argv[1];
  startClient();

  Program *(*builders[])(const char *) = {buildGemmAddRelu, buildConvolution,
                                          buildAttention, buildGemmSum,
                                          buildDeepIntegerGemm};
  const char *archs[] = {"gfx942", "gfx1100", "gfx950", "gfx1201", "gfx1030"};
  for (size_t i = 0; i < COUNT(configs); ++i) {
    for (size_t j = 0; j < COUNT(builders); ++j) {
      const char *arch = archs[(i + j) % COUNT(archs)];
      Program *program = builders[j](arch);
      REQUIRE(runHighLevel(program));
      REQUIRE(mlirIsModuleFusible(program->module, ref(configs[i])));
      REQUIRE(program->log.length == 0);
      destroyProgram(program);
      compileToRun(builders[j](arch), arch, configs[i], folder, NULL);
    }
  }

  // CHECK-NOT: remark
  // CHECK: {{^}}-
  showLog(buildGemmAddRelu("gfx942"), "gemm:mPerBlock=64");
  // CHECK-NEXT: remark: this kernel cannot split K, so splitKFactor became 1
  // CHECK-NEXT: -
  showLog(allowSplitK(buildGemmAddRelu("gfx942")), "gemm:splitKFactor=3");
  // CHECK-NEXT: remark: the config is for another kind of kernel, so it was read as attn:mPerBlockG0=64,
  // CHECK-NEXT: -
  showLog(buildAttention("gfx942"), "gemm:mPerBlock=64");
  // CHECK-NEXT: remark: the config does not fit gfx942, so it was shrunk to gemm:
  // CHECK-NEXT: -
  showLog(buildGemmAddRelu("gfx942"), "gemm:mPerBlock=512,kPerBlock=512");
  // CHECK-NEXT: warning: the config's scheduleHint has no effect
  showLog(buildGemmAddRelu("gfx942"), "gemm:scheduleHint=attention");

  // Tiles of this size would need more threads than a launch can have.
  // CHECK: remark: the config was replaced by gemm:{{.*}}, because a launch of
  Program *program = startModule();
  finishModule(program, "gfx942", addDot(program, "f16", 1 << 16, 1 << 16, 16));
  free(compile(program, "gfx942", "gemm:mPerBlock=16,nPerBlock=16,numWaves=16")
           .code);
  puts(program->log.data);
  return 0;
}
