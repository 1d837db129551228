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
