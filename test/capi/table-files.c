// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A client reads a tuning table from a file, and passes its rows on unchecked.
// However the file was saved, the kernel is that of the clean row.
//
// RUN: %cc %s -o %t && %t

#include "Inputs/modules.h"

static MlirRockTuningTable readTable(const char *text) {
  MlirRockTuningTable table = mlirRockTuningTableCreate();
  for (const char *row = text; *row;) {
    size_t length = strcspn(row, "\n"), config = length;
    while (config > 0 && row[config - 1] != '\t')
      --config;
    mlirRockTuningUpdateTable(
        table, mlirStringRefCreate(row, config ? config - 1 : length),
        mlirStringRefCreate(row + config, config ? length - config : 0), 1);
    row += length + (row[length] == '\n');
  }
  return table;
}

static Program *lowerGemm(void) {
  Program *program = buildGemmAddRelu("gfx942");
  REQUIRE(runHighLevel(program));
  return program;
}

/// The module once it has its config from a file, which is `format` with the
/// module's key for `%1$s`.
static Text lookUp(const char *format) {
  Program *program = lowerGemm();
  char key[ROCMLIR_TUNING_KEY_BUFSZ], file[4 * sizeof(key)];
  mlirRockTuningGetKey(program->module, key, sizeof(key));
  snprintf(file, sizeof(file), format, key);
  MlirRockTuningTable table = readTable(file);
  REQUIRE(mlirRockTuningSetFromTable(table, program->module));
  Text text = printProgram(program);
  mlirRockTuningTableDestroy(table);
  destroyProgram(program);
  return text;
}

#define CONFIG "gemm:mPerBlock=48,nPerBlock=16"

int main(void) {
  startClient();
  Text clean = lookUp("%1$s\t" CONFIG "\n");
  REQUIRE(strstr(clean.data, "\"" CONFIG "\""));
  static const char *const files[] = {
      "%1$s\t" CONFIG,
      "%1$s\t" CONFIG "\r\n",
      "\xef\xbb\xbf%1$s\t" CONFIG "\r\n",
      "# arch\tproblem\tconfig\n#%1$s\tgemm:\n%1$s\t" CONFIG "\n# end",
      "\n\r\n\t\t\t\t\n%1$s\t" CONFIG "\n\n",
      " %1$s \t " CONFIG " \n",
      // A row whose config is empty must not shadow the real one.
      "%1$s\t\r\n%1$s\t" CONFIG "\r\n",
  };
  for (size_t i = 0; i < COUNT(files); ++i)
    REQUIRE(!strcmp(lookUp(files[i]).data, clean.data));
  return 0;
}
