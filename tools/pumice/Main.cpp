// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Tool.h"

int main(int argc, const char **argv) { return pumice::runTool(argc, argv); }
