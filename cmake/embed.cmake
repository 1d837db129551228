# Builds the files that match into a target. For each, `#include "embedded/NAME"` (NAME is the file's
# own name) gives its contents as one string literal. Editing the file reconfigures the build.
function(uir_embed target)
  set(folder "${CMAKE_BINARY_DIR}/generated")
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  foreach(file IN LISTS files)
    get_filename_component(name "${file}" NAME)
    file(READ "${file}" text)
    file(CONFIGURE OUTPUT "${folder}/embedded/${name}" CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
