add_pumice_executable(pumice-compile-time MLIR CompileTime.cpp LINK PumiceDriver)
set_target_properties(pumice-compile-time PROPERTIES EXCLUDE_FROM_ALL ON)

add_executable(pumice-api-time EXCLUDE_FROM_ALL ApiTime.c)
target_link_libraries(pumice-api-time PRIVATE rockCompiler)

add_pumice_executable(pumice-estimate MLIR Estimate.cpp LINK PumiceDriver)
set_target_properties(pumice-estimate PROPERTIES EXCLUDE_FROM_ALL ON)

# cuda_device.py loads the C API, which this kind of build has only as an archive. Not
# built by default, as a client's -lrockCompiler would find it before the archive.
if(BUILD_FAT_LIBROCKCOMPILER)
  set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/librockCompiler)
  add_custom_target(pumice-bench-library
    COMMAND ${CMAKE_CXX_COMPILER} -shared -s -o ${library}.so
      -Wl,--whole-archive ${library}.a -Wl,--no-whole-archive -ldl -lpthread
    VERBATIM)
  add_dependencies(pumice-bench-library PumiceFatArchive pumice)
endif()
