# The ONNX importer. Nothing else links protobuf.
# Only its own package, which Debian lacks, knows that a recent protobuf needs Abseil.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
get_target_property(protoc protobuf::protoc LOCATION)

# The classes are generated while configuring, so that clang-tidy finds them without a build.
set(schema "${PROJECT_SOURCE_DIR}/src/onnx/schema.proto")
set(generated "${CMAKE_BINARY_DIR}/generated")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${schema}")
if("${schema}" IS_NEWER_THAN "${generated}/schema.pb.cc")
  execute_process(COMMAND "${protoc}" "--cpp_out=${generated}" "-I${PROJECT_SOURCE_DIR}/src/onnx"
    "${schema}" COMMAND_ERROR_IS_FATAL ANY)
endif()
add_library(onnx_schema STATIC "${generated}/schema.pb.cc")
target_include_directories(onnx_schema SYSTEM PUBLIC "${generated}")
target_link_libraries(onnx_schema PUBLIC protobuf::libprotobuf-lite)

uir_layer(onnx run onnx_schema)
uir_tool(uir-import onnx)

# A target that makes a Python in the build folder, with packages that Debian lacks.
function(uir_python target folder requirements)
  set(folder "${CMAKE_BINARY_DIR}/${folder}")
  set(requirements "${PROJECT_SOURCE_DIR}/${requirements}")
  add_custom_command(OUTPUT "${folder}/installed" DEPENDS "${requirements}" VERBATIM USES_TERMINAL
    COMMAND /usr/bin/python3 -m venv "${folder}"
    COMMAND "${folder}/bin/pip" install --quiet ${ARGN} --requirement "${requirements}"
    COMMAND touch "${folder}/installed")
  add_custom_target(${target} DEPENDS "${folder}/installed")
endfunction()

# The tests make models with the onnx package, and judge by ONNX Runtime.
uir_python(onnx-python python tests/onnx/requirements.txt)
uir_python(torch-python torch-python tests/models/requirements.txt --no-compile)
uir_python(minilm-python minilm/python examples/minilm/requirements.txt --no-compile)
if(UIR_TESTS)
  set_target_properties(onnx-python PROPERTIES EXCLUDE_FROM_ALL FALSE)
endif()
