add_pumice_library(PumiceRockToTile MLIR
  Attention.cpp
  AttentionMasks.cpp
  Contraction.cpp
  Coordinates.cpp
  Grid.cpp
  Loops.cpp
  Merge.cpp
  Operands.cpp
  Reducers.cpp
  RockToTile.cpp
  Values.cpp

  LINK
  PumiceSchedule
  PumiceTile
)
