add_pumice_library(PumiceTiling MLIR
  Machine.cpp
  Operands.cpp
  Problem.cpp
  TilingPlan.cpp

  LINK
  PumiceRock
)
