// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whatever a client gets wrong ends in a diagnostic or a false, never in an
// abort or in output.
//
// RUN: %cc %s -o %t && %t 2>%t.err | FileCheck %s && count 0 <%t.err
// RUN: env ROCMLIR_DEBUG_FLAGS='--help --mlir-print-ir-after=migraphx-to-rock' \
// RUN:   %t >%t.out 2>&1 && FileCheck %s --check-prefix=DEBUG <%t.out
// DEBUG: IR Dump After FoldSoftmax

#include "Inputs/modules.h"

static void show(Program *program) {
  size_t size;
  uint32_t attrs[3] = {1, 1, 1};
  REQUIRE(!mlirGetBinary(program->module, &size, NULL));
  mlirGetKernelAttrs(program->module, attrs);
  REQUIRE(!attrs[0] && !attrs[1] && !mlirGetNumPrefillArgs(program->module));
  printf("%d %s", program->status, program->log.data);
  destroyProgram(program);
}

static void tryOptions(const MlirMIGraphXBackendOptions *options) {
  Program *program = buildGemmAddRelu("gfx942");
  REQUIRE(runHighLevel(program));
  MlirPassManager passes = mlirPassManagerCreate(program->context);
  REQUIRE(!mlirMIGraphXAddBackendPipeline(passes, options));
  // MIGraphX runs it all the same.
  REQUIRE(!runAndDestroy(passes, program));
  show(program);
}
#define TRY_OPTIONS(...) tryOptions(&(MlirMIGraphXBackendOptions){__VA_ARGS__})

static void tryModule(Program *program) {
  REQUIRE(pumiceGetModuleLdsUsage(program->module).status !=
          PumiceStatusSuccess);
  REQUIRE(!mlirIsModuleFusible(program->module, ref("gemm:")));
  REQUIRE(program->log.length == 0);
  REQUIRE(!runHighLevel(program));
  Program reported = *program;
  REQUIRE(mlirRockTuningGetKey(program->module, NULL, 0) == (size_t)-1);
  REQUIRE(!runBackend(program, "gfx942", "gemm:"));
  *program = reported;
  show(program);
}

int main(void) {
  mlirRegisterRocMLIRLibCLOptions();
  startClient();

  // CHECK: 1 error: the back end was given no arch
  tryOptions(NULL);
  // CHECK-NEXT: 1 error: the back end was given no arch
  TRY_OPTIONS(NULL, "gemm:", 3);
  // CHECK-NEXT: 1 error: malformed arch 'badarch'
  TRY_OPTIONS("badarch", "gemm:", 3);
  // CHECK-NEXT: 2 error: unsupported: unknown target 'gfx940'
  TRY_OPTIONS("gfx940", "gemm:", 3);
  // CHECK-NEXT: 1 error: the back end was given no perfConfig
  TRY_OPTIONS("gfx942", NULL, 3);
  // CHECK-NEXT: 1 error: the back end was given no perfConfig
  TRY_OPTIONS("gfx942", "", 3);
  // CHECK-NEXT: 1 error: malformed perf config 'v3:1,2': it has 2 values instead of 11 or 9
  TRY_OPTIONS("gfx942", "v3:1,2", 3);
  // CHECK-NEXT: 1 error: optLevel is 4
  TRY_OPTIONS("gfx942", "gemm:", 4);
  // CHECK-NEXT: 1 error: optLevel is -1
  TRY_OPTIONS("gfx942", "gemm:", -1);

  // CHECK-NEXT: 1 error: 'migraphx.dot' op {{.*}}2 operands
  Program *p = startModule();
  MlirType type = SHAPED(p, "f32", 4, 4);
  tryModule(finishModule(p, "gfx942",
                         OP(p, "dot", type, "{}", addArgument(p, type))));
  // CHECK-NEXT: 1 error: 'migraphx.convolution' op requires attribute
  p = startModule();
  type = SHAPED(p, "f32", 1, 1, 1, 1);
  MlirValue x = addArgument(p, type);
  tryModule(finishModule(p, "gfx942", OP(p, "convolution", type, "{}", x, x)));
  // CHECK-NEXT: 1 error: {{.*}}strides cannot be negative
  p = startModule();
  tryModule(finishModule(p, "gfx942", addDot(p, "f32", 4, 4, -4)));
  // CHECK-NEXT: 2 error: unsupported: 'f64' is not compiled
  p = startModule();
  tryModule(finishModule(p, "gfx942", addDot(p, "f64", 4, 4, 4)));
  // CHECK-NEXT: 2 error: unsupported: {{.*}}migraphx.nonzero
  p = startModule();
  x = addDot(p, "f32", 4, 4, 4);
  type = mlirValueGetType(x);
  tryModule(finishModule(p, "gfx942", OP(p, "nonzero", type, "{}", x)));
  // CHECK-NEXT: 1 error: expected one function, but found 0
  tryModule(startModule());

  // CHECK-NEXT: 1 error: expected a rock kernel
  p = buildGemmAddRelu("gfx942");
  REQUIRE(!runBackend(p, "gfx942", "gemm:"));
  show(p);

  p = buildGemmAddRelu("gfx942");
  type = SHAPED(p, "si8", 2, 3);
  REQUIRE(rocmlirIsAMIXRShapedType(type));
  REQUIRE(mlirTypeIDEqual(mlirTypeGetTypeID(type),
                          rocmlirMIXRShapedTypeGetTypeId()));
  MlirType tensor = rocmlirMIXRShapedTypeAsTensor(type);
  REQUIRE(mlirTypeEqual(tensor, getType(p, "tensor<2x3xsi8>")));
  REQUIRE(!rocmlirIsAMIXRShapedType(tensor));
  REQUIRE(mlirTypeIsNull(rocmlirMIXRShapedTypeAsTensor(tensor)));
  REQUIRE(mlirTypeIsNull(rocmlirMIXRShapedTypeGet(1, NULL, NULL, type)));
  REQUIRE(mlirStringRefEqual(
      mlirDialectHandleGetNamespace(mlirGetDialectHandle__migraphx__()),
      ref("migraphx")));
  REQUIRE(!mlirIsModuleFusible(p->module, ref("nonsense")));
  free(compile(p, "gfx942", NULL).code);
  REQUIRE(!mlirGetBinary(p->module, NULL, NULL));
  REQUIRE(mlirRockTuningGetKey(p->module, NULL, 0) == (size_t)-1);

  MlirModule none = {NULL};
  REQUIRE(!mlirIsModuleFusible(none, ref("gemm:")));
  REQUIRE(!mlirRockTuningSetFromStr(none, ref("gemm:")));
  REQUIRE(mlirRockTuningGetKey(none, NULL, 0) == (size_t)-1);
  REQUIRE(!mlirGetBinary(none, &(size_t){0}, NULL));
  return 0;
}
