# rockCompiler as a shared library, which needs the installed LLVM.

add_library(rockCompiler SHARED ${mlir_c_api})
target_link_libraries(rockCompiler PRIVATE
  PumiceCApi $<LINK_LIBRARY:WHOLE_ARCHIVE,${mlir_c_api}>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/lib/exports.map)
# The sanitizers' runtime is in the program that loads the library.
target_link_options(rockCompiler PRIVATE LINKER:--version-script=${exports}
  $<$<NOT:${PUMICE_HAS_SANITIZER}>:LINKER:--no-undefined>)
# LLVM's and MLIR's registries outlive the library and point into it, so it stays
# loaded once it has been.
target_link_options(rockCompiler PRIVATE LINKER:-z,nodelete)
set_target_properties(rockCompiler PROPERTIES
  LINK_DEPENDS ${exports} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
