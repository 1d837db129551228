# The libFuzzer targets, for `make fuzz`.
function(uir_fuzzer name layer)
  add_executable(fuzz-${name} tests/fuzz/${name}_reader.cpp)
  target_link_libraries(fuzz-${name} PRIVATE ${layer})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

uir_fuzzer(uir lang)
uir_fuzzer(rules loops)
uir_fuzzer(npy lang)
uir_fuzzer(onnx onnx)
