# Without libFuzzer the file is only compiled, so that it cannot go stale.
if(NOT PUMICE_SANITIZE)
  add_library(pumice-fuzz-parsers OBJECT FuzzParsers.cpp)
  pumice_configure_target(pumice-fuzz-parsers ON)
  target_include_directories(pumice-fuzz-parsers PRIVATE
    ${PROJECT_SOURCE_DIR}/capi/include)
  return()
endif()

add_pumice_executable(pumice-fuzz-parsers MLIR FuzzParsers.cpp
  LINK PumiceCApi PumiceDriver PumiceGenerator)
target_include_directories(pumice-fuzz-parsers PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
target_link_options(pumice-fuzz-parsers PRIVATE -fsanitize=fuzzer)

# Only these files guide the search. To count every edge of the compiler and the
# simulator would slow the whole test suite.
function(pumice_guide_fuzzer target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target} APPEND PROPERTY
    COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endfunction()

pumice_guide_fuzzer(PumiceCApi capi/lib/Tuning.cpp)
pumice_guide_fuzzer(PumiceMIGraphX lib/Dialect/MIGraphX/IR/ShapedType.cpp)
pumice_guide_fuzzer(PumiceRuntime lib/Runtime/LaunchFile.cpp
  lib/Runtime/SimulatedLaunch.cpp lib/Runtime/SizeRules.cpp
  lib/Runtime/SizeRulesJson.cpp)
pumice_guide_fuzzer(PumiceSimulator lib/Verify/Simulator/CodeObject.cpp
  lib/Verify/Simulator/Dispatch.cpp lib/Verify/Simulator/Isa/Disassembler.cpp
  lib/Verify/Simulator/Isa/Program.cpp lib/Verify/Simulator/Memory.cpp)
pumice_guide_fuzzer(PumiceSupport lib/Support/Formula.cpp lib/Support/InputFile.cpp
  lib/Support/Npy.cpp)
pumice_guide_fuzzer(PumiceTarget lib/Target/Target.cpp)
file(GLOB sources RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/lib/Driver/Generator/*.cpp)
pumice_guide_fuzzer(PumiceGenerator ${sources})
pumice_guide_fuzzer(PumiceMIGraphXAnalysis lib/Dialect/MIGraphX/Analysis/Hints.cpp
  lib/Dialect/MIGraphX/Analysis/Solver.cpp lib/Dialect/MIGraphX/Analysis/Strides.cpp)
pumice_guide_fuzzer(PumiceRock lib/Dialect/Rock/IR/PerfConfig.cpp)
