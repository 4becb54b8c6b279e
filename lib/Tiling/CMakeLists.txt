add_pumice_library(PumiceTiling MLIR
  PerfConfig.cpp
  Problem.cpp
  TilingPlan.cpp

  LINK
  PumiceRock
)
