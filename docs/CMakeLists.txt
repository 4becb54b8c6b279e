# The reference pages are generated into the build tree, from the TableGen
# descriptions and from the tests in test/Examples/Passes. A test compares them
# with docs/reference, and `ninja pumice-docs` copies them there.
if(NOT PUMICE_BUILD_TESTS)
  return()
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/reference)
file(MAKE_DIRECTORY ${generated})

function(pumice_tablegen_doc output source)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  cmake_path(GET output FILENAME name)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}.d)
  add_custom_command(OUTPUT ${output}
    COMMAND ${PUMICE_MLIR_TBLGEN} ${ARGN} ${includes}
      -I${PROJECT_SOURCE_DIR}/include ${source} -o ${output} -d ${depfile}
    DEPENDS ${source} DEPFILE ${depfile})
endfunction()

set(headers ${PROJECT_SOURCE_DIR}/include/pumice)

# A dialect's page comes from IR/NAME.td or IR/NAMEOps.td.
file(GLOB dialects RELATIVE ${headers}/Dialect ${headers}/Dialect/*)
foreach(dialect IN LISTS dialects)
  set(source ${headers}/Dialect/${dialect}/IR/${dialect}Ops.td)
  if(NOT EXISTS ${source})
    set(source ${headers}/Dialect/${dialect}/IR/${dialect}.td)
  endif()
  if(EXISTS ${source})
    string(TOLOWER ${dialect} name)
    set(page ${generated}/${name}-dialect.md)
    pumice_tablegen_doc(${page} ${source} -gen-dialect-doc -dialect=${name})
    list(APPEND pages ${page})
  endif()
endforeach()

set(script ${PROJECT_SOURCE_DIR}/cmake/PassReference.cmake)
file(GLOB_RECURSE pass_files RELATIVE ${headers} ${headers}/*Passes.td)
foreach(file IN LISTS pass_files)
  string(REGEX MATCH "^(Dialect/|Target/)?([A-Za-z]+)" _ ${file})
  string(TOLOWER ${CMAKE_MATCH_2}-passes name)
  set(page ${generated}/${name}.md)
  set(text ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}.md.d)
  pumice_tablegen_doc(${text} ${headers}/${file} -gen-pass-doc)
  add_custom_command(OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${headers}/${file} -DTEXT=${text}
      -DEXAMPLES=${PROJECT_SOURCE_DIR}/test/Examples/Passes
      -DPAGE=${page} -DDEPFILE=${depfile} -P ${script}
    DEPENDS ${headers}/${file} ${text} ${script} DEPFILE ${depfile} VERBATIM)
  list(APPEND pages ${page})
endforeach()

add_custom_target(PumiceReferencePages ALL DEPENDS ${pages})
add_custom_target(pumice-docs
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${pages}
    ${CMAKE_CURRENT_SOURCE_DIR}/reference
  DEPENDS PumiceReferencePages)
