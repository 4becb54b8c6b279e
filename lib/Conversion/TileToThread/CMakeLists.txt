add_pumice_library(PumiceTileToThread MLIR
  AmdBackend.cpp
  Backend.cpp
  ControlFlow.cpp
  Copies.cpp
  DeadCode.cpp
  Dots.cpp
  Elementwise.cpp
  Gather.cpp
  GlobalMemory.cpp
  HopperBackend.cpp
  Indexer.cpp
  Lanes.cpp
  Lds.cpp
  Registers.cpp
  Schedule.cpp
  SmallFloats.cpp
  Structure.cpp
  ThreadBuilder.cpp

  LINK
  PumiceTile
)
