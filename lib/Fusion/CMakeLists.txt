pumice_tablegen(Fusion/Passes.td Passes.h.inc "-gen-pass-decls -name Fusion")

add_pumice_library(PumiceFusion MLIR
  Build.cpp
  FoldSoftmax.cpp
  Fuse.cpp
  MaskPages.cpp
  Pull.cpp
  Push.cpp
  Softmax.cpp
  Space.cpp
  SplitJoinedReductions.cpp

  LINK
  PumiceRock
)
