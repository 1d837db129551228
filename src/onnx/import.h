// From an ONNX model to the text of a 10-411 program.
//
// The buffers are the model's inputs, then its outputs, then the constants. Comments carry what the
// language cannot say: each buffer's name and shape, and the node behind each statement.
#pragma once

#include <functional>
#include <istream>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace uir::onnx {

struct ImportOptions {
  std::string path;                              // the model's; empty for stdin
  std::map<std::string, int64_t> dims;           // the sizes of symbolic dimensions
  std::map<std::string, std::string> constants;  // by input: the .npy file that takes its place
  std::map<std::string, std::string> in_place;   // by output: the input that shares its buffer
  std::string data_folder;                       // where the program's urls start
  // Is told of each file of external data, before anything is saved.
  std::function<void(const std::string& path)> will_read;
  // Keeps the contents of a large constant, and gives the url for them.
  std::function<std::string(const std::string& sha256, std::string_view bytes)> save;
};

struct Imported {
  std::string text;
  std::vector<std::string> notes;
};

// All that is wrong with a model, each fault with its place: exit 2.
struct Refused : std::runtime_error {
  explicit Refused(std::vector<std::string> all)
      : std::runtime_error(all.front()), faults(std::move(all)) {}

  std::vector<std::string> faults;
};

// Throws Refused, or UsageError for an option that names nothing in the model.
Imported import_model(std::istream& file, const ImportOptions& options);

}  // namespace uir::onnx
