// Any bytes, read as an ONNX model, are refused or give a valid program. Any other exception, like
// any crash, is a finding. The model has no path, so it can name no other file.
#include <cstdint>
#include <sstream>
#include <string>

#include "lang/check/check.h"
#include "onnx/import.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace uir;
  std::istringstream file(std::string(data, data + size));
  const onnx::ImportOptions options{
      .save = [](const std::string& digest, std::string_view) { return digest; }};
  std::string text;
  try {
    text = onnx::import_model(file, options).text;
  } catch (const onnx::Refused&) {
    return 0;
  }
  read_program({.bytes = text}, {.reads_data_files = false});
  return 0;
}
