add_pumice_library(PumiceTileToThread MLIR
  AsyncDots.cpp
  Copies.cpp
  DotSpace.cpp
  Dots.cpp
  Elementwise.cpp
  Gather.cpp
  GlobalMemory.cpp
  Indexer.cpp
  Lanes.cpp
  Lds.cpp
  Registers.cpp
  Roles.cpp
  SmallFloats.cpp
  Structure.cpp
  Workspace.cpp

  LINK
  PumiceBackend
)
