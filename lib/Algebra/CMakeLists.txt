add_pumice_library(PumiceAlgebra
  Box.cpp
  IndexExpr.cpp
  IndexMap.cpp
  LayoutConversion.cpp
  LayoutSolver.cpp
  LdsMap.cpp
  LdsOperand.cpp
  LinearLayout.cpp
  MinCut.cpp
  Panels.cpp
  ThreadMap.cpp
  WaveRead.cpp

  LINK
  PumiceTarget
)
