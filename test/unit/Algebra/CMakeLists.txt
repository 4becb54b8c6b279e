add_pumice_unit_test(AlgebraTests
  BoxTest.cpp
  ConversionTest.cpp
  IndexTest.cpp
  LayoutSolverTest.cpp
  LinearLayoutTest.cpp
  SizeTest.cpp
  ThreadMapTest.cpp

  LINK
  PumiceAlgebra
  PumiceSupport
)
set_target_properties(AlgebraTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
# Optimising GoogleTest's macros takes longer than these tests run. Only a
# source's own options come after the project's.
get_target_property(sources AlgebraTests SOURCES)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
