add_pumice_library(PumiceTileToThread MLIR
  Copies.cpp
  Dots.cpp
  Elementwise.cpp
  Gather.cpp
  GlobalMemory.cpp
  Indexer.cpp
  Lanes.cpp
  Lds.cpp
  Registers.cpp
  SmallFloats.cpp
  Structure.cpp
  Workspace.cpp

  LINK
  PumiceBackend
)
