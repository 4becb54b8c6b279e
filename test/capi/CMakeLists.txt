add_pumice_executable(pumice-check-kernels MLIR CheckKernels.cpp LINK PumiceRunner)

# The tests use the package as a user gets it: installed, and then moved.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
file(GLOB_RECURSE installed_files ${PROJECT_SOURCE_DIR}/capi/include/*
  ${PROJECT_SOURCE_DIR}/cmake/*.cmake)
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT ${prefix}.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix} ${prefix}.unmoved
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix}.unmoved
    > ${prefix}.log
  COMMAND ${CMAKE_COMMAND} -E rename ${prefix}.unmoved ${prefix}
  COMMAND ${CMAKE_COMMAND} -E touch ${prefix}.stamp
  DEPENDS rockCompiler pumice pumice-opt ${installed_files} ${manual}
    ${PROJECT_SOURCE_DIR}/README.md
  COMMENT "Installing the package for its tests")
add_custom_target(pumice-test-package ALL DEPENDS ${prefix}.stamp)
add_dependencies(pumice-test-depends pumice-test-package pumice-check-kernels
  PumiceNoCompression)

# Nothing builds this: it only tells clang-tidy how to read the tests.
file(GLOB tests *.c Inputs/*.cpp Inputs/consumer/*.cpp)
add_library(pumice-capi-tests OBJECT EXCLUDE_FROM_ALL ${tests})
target_link_libraries(pumice-capi-tests PRIVATE rockCompiler)
