add_pumice_unit_test(AnalysisTests
  IndexTest.cpp
  LayoutSolverTest.cpp
  LinearLayoutTest.cpp

  LINK
  PumiceAnalysis
)
set_target_properties(AnalysisTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
# Optimising GoogleTest's macros takes longer than these tests run.
target_compile_options(AnalysisTests PRIVATE -O0)
