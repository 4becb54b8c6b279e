add_pumice_library(PumiceTileToThread MLIR
  AmdBackend.cpp
  ControlFlow.cpp
  Dots.cpp
  Elementwise.cpp
  Indexer.cpp
  Lanes.cpp
  Memory.cpp
  Registers.cpp
  Schedule.cpp
  SmallFloats.cpp
  Structure.cpp
  ThreadBuilder.cpp

  LINK
  PumiceTile
)
