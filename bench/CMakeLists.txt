# Only `make bench` builds this, since nothing else needs the peers.
find_library(OPENBLAS_LIBRARY openblas)
find_library(ONEDNN_LIBRARY dnnl)
if(OPENBLAS_LIBRARY AND ONEDNN_LIBRARY)
  file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
  add_executable(bench-kernels EXCLUDE_FROM_ALL ${sources})
  set_target_properties(bench-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(bench-kernels PRIVATE driver nlohmann_json::nlohmann_json ${OPENBLAS_LIBRARY} ${ONEDNN_LIBRARY})
  # Some of the peers' work, such as a relu after a product, is in loops of ours.
  set_source_files_properties(openblas.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()

# This needs no part of CUDA until it runs, and the tests run it.
file(GLOB gpu_sources CONFIGURE_DEPENDS "gpu/*.cpp")
add_executable(bench-gpu ${gpu_sources} programs.cpp workload.cpp)
set_target_properties(bench-gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(bench-gpu PRIVATE .)
target_link_libraries(bench-gpu PRIVATE driver)
if(NOT UIR_TESTS)
  set_target_properties(bench-gpu PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
