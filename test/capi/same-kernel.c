// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API, the tool and `pumice-opt` give one kernel, which uses no scratch.
// This program compiles a module as MIGraphX does when it is not tuning.
//
// RUN: %cc %s -o %t && %python %S/Inputs/same_kernel.py %t %corpus/models

#include "Inputs/client.h"

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  startClient();
  Program *program = readProgram(argv[1]);
  Kernel kernel = compile(program, argv[2], NULL);
  REQUIRE(fwrite(kernel.code, kernel.size, 1, stdout) == 1);
  free(kernel.code);
  destroyProgram(program);
  return 0;
}
