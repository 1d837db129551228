# The ONNX importer. Nothing else links protobuf.
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf REQUIRED)

# The classes are generated while configuring, so that clang-tidy finds them without a build.
set(schema "${PROJECT_SOURCE_DIR}/src/onnx/schema.proto")
set(generated "${CMAKE_BINARY_DIR}/generated")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${schema}")
if("${schema}" IS_NEWER_THAN "${generated}/schema.pb.cc")
  execute_process(COMMAND protoc "--cpp_out=${generated}" "-I${PROJECT_SOURCE_DIR}/src/onnx" "${schema}"
    COMMAND_ERROR_IS_FATAL ANY)
endif()
add_library(onnx_schema STATIC "${generated}/schema.pb.cc")
target_include_directories(onnx_schema SYSTEM PUBLIC "${generated}")
target_link_libraries(onnx_schema PUBLIC protobuf::libprotobuf-lite)

uir_layer(onnx run onnx_schema)
uir_tool(uir-import onnx)

# The tests make models with the onnx package, and judge by ONNX Runtime, which Debian lacks.
set(python "${CMAKE_BINARY_DIR}/python")
set(requirements "${PROJECT_SOURCE_DIR}/tests/onnx/requirements.txt")
add_custom_command(OUTPUT "${python}/installed" DEPENDS "${requirements}" VERBATIM
  COMMAND /usr/bin/python3 -m venv "${python}"
  COMMAND "${python}/bin/pip" install --quiet --requirement "${requirements}"
  COMMAND touch "${python}/installed")
add_custom_target(onnx-python DEPENDS "${python}/installed")
if(UIR_TESTS)
  set_target_properties(onnx-python PROPERTIES EXCLUDE_FROM_ALL FALSE)
endif()
