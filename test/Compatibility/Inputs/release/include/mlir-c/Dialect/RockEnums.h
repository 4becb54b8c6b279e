// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef MLIR_C_DIALECT_ROCKENUMS_H
#define MLIR_C_DIALECT_ROCKENUMS_H

/// How many configs to try. Each space starts with the one before it.
typedef enum RocmlirTuningParamSetKind {
  RocmlirTuningParamSetKindQuick = 0,
  RocmlirTuningParamSetKindFull = 1,
  RocmlirTuningParamSetKindExhaustive = 2
} RocmlirTuningParamSetKind;

typedef enum RocmlirSplitKSelectionLikelihood {
  never = 0,
  maybe = 1,
  always = 2
} RocmlirSplitKSelectionLikelihood;

#endif // MLIR_C_DIALECT_ROCKENUMS_H
