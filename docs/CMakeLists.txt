# `ninja pumice-docs` rewrites docs/reference from the TableGen descriptions.
add_custom_target(pumice-docs)

function(pumice_reference_page page source)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  string(TOLOWER ${page} page)
  add_custom_command(TARGET pumice-docs POST_BUILD
    COMMAND ${PUMICE_MLIR_TBLGEN} ${ARGN} ${includes}
      -I${PROJECT_SOURCE_DIR}/include ${source} --write-if-changed
      -o ${CMAKE_CURRENT_SOURCE_DIR}/reference/${page}.md)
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
    pumice_reference_page(${name}-dialect ${source} -gen-dialect-doc -dialect=${name})
  endif()
endforeach()

file(GLOB_RECURSE pass_files RELATIVE ${headers} ${headers}/*Passes.td)
foreach(file IN LISTS pass_files)
  string(REGEX MATCH "^(Dialect/)?([A-Za-z]+)" _ ${file})
  pumice_reference_page(${CMAKE_MATCH_2}-passes ${headers}/${file} -gen-pass-doc)
endforeach()
