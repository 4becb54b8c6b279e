target_sources(PumiceSimulator PRIVATE
  AllKernels.cpp
  Check.cpp
  Errata.cpp
  FlowGraph.cpp
  Gfx1250Rules.cpp
  Gfx9Rules.cpp
  MfmaRules.cpp
  Operation.cpp
  RdnaRules.cpp
  Search.cpp
)
