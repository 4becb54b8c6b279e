# The reference pages are generated from the TableGen descriptions into the build
# tree, where a test compares them with docs/reference. `ninja pumice-docs`
# copies them there.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/reference)
file(MAKE_DIRECTORY ${generated})

function(pumice_reference_page page source)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  string(TOLOWER ${page} page)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${page}.d)
  add_custom_command(OUTPUT ${generated}/${page}.md
    COMMAND ${PUMICE_MLIR_TBLGEN} ${ARGN} ${includes}
      -I${PROJECT_SOURCE_DIR}/include ${source}
      -o ${generated}/${page}.md -d ${depfile}
    DEPENDS ${source} DEPFILE ${depfile})
  set(pages ${pages} ${generated}/${page}.md PARENT_SCOPE)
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
  string(REGEX MATCH "^(Dialect/|Target/)?([A-Za-z]+)" _ ${file})
  pumice_reference_page(${CMAKE_MATCH_2}-passes ${headers}/${file} -gen-pass-doc)
endforeach()

add_custom_target(PumiceReferencePages ALL DEPENDS ${pages})
add_custom_target(pumice-docs
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${pages}
    ${CMAKE_CURRENT_SOURCE_DIR}/reference
  DEPENDS PumiceReferencePages)
