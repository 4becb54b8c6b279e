pumice_tablegen(Tuning/Passes.td Passes.h.inc "-gen-pass-decls -name Tuning")

add_pumice_library(PumiceTuning MLIR
  Candidates.cpp
  ClientPasses.cpp
  ConfigModel.cpp
  Fit.cpp
  Kernel.cpp
  SelectConfig.cpp
  TuningKey.cpp
  TuningSpace.cpp

  LINK
  PumiceMIGraphXToRock
  PumiceRockToTile
  PumiceTileTransforms
  PumiceTiling
)
