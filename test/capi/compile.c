// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A client of Compile.h and Launch.h alone goes from a module's text to a
// result, and is refused what is wrong or past a limit.
//
// RUN: %cc %s -o %t && %t 2>%t.err | FileCheck %s && count 0 <%t.err

#include "Inputs/client.h"

#include <errno.h>
#include <pumice-c/Compile.h>
#include <pumice-c/Launch.h>
#include <pumice-c/Sizes.h>

enum { N = 16, MIB = 1 << 20 };

#define MODULE(type, op)                                                       \
  "!t = !migraphx.shaped<16x16x" type ", 16x1>\n"                              \
  "func.func @square(%a: !t) -> !t attributes {rock.arch = \"gfx942\"} {\n"    \
  "  %0 = migraphx." op " %a, %a : !t, !t -> !t\n"                             \
  "  return %0 : !t\n"                                                         \
  "}\n"

static PumiceCompiled *build(PumiceSource source) {
  PumiceCompiled *compiled;
  REQUIRE(!pumiceCompile(&source, &compiled) && !*pumiceLaunchGetError());
  return compiled;
}

static void showError(int status, int expected) {
  REQUIRE(status == expected);
  puts(pumiceLaunchGetError());
}

static void refuse(PumiceSource source, int expected) {
  Text text = {"", 0};
  REQUIRE(pumiceExplain(&source, false, appendText, &text) == expected);
  REQUIRE(text.length == 0);
  PumiceCompiled *compiled = (PumiceCompiled *)&text;
  showError(pumiceCompile(&source, &compiled), expected);
  REQUIRE(!compiled);
}

/// With spaces after it.
static MlirStringRef pad(const char *text, size_t length) {
  char *padded = calloc(length + 1, 1);
  memset(padded, ' ', length);
  for (size_t i = 0; text[i]; ++i)
    padded[i] = text[i];
  return mlirStringRefCreate(padded, length);
}

static void launch(const PumiceCompiled *compiled, const char *arch) {
  MlirStringRef code = pumiceCompiledGetCode(compiled);
  MlirStringRef file = pumiceCompiledGetLaunchFile(compiled);
  REQUIRE(strlen(file.data) == file.length && strstr(file.data, arch));
  float a[N][N], c[N][N];
  for (int i = 0; i < N * N; ++i)
    a[i / N][i % N] = (float)(i % 7 - 3);
  PumiceBuffer buffers[] = {{a, sizeof(a)}, {c, sizeof(c)}};
  PumiceDevice *device;
  PumiceKernel *kernel;
  REQUIRE(!pumiceDeviceOpenSimulator(arch, &device));
  REQUIRE(
      !pumiceKernelLoad(device, code.data, code.length, file.data, &kernel));
  REQUIRE(!pumiceKernelLaunch(device, kernel, buffers, 2));
  for (int i = 0; i < N * N; ++i) {
    float sum = 0;
    for (int k = 0; k < N; ++k)
      sum += a[i / N][k] * a[k][i % N];
    REQUIRE(c[i / N][i % N] == sum);
  }
  pumiceKernelUnload(kernel);
  pumiceDeviceClose(device);
}

static void checkLaunchLimits(const PumiceCompiled *compiled) {
  MlirStringRef code = pumiceCompiledGetCode(compiled);
  const char *file = pumiceCompiledGetLaunchFile(compiled).data;
  PumiceDevice *device;
  PumiceKernel *kernel;
  PumiceSizes *sizes;
  PumiceTiming timing;
  REQUIRE(!pumiceDeviceOpenSimulator("gfx942", &device));
  const char *past = pad(file, MIB + 1).data;
  REQUIRE(pumiceSizesCreateFromLaunchFile(past, &sizes) == -ENOTSUP);
  showError(pumiceKernelLoad(device, code.data, code.length, past, &kernel),
            -ENOTSUP);
  size_t bytes = (size_t)512 * MIB + 1;
  showError(pumiceKernelLoad(device, calloc(bytes, 1), bytes, file, &kernel),
            -ENOTSUP);
  REQUIRE(!pumiceKernelLoad(device, code.data, code.length, pad(file, MIB).data,
                            &kernel));
  REQUIRE(!pumiceKernelTime(device, kernel, 1000000, &timing));
  showError(pumiceKernelTime(device, kernel, 1000001, &timing), -ENOTSUP);
  pumiceKernelUnload(kernel);
  pumiceDeviceClose(device);
}

