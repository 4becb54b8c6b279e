// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The LDS query, against the compiler and the code objects that it makes.
//
// RUN: %cc %s -o %t && %t | FileCheck %s

#include "Inputs/modules.h"

static const char *const archs[] = {"gfx908",  "gfx942",  "gfx950", "gfx1030",
                                    "gfx1100", "gfx1201", "gfx1250"};

static MlirValue convert(Program *p, MlirValue value, const char *element) {
  MlirType tensor = rocmlirMIXRShapedTypeAsTensor(mlirValueGetType(value));
  MlirType type = SHAPED(p, element, 1, mlirShapedTypeGetDimSize(tensor, 1),
                         mlirShapedTypeGetDimSize(tensor, 2));
  return OP(p, "convert", type, "{}", value);
}

/// A product of operands that are stored as `element`. Those of four bits are
/// widened first, since no op gives a result of them to chain on.
static MlirValue multiply(Program *p, const char *element, MlirValue a,
                          int64_t m, int64_t k, int64_t n) {
  bool isNarrow = element[1] == '4' || element[2] == '4';
  MlirValue b = addArgument(p, SHAPED(p, element, 1, k, n));
  a = convert(p, a, isNarrow ? "bf16" : element);
  b = convert(p, b, isNarrow ? "bf16" : element);
  if (!strchr(element, '8')) {
    MlirType type = SHAPED(p, isNarrow ? "bf16" : element, 1, m, n);
    return OP(p, "dot", type, "{}", a, b);
  }
  MlirType type = SHAPED(p, element[0] == 's' ? "si32" : "f32", 1, m, n);
  return OP(p, "quant_dot", type,
            "{operandSegmentSizes = array<i32: 1, 1, 0, 0>}", a, b);
}

typedef enum Form { Gemm, GemmSum, GemmMax, Chain, Attention, NumForms } Form;

static Program *build(Form form, const char *arch, const char *element,
                      int64_t width, const char *config) {
  enum { Rows = 256, Depth = 512, Keys = 256 };
  Program *p = startModule();
  MlirValue x = addArgument(p, SHAPED(p, element, 1, Rows, Depth));
  x = multiply(p, element, x, Rows, Depth, form < Chain ? width : Keys);
  if (form != Gemm && form != Chain)
    x = convert(p, x, "f32");
  MlirType type = mlirValueGetType(x), row = SHAPED(p, "f32", 1, 1, width);
  if (form == GemmSum)
    x = OP(p, "reduce_sum", row, "{axes = [1]}", x);
  if (form == GemmMax)
    x = OP(p, "reduce_max", row, "{axes = [1]}", x);
  if (form == Attention)
    x = OP(p, "softmax", type, "{axis = 2}", x);
  // The weights of an attention have 16 bits at least.
  if (form == Attention && strchr(element, '8'))
    element = "f16";
  if (form >= Chain)
    x = multiply(p, element, x, Rows, Keys, width);
  finishModule(p, arch, x);
  if (config)
    setText(p, "rock.perf_config", config);
  return p;
}

static int numFitting, numTooBig;

/// Asks about `program`, compiles it, and holds the two against each other.
static PumiceLdsUsage check(Program *program, const char *arch,
                            const char *config) {
  Text before = printProgram(program);
  PumiceLdsUsage usage = pumiceGetModuleLdsUsage(program->module);
  bool fits = usage.status == PumiceStatusSuccess;
  REQUIRE(!strcmp(before.data, printProgram(program).data));
  REQUIRE(program->log.length == 0);
  if (!fits && usage.bytesNeeded <= usage.bytesAvailable)
    fputs(usage.reason, stderr);
  REQUIRE(fits == (usage.bytesNeeded <= usage.bytesAvailable));

  Kernel kernel = compile(program, arch, config);
  int64_t bytes = getLdsBytes(kernel);
  if (bytes > usage.bytesAvailable ||
      (fits ? bytes != usage.bytesNeeded
            : !strstr(program->log.data, "shrunk"))) {
    printf("%s\nneeds %ld by the query (%s), but %ld when compiled\n%s",
           before.data, usage.bytesNeeded, usage.reason, bytes,
           program->log.data);
    exit(1);
  }
  ++*(fits ? &numFitting : &numTooBig);
  free(kernel.code);
  destroyProgram(program);
  return usage;
}

static const char *const elements[] = {
    "f32", "f16", "bf16", "si8", "f8E4M3FN", "f8E5M2FNUZ", "f4E2M1FN", "si4"};

static void sweepModules(void) {
  const int64_t widths[] = {24, 64, 200};
  const char *configs[] = {
      NULL, "gemm:mPerBlock=64,nPerBlock=64,kPerBlock=64,numStages=3",
      "gemm:mPerBlock=32,nPerBlock=32,kPerBlock=256,numStages=3",
      "gemm:mPerBlock=256,nPerBlock=256,kPerBlock=16,numWaves=1",
      "attn:mPerBlockG0=64,nPerBlockG0=128,kPerBlock=512,numStages=2"};
  // Every type on every target; the rest take turns.
  unsigned turn = 0;
  for (size_t a = 0; a < COUNT(archs); ++a)
    for (size_t e = 0; e < COUNT(elements); ++e, ++turn) {
      const char *config = configs[turn % COUNT(configs)];
      Form form = (turn + turn / COUNT(configs)) % NumForms;
      check(build(form, archs[a], elements[e], widths[turn % COUNT(widths)],
                  config),
            archs[a], config);
    }
}

