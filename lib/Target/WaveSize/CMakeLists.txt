pumice_tablegen(Target/WaveSize/Passes.td Passes.h.inc "-gen-pass-decls -name WaveSize")

add_pumice_library(PumiceWaveSize MLIR
  CheckWaveSize.cpp
  LaneOps.cpp

  LINK
  PumiceTile
)
