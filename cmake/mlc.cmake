# mlc.sh uses the tools beside it, so each build has a copy. It learns the passes and the options
# from routes.sh, which the tools write.
configure_file(mlc.sh bin/mlc.sh COPYONLY)

set(routes "${CMAKE_BINARY_DIR}/share/uir/routes.sh")
file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/share/uir")
set(stages check ${passes} emit-c emit-cuda run tune view import)
list(TRANSFORM stages PREPEND uir-)
set(commands COMMAND "${CMAKE_COMMAND}" -E echo "# Written by the build, for mlc.sh." > "${routes}")
foreach(tool IN LISTS stages)
  list(APPEND commands COMMAND ${tool} --print-routes >> "${routes}")
endforeach()
add_custom_command(OUTPUT "${routes}" ${commands} DEPENDS ${stages} VERBATIM)
add_custom_target(routes ALL DEPENDS "${routes}")
add_dependencies(tools routes)
