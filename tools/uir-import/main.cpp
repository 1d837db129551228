// uir-import: an ONNX model becomes a program, with its weights in a folder.
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "driver/cli/tool.h"
#include "lang/check/check.h"
#include "lang/text/pipe.h"
#include "onnx/import.h"
#include "onnx/operators.h"
#include "support/cache.h"
#include "support/files.h"
#include "support/progress.h"

namespace {

using namespace uir;
namespace fs = std::filesystem;

// What the command line gives as NAME=VALUE.
struct Assignments {
  std::vector<std::string> dims;
  std::vector<std::string> constants;
  std::vector<std::string> in_place;
};

std::map<std::string, std::string> by_name(const std::vector<std::string>& words,
                                           std::string_view usage, bool is_number = false) {
  std::map<std::string, std::string> values;
  for (const std::string& word : words) {
    const size_t sign = is_number ? word.rfind('=') : word.find('=');
    if (sign == std::string::npos || sign + 1 == word.size())
      throw UsageError(fmt::format("{}, not '{}'", usage, word));
    values[word.substr(0, sign)] = word.substr(sign + 1);
  }
  return values;
}

void assign(const Assignments& given, onnx::ImportOptions& options) {
  options.constants = by_name(given.constants, "--const takes NAME=FILE");
  options.in_place = by_name(given.in_place, "--in-place takes OUTPUT=INPUT");
  for (const auto& [name, size] : by_name(given.dims, "--dim takes NAME=N", /*is_number=*/true)) {
    if (!absl::SimpleAtoi(size, &options.dims[name]) || options.dims[name] < 0)
      throw UsageError(fmt::format("--dim takes a size, not '{}'", size));
  }
}

// Each file is named by its digest, so a new import never spoils the weights of an older program.
class WeightFolder {
 public:
  // Sets `data_folder` to where the urls start.
  WeightFolder(const std::string& output, std::string& data_folder) : root_(data_folder) {
    if (output == "-" || (fs::exists(output) && !fs::is_regular_file(output))) {
      root_ = root_.empty() ? cache_folder("weights") : fs::absolute(root_).string();
      return;
    }
    if (!root_.empty())
      throw UsageError("with -o the weights go beside the program, not to --data");
    root_ = folder_of(output);
    prefix_ = fs::path(output).stem().string() + "_weights/";
    const auto is_odd = [](char c) { return !absl::ascii_isalnum(c) && c != '/'; };
    std::ranges::replace_if(prefix_, is_odd, '_');
  }

  std::string save(const std::string& digest, std::string_view bytes) {
    const fs::path path = fs::path(root_) / (prefix_ + digest);
    make_folders(path.parent_path());
    write_file(path, bytes);
    show_progress(bytes.size());
    return prefix_ + digest;
  }

  ~WeightFolder() {
    if (shows_progress_) std::cerr << "\r\x1b[K";
  }

 private:
  void show_progress(size_t bytes) {
    saved_ += bytes;
    shows_progress_ = isatty(STDERR_FILENO) && Clock::now() - start_ > std::chrono::seconds(1);
    if (shows_progress_) std::cerr << fmt::format("\rwriting weights: {} MB", saved_ / 1'000'000);
  }

  using Clock = std::chrono::steady_clock;

  std::string& root_;
  std::string prefix_;
  size_t saved_ = 0;
  Clock::time_point start_ = Clock::now();
  bool shows_progress_ = false;
};

onnx::Imported import_file(cli::Tool& tool, onnx::ImportOptions& options) {
  std::ifstream file;
  if (tool.file() != "-") {
    options.path = tool.file();
    file.open(options.path, std::ios::binary);
    if (!file) throw cannot("read", options.path);
  }
  WeightFolder folder(tool.output(), options.data_folder);
  options.will_read = [&](const std::string& path) { tool.will_read("the model's data", path); };
  options.save = std::bind_front(&WeightFolder::save, &folder);
  onnx::Imported imported = onnx::import_model(options.path.empty() ? std::cin : file, options);
  if (!options.data_folder.empty()) make_folders(options.data_folder);
  return imported;
}

int import(cli::Tool& tool, onnx::ImportOptions& options) {
  try {
    const onnx::Imported imported =
        with_progress("importing", [&] { return import_file(tool, options); });
    for (const std::string& note : imported.notes) tool.note(note);
    read_program({.bytes = imported.text}, {.reads_data_files = false});
    tool.write(imported.text);
    return cli::kOk;
  } catch (const onnx::Refused& refused) {
    const std::string name = options.path.empty() ? "<stdin>" : printable(options.path, SIZE_MAX);
    for (const std::string& fault : refused.faults)
      std::cerr << fmt::format("invalid: {}: {}\n", name, fault);
    throw cli::Exit{cli::kInvalid};
  } catch (const InvalidProgram& error) {
    throw InternalError({}, fmt::format("it made a program that is not valid: {}", error.what()));
  }
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({.name = "uir-import",
                  .summary = "turn an ONNX model into a program",
                  .example = "uir-import model.onnx --dim sequence_length=128 -o out/model.uir",
                  .details = "The program is in the 10-411 dialect. Its buffers are the model's "
                             "inputs, then its outputs, then its constants. With -o out/model.uir "
                             "the weights go into out/model_weights.",
                  .operands = "[MODEL]"});
  onnx::ImportOptions options;
  bool lists_operators = false;
  Assignments given;
  tool.option("dim", "NAME=N", given.dims, "give a symbolic dimension its size");
  tool.input_file("const", "NAME=FILE", given.constants,
                  "make an input a constant, from a .npy file");
  tool.option("in-place", "OUTPUT=INPUT", given.in_place,
              "write an output over an input, as for a key-value cache");
  tool.option("data", "DIR", options.data_folder,
              "without -o, put the weights in DIR (default: the cache)");
  tool.flag("operators", lists_operators, "list the operators that are supported, as Markdown");
  return tool.run(argc, argv, [&] {
    assign(given, options);
    if (!lists_operators) return import(tool, options);
    tool.write(onnx::operators_page());
    return cli::kOk;
  });
}