int main(void) {
  const MlirStringRef good = ref(MODULE("f32", "dot"));
  PumiceCompiled *plain = build((PumiceSource){.module = good});
  launch(plain, "gfx942");
  REQUIRE(pumiceCompiledGetRemarks(plain).length == 0);

  // The module need not end with a zero, and may start with a byte order mark.
  MlirStringRef marked = ref("\xef\xbb\xbf" MODULE("f32", "dot") "more");
  marked.length -= strlen("more");
  PumiceCompiled *other = build((PumiceSource){
      marked, ref("square.mlir"), ref("gfx1100"), ref("gemm:splitKFactor=2")});
  launch(other, "gfx1100");
  // CHECK: square.mlir:{{.*}} remark: {{.*}}splitKFactor
  puts(pumiceCompiledGetRemarks(other).data);
  pumiceCompiledDestroy(other);

  for (int asHtml = 0; asHtml < 2; ++asHtml) {
    Text text = {"", 0};
    REQUIRE(!pumiceExplain(&(PumiceSource){.module = good}, asHtml, appendText,
                           &text));
    REQUIRE(strstr(text.data, "square"));
    REQUIRE(asHtml == (strstr(text.data, "<html") != NULL));
  }

  // CHECK: <module> is empty
  refuse((PumiceSource){.module = ref("")}, -EINVAL);
  // CHECK: wrong.mlir:3:{{.*}} error:
  refuse((PumiceSource){.module = ref(MODULE("f32", "relu")),
                        .name = ref("wrong.mlir")},
         -EINVAL);
  // CHECK: unsupported: {{.*}}f64
  refuse((PumiceSource){.module = ref(MODULE("f64", "dot"))}, -ENOTSUP);
  // CHECK: gfx9999
  refuse((PumiceSource){.module = good, .arch = ref("gfx9999")}, -ENOTSUP);
  // CHECK: error: {{.*}}typo
  refuse((PumiceSource){.module = good, .config = ref("gemm:typo=1")}, -EINVAL);
  // CHECK: must be a function with results
  refuse((PumiceSource){.module = ref("llvm.func @f() { llvm.return }")},
         -EINVAL);
  // CHECK: a part of it or the place for the answer is null
  refuse((PumiceSource){.module = {NULL, 1}}, -EINVAL);
  REQUIRE(pumiceCompile(NULL, &other) == -EINVAL && !other);
  REQUIRE(pumiceCompile(&(PumiceSource){.module = good}, NULL) == -EINVAL);
  REQUIRE(pumiceExplain(&(PumiceSource){.module = good}, false, NULL, NULL) ==
          -EINVAL);
  REQUIRE(pumiceCompiledGetCode(NULL).length == 0);
  pumiceCompiledDestroy(NULL);

  // CHECK: a module may have at most 512 MiB
  size_t bytes = (size_t)512 * MIB + 1;
  refuse((PumiceSource){.module = {calloc(bytes, 1), bytes}}, -ENOTSUP);
  pumiceCompiledDestroy(
      build((PumiceSource){.module = good, .name = pad("a", 4096)}));
  // CHECK-NEXT: the name has over 4096 bytes
  refuse((PumiceSource){.module = good, .name = pad("a", 4097)}, -ENOTSUP);
  // CHECK-NEXT: the arch has over 4096 bytes
  refuse((PumiceSource){.module = good, .arch = pad("a", 4097)}, -ENOTSUP);
  // CHECK-NEXT: the config has over 4096 bytes
  refuse((PumiceSource){.module = good, .config = pad("a", 4097)}, -ENOTSUP);

  // CHECK-NEXT: the launch file: it has over 1 MiB
  // CHECK-NEXT: the code object has over 512 MiB
  // CHECK-NEXT: timing takes at most 1000000 launches, not 1000001
  checkLaunchLimits(plain);
  pumiceCompiledDestroy(plain);
  return 0;
}
