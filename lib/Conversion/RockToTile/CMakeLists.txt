add_pumice_library(PumiceRockToTile MLIR
  Attention.cpp
  Coordinates.cpp
  Operands.cpp
  RockToTile.cpp
  Tiler.cpp

  LINK
  PumiceTile
  PumiceTiling
)
