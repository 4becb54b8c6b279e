add_pumice_library(PumiceAnalysis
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
