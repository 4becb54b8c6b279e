add_pumice_library(PumiceSchedule MLIR
  Accumulation.cpp
  Candidates.cpp
  CycleCosts.cpp
  Folds.cpp
  Graph.cpp
  Kernel.cpp
  Lds.cpp
  Loops.cpp
  Machine.cpp
  Operands.cpp
  Patch.cpp
  Print.cpp
  RegisterCosts.cpp
  Registers.cpp
  Schedule.cpp
  Split.cpp
  Steps.cpp
  Tiles.cpp
  Time.cpp
  TuningKey.cpp
  TuningSpace.cpp
  WaveTile.cpp

  LINK
  PumiceFusion
)
