# How Pumice's libraries, tools and generated files are built.

# LLVM itself has no sanitizers; utils/sanitize says what that rules out.
if(PUMICE_SANITIZE)
  set(PUMICE_SANITIZER_FLAG -fsanitize=address,undefined)
  add_compile_options(${PUMICE_SANITIZER_FLAG} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -fsanitize-address-use-after-return=never)
elseif(PUMICE_SANITIZE_THREADS)
  set(PUMICE_SANITIZER_FLAG -fsanitize=thread)
  add_compile_options(${PUMICE_SANITIZER_FLAG})
endif()
add_link_options(${PUMICE_SANITIZER_FLAG})
set(PUMICE_HAS_SANITIZER $<OR:$<BOOL:${PUMICE_SANITIZE}>,$<BOOL:${PUMICE_SANITIZE_THREADS}>>)

add_library(PumiceFlags INTERFACE)
target_include_directories(PumiceFlags SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/include)
target_include_directories(PumiceFlags INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(PumiceFlags INTERFACE
  -Wall -Wextra -Wno-unused-parameter -fno-exceptions
  # libstdc++ 12's own std::stable_sort calls a function that it deprecates.
  -Wno-deprecated-declarations
  -ffunction-sections -fvisibility-inlines-hidden
  $<$<BOOL:${PUMICE_WERROR}>:-Werror>
  $<$<CONFIG:>:-O$<IF:${PUMICE_HAS_SANITIZER},1,2>>
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_link_options(PumiceFlags INTERFACE
  $<$<CXX_COMPILER_ID:Clang>:-fuse-ld=lld> LINKER:--gc-sections)

add_library(PumiceOptions INTERFACE)
target_link_libraries(PumiceOptions INTERFACE PumiceFlags PumiceLLVM)

add_custom_target(PumiceGenerated)

# Without precompiled headers, most of a build's time goes to parsing.
# CMake's prologue would make system headers of ours, which get no warnings.
set(CMAKE_PCH_PROLOGUE "")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/pch.cpp CONTENT "")
foreach(name LLVM MLIR)
  add_library(PumicePch${name} OBJECT ${PROJECT_BINARY_DIR}/pch.cpp)
  target_link_libraries(PumicePch${name} PRIVATE PumiceOptions)
  target_precompile_headers(PumicePch${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Pch/${name}.h)
endforeach()
add_dependencies(PumicePchMLIR PumiceGenerated)

function(pumice_configure_target name uses_mlir)
  target_link_libraries(${name} PUBLIC PumiceOptions ${ARGN})
  if(uses_mlir)
    target_link_libraries(${name} PUBLIC PumiceMLIR)
    target_precompile_headers(${name} REUSE_FROM PumicePchMLIR)
    add_dependencies(${name} PumiceGenerated)
  endif()
endfunction()

# add_pumice_library(NAME [MLIR | PCH HEADER] SOURCES... [LINK LIBRARIES...])
#
# PCH precompiles a HEADER of cmake/Pch for this library alone, with its flags.
function(add_pumice_library name)
  cmake_parse_arguments(ARG "MLIR" "PCH" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  set_property(GLOBAL APPEND PROPERTY PUMICE_LIBRARIES ${name})
  pumice_configure_target(${name} ${ARG_MLIR} ${ARG_LINK})
  if(ARG_PCH)
    target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Pch/${ARG_PCH})
  elseif(NOT ARG_MLIR)
    target_precompile_headers(${name} REUSE_FROM PumicePchLLVM)
  endif()
endfunction()

# add_pumice_executable(NAME [MLIR] SOURCES... [LINK LIBRARIES...])
function(add_pumice_executable name)
  cmake_parse_arguments(ARG "MLIR" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  # The precompiled header is built as PIC, and clang refuses it under PIE.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  pumice_configure_target(${name} ${ARG_MLIR} ${ARG_LINK})
endfunction()

# pumice_tablegen(TD OUTPUT FLAGS [OUTPUT FLAGS]...)
#
# TD is relative to include/pumice. Each OUTPUT is generated from it with the
# space-separated FLAGS, into the same folder of the build tree.
function(pumice_tablegen td)
  get_filename_component(folder ${td} DIRECTORY)
  set(source ${PROJECT_SOURCE_DIR}/include/pumice/${td})
  set(destination ${PROJECT_BINARY_DIR}/include/pumice/${folder})
  file(MAKE_DIRECTORY ${destination})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  set(outputs)
  while(ARGN)
    list(POP_FRONT ARGN file flags)
    separate_arguments(flags)
    set(output ${destination}/${file})
    add_custom_command(OUTPUT ${output}
      COMMAND ${PUMICE_MLIR_TBLGEN} ${flags} ${includes}
        -I${PROJECT_SOURCE_DIR}/include ${source} --write-if-changed
        -o ${output} -d ${output}.d
      DEPENDS ${source} DEPFILE ${output}.d COMMENT "Generating ${folder}/${file}")
    list(APPEND outputs ${output})
  endwhile()
  string(MAKE_C_IDENTIFIER "PumiceGenerate_${td}" target)
  add_custom_target(${target} DEPENDS ${outputs})
  add_dependencies(PumiceGenerated ${target})
endfunction()
