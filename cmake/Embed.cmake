# poolguard_embed(TARGET OUTPUT FILE...) lets TARGET include OUTPUT, which lists the files as
# `{"name", "contents"},` initialisers.
function(poolguard_embed target output)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    file(READ ${path} contents)
    string(APPEND entries "{\"${name}\", R\"embedded(${contents})embedded\"},\n")
  endforeach()
  set(directory ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  file(CONFIGURE OUTPUT ${directory}/${output} CONTENT "@entries@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE ${directory})
endfunction()
