// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the C API says of a kernel with a workspace, and the switch against one.
//
// RUN: rm -rf %t.d && mkdir %t.d && %cc %s -o %t
// RUN: %t %t.d | FileCheck %s && pumice-check-kernels %t.d

#define _POSIX_C_SOURCE 200809L

#include "Inputs/modules.h"

#include <pumice-c/Workspace.h>

static const char *const config =
    "gemm:mPerBlock=32,nPerBlock=32,kPerBlock=32,numSplits=4";

static Program *build(void) {
  Program *program = startModule();
  return finishModule(program, "gfx942", addDot(program, "f16", 32, 32, 8192));
}

static size_t getBssBytes(Kernel kernel) {
  const Elf64_Ehdr *header = (const void *)kernel.code;
  const Elf64_Shdr *sections = (const void *)(kernel.code + header->e_shoff);
  for (unsigned i = 0; i < header->e_shnum; ++i)
    if (sections[i].sh_type == SHT_NOBITS)
      return sections[i].sh_size;
  return 0;
}

static bool offersSplits(Program *lowered) {
  MlirRockTuningSpace space = mlirRockTuningSpaceCreate(
      lowered->module, RocmlirTuningParamSetKindExhaustive);
  REQUIRE(mlirRockTuningGetNumParams(space) > 0);
  bool found = false;
  for (unsigned i = 0; i < mlirRockTuningGetNumParams(space); ++i)
    found |= strstr(getConfig(space, i).text, "numSplits") != NULL;
  mlirRockTuningSpaceDestroy(space);
  return found;
}

static void show(const char *setting) {
  // This one is lowered before the variable is set, as a stored module was.
  unsetenv("PUMICE_NO_WORKSPACE");
  Program *lowered = build();
  REQUIRE(runHighLevel(lowered));
  if (setting)
    setenv("PUMICE_NO_WORKSPACE", setting, 1);
  char key[512];
  REQUIRE(mlirRockTuningGetKey(lowered->module, key, sizeof(key)) <
          sizeof(key));
  REQUIRE(mlirIsModuleFusible(lowered->module, ref(config)));

  Program *program = build();
  setText(program, "rock.perf_config", config);
  PumiceLdsUsage usage = pumiceGetModuleLdsUsage(program->module);
  REQUIRE(pumiceModuleGetWorkspaceBytes(program->module) == 0);
  Kernel kernel = compile(program, "gfx942", config);
  REQUIRE(usage.status == PumiceStatusSuccess);
  REQUIRE(usage.bytesNeeded == getLdsBytes(kernel));
  size_t bytes = pumiceModuleGetWorkspaceBytes(program->module);
  REQUIRE(bytes == getBssBytes(kernel));
  REQUIRE(kernel.numPrefills == 0);
  printf("[%s] %u workgroups, %s workspace, %s in the space: %s\n",
         setting ? setting : "unset", kernel.grid, bytes ? "a" : "no",
         offersSplits(lowered) ? "splits" : "none", key);
  free(kernel.code);
  destroyProgram(program);
  destroyProgram(lowered);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  startClient();
  REQUIRE(pumiceModuleGetWorkspaceBytes((MlirModule){NULL}) == 0);

  // CHECK:      [1] 1 workgroups, no workspace, none in the space: [[KEY:.*-k 8192$]]
  // CHECK-NEXT: [true] 1 workgroups, no workspace, none in the space: [[KEY]]
  // CHECK-NEXT: [0] 4 workgroups, a workspace, splits in the space: [[KEY]]
  // CHECK-NEXT: [Off] 4 workgroups, a workspace, splits in the space: [[KEY]]
  // CHECK-NEXT: [unset] 4 workgroups, a workspace, splits in the space: [[KEY]]
  const char *settings[] = {"1", "true", "0", "Off", NULL};
  for (size_t i = 0; i < COUNT(settings); ++i)
    show(settings[i]);

  // A client needs to know nothing more in order to launch it.
  REQUIRE(compileToRun(build(), "gfx942", config, argv[1], NULL).grid == 4);
  return 0;
}
