find_package(GTest REQUIRED)
# Before glibc 2.34 it asks for -pthread, with which the precompiled header is
# refused. Only the linker needs that flag.
set_property(TARGET Threads::Threads PROPERTY INTERFACE_COMPILE_OPTIONS)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# add_pumice_unit_test(NAME [MLIR] SOURCES... LINK LIBRARIES...)
# lit finds the executable by its NAME, which ends in "Tests".
function(add_pumice_unit_test name)
  add_pumice_executable(${name} ${ARGN})
  # It must come first, since one of MLIR's archives has a `main` too.
  get_target_property(libraries ${name} LINK_LIBRARIES)
  set_property(TARGET ${name} PROPERTY LINK_LIBRARIES GTest::gtest_main ${libraries})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(pumice-test-depends ${name})
endfunction()

add_pumice_unit_test(SupportTests Support/ErrorTest.cpp Support/FormulaTest.cpp
  LINK PumiceSupport)
add_pumice_unit_test(RunnerTests MLIR Runner/BuffersTest.cpp LINK PumiceRunner)
add_pumice_unit_test(MIGraphXTests MLIR Dialect/MIGraphXTest.cpp LINK PumiceMIGraphX)
add_pumice_unit_test(RuntimeTests Runtime/FilesTest.cpp LINK PumiceRuntime)
add_pumice_unit_test(RockTests MLIR Dialect/PerfConfigTest.cpp LINK PumiceRock)
add_pumice_unit_test(HipTests MLIR Hip/RoutesTest.cpp LINK PumiceDriver)
add_subdirectory(Device)
add_subdirectory(Algebra)
add_subdirectory(Driver)
add_subdirectory(Simulator)
