# CTest runs each GoogleTest program and each Bats file as one test, so that they share the cores.
enable_testing()
find_package(GTest REQUIRED)

file(GLOB bats_files CONFIGURE_DEPENDS tests/cli/*.bats)
foreach(file IN LISTS bats_files)
  get_filename_component(name "${file}" NAME)
  add_test(NAME ${name} COMMAND bats --tap --print-output-on-failure "${file}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "UIR_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};UIR_SANITIZED=$<$<BOOL:${UIR_SANITIZE}>:1>")
endforeach()
