add_pumice_library(PumiceAlgebra
  IndexExpr.cpp
  IndexMap.cpp
  LayoutConversion.cpp
  LayoutSolver.cpp
  LdsMap.cpp
  LinearLayout.cpp
  MinCut.cpp
  ThreadMap.cpp
  WaveRead.cpp

  LINK
  PumiceTarget
)
