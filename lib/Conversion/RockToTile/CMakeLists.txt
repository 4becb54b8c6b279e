add_pumice_library(PumiceRockToTile MLIR
  Attention.cpp
  Coordinates.cpp
  RockToTile.cpp
  Tiler.cpp

  LINK
  PumiceTile
  PumiceTiling
)