/// What the planner says of the config that the answer from sizes speaks of.
static bool fitsAsOneTile(const char *arch, const char *element,
                          int64_t width) {
  char config[128];
  snprintf(config, sizeof(config),
           "attn:mPerBlockG0=16,nPerBlockG0=16,nPerBlockG1=%ld", width);
  Program *program = build(Chain, arch, element, width, config);
  PumiceLdsUsage usage = pumiceGetModuleLdsUsage(program->module);
  destroyProgram(program);
  REQUIRE(usage.bytesNeeded > 0);
  return usage.status == PumiceStatusSuccess;
}

static void sweepSizes(void) {
  Program *types = createProgram();
  for (size_t a = 0; a < COUNT(archs); ++a)
    for (size_t e = 0; e < COUNT(elements); ++e) {
      MlirType type = getType(types, elements[e]);
      int64_t widest = 1;
      while (mlirMIGraphXLDSUsageFitsArch(2 * widest, archs[a], type,
                                          (MlirModule){NULL}))
        widest *= 2;
      // It counts an operand that the planner may keep in registers, and widens
      // small floats and nibbles that may be staged as they are. Each can cost
      // a power of two.
      bool mayWiden = strchr(elements[e], 'E') || strchr(elements[e], '4');
      if (!fitsAsOneTile(archs[a], elements[e], widest) ||
          fitsAsOneTile(archs[a], elements[e], (mayWiden ? 8 : 4) * widest)) {
        printf("%s, %s: the limit is not %ld\n", archs[a], elements[e], widest);
        exit(1);
      }
      check(build(Chain + (a + e) % 2, archs[a], elements[e], widest - 3, NULL),
            archs[a], NULL);
    }
}

static void show(int64_t gemmO, const char *arch, const char *element) {
  Program *program = createProgram();
  MlirType type = element ? getType(program, element) : (MlirType){NULL};
  PumiceLdsUsage usage = pumiceGetLdsUsage(gemmO, arch, type);
  printf("%d %d %ld/%ld %s\n",
         mlirMIGraphXLDSUsageFitsArch(gemmO, arch, type, (MlirModule){NULL}),
         usage.status, usage.bytesNeeded, usage.bytesAvailable, usage.reason);
  REQUIRE(program->log.length == 0);
  destroyProgram(program);
}

int main(void) {
  startClient();
  // CHECK: 1 0 2560/65536
  show(64, "gfx942", "f16");
  // CHECK-NEXT: 0 2 262656/65536 the kernel needs 262656 bytes of LDS, but gfx942 has 65536
  show(8192, "gfx942:sramecc+:xnack-", "f16");
  // CHECK-NEXT: 1 0 33280/65536
  show(1024, "gfx942", "f16");
  // CHECK-NEXT: 0 2 66048/65536
  show(1025, "gfx942", "f16");
  // CHECK-NEXT: 1 0 66048/163840
  show(1025, "gfx950", "f16");
  // CHECK-NEXT: 1 0 2560/65536
  show(64, "gfx942", "f4E2M1FN");
  // CHECK-NEXT: 0 2 0/65536 contractions of f64 are not compiled
  show(64, "gfx942", "f64");
  // CHECK-NEXT: 0 2 0/65536 contractions of i32 are not compiled
  show(64, "gfx942", "i32");
  // CHECK-NEXT: 0 1 0/65536 the element type must be
  show(64, "gfx942", "none");
  // CHECK-NEXT: 0 1 0/65536 the element type must be
  show(64, "gfx942", NULL);
  // CHECK-NEXT: 0 1 0/65536 gemmO is 0
  show(0, "gfx942", "f16");
  // CHECK-NEXT: 0 1 0/65536 gemmO is -9223372036854775808
  show(INT64_MIN, "gfx942", "f16");
  // CHECK-NEXT: 0 2 0/65536 gemmO is 9223372036854775807
  show(INT64_MAX, "gfx942", "f16");
  // CHECK-NEXT: 0 1 0/0 malformed arch ''
  show(64, NULL, "f16");
  // CHECK-NEXT: 0 1 0/0 malformed arch 'badarch'
  show(64, "badarch", "f16");
  // CHECK-NEXT: 0 2 0/0 unknown target 'gfx9999'
  show(64, "gfx9999", "f16");

  // As written, the tiles of this config are far larger than LDS, though the
  // problem would not fill them.
  // CHECK-NEXT: the kernel needs 1048576 bytes of LDS, but gfx942 has 65536
  Program *p = startModule();
  MlirValue first = addDot(p, "f16", 64, 64, 64);
  MlirType type = mlirValueGetType(first);
#define HUGE "attn:v3:256,256,256,256,32,32,16,8,1,1,2,0,1"
  finishModule(p, "gfx942",
               OP(p, "dot", type, "{perf_config = \"" HUGE "\"}", first,
                  addArgument(p, type)));
  REQUIRE(!mlirMIGraphXLDSUsageFitsArch(64, "gfx942", type, p->module));
  puts(check(p, "gfx942", HUGE).reason);

  sweepModules();
  sweepSizes();
  // CHECK-NEXT: {{[1-9][0-9]+}} fit, {{[1-9][0-9]*}} are too big
  printf("%d fit, %d are too big\n", numFitting, numTooBig);
  return 0;
}
