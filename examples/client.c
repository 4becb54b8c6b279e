// Compiles a matrix product and runs it: on an AMD GPU if there is one, or else
// on the simulator. With Pumice installed in PREFIX, build it so:
//
//   cc client.c -IPREFIX/include/rocmlir -LPREFIX/lib -lrockCompiler

#include "pumice-c/Compile.h"
#include "pumice-c/Launch.h"

#include <stdio.h>
#include <stdlib.h>

static const char kModule[] =
    "!a = !migraphx.shaped<2x3xf32, 3x1>\n"
    "!b = !migraphx.shaped<3x2xf32, 2x1>\n"
    "!c = !migraphx.shaped<2x2xf32, 2x1>\n"
    "func.func @product(%a: !a, %b: !b) -> !c attributes {rock.kernel} {\n"
    "  %c = migraphx.dot %a, %b : !a, !b -> !c\n"
    "  return %c : !c\n"
    "}\n";

static void check(int status) {
  if (status == 0)
    return;
  fprintf(stderr, "%s\n", pumiceLaunchGetError());
  exit(1);
}

int main(void) {
  PumiceDevice *device;
  if (pumiceDeviceOpenHip(0, &device) != 0)
    check(pumiceDeviceOpenSimulator("gfx942", &device));
  PumiceDeviceInfo info;
  check(pumiceDeviceQuery(device, &info));

  PumiceSource source = {.module = mlirStringRefCreateFromCString(kModule),
                         .arch = mlirStringRefCreateFromCString(info.arch)};
  PumiceCompiled *compiled;
  check(pumiceCompile(&source, &compiled));

  MlirStringRef code = pumiceCompiledGetCode(compiled);
  PumiceKernel *kernel;
  check(pumiceKernelLoad(device, code.data, code.length,
                         pumiceCompiledGetLaunchFile(compiled).data, &kernel));
  pumiceCompiledDestroy(compiled);

  float a[] = {1, 2, 3, 4, 5, 6}, b[] = {7, 8, 9, 10, 11, 12}, c[4];
  PumiceBuffer buffers[] = {{a, sizeof a}, {b, sizeof b}, {c, sizeof c}};
  check(pumiceKernelLaunch(device, kernel, buffers, 3));
  printf("On %s:\n%g %g\n%g %g\n", info.name, c[0], c[1], c[2], c[3]);

  pumiceKernelUnload(kernel);
  pumiceDeviceClose(device);
  return 0;
}
