pumice_tablegen(Tuning/Passes.td Passes.h.inc "-gen-pass-decls -name Tuning")

add_pumice_library(PumiceTuning MLIR
  Candidates.cpp
  ClientPasses.cpp
  ConfigModel.cpp
  CycleCosts.cpp
  Fit.cpp
  Kernel.cpp
  RegisterModel.cpp
  SelectConfig.cpp
  Shares.cpp
  TuningKey.cpp
  TuningSpace.cpp

  LINK
  PumiceMIGraphXToRock
  PumiceRockToTile
  PumiceTileTransforms
  PumiceTiling
)
