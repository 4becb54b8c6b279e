add_pumice_library(PumiceTiling MLIR
  Operands.cpp
  PerfConfig.cpp
  Problem.cpp
  TilingPlan.cpp

  LINK
  PumiceRock
)
