pumice_tablegen(Tuning/Passes.td Passes.h.inc "-gen-pass-decls -name Tuning")

add_pumice_library(PumiceTuning MLIR
  ConfigModel.cpp
  SelectConfig.cpp

  LINK
  PumiceRockToTile
  PumiceTileTransforms
  PumiceTiling
)
