// A dump is trusted in nothing: it is checked as any input is, and one that is not valid is shown
// with its errors. Without a header, it is in the dialect of the dump before it.
#include "dev/view/dumps.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "lang/check/check.h"
#include "lang/text/parse.h"
#include "lang/text/pipe.h"

namespace uir {
namespace {

namespace fs = std::filesystem;

std::string ending_of(const fs::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

bool is_dump(const fs::directory_entry& entry) {
  const std::string ending = ending_of(entry.path());
  std::error_code ignored;
  return (ending == ".uir" || ending == ".c" || ending == ".cu" || ending == ".txt") &&
         !entry.path().filename().string().starts_with('.') && entry.is_regular_file(ignored);
}

// Each number is padded to one width, so that 2 sorts before 10.
std::string sort_key(const fs::path& path) {
  constexpr size_t kWidth = 32;
  const std::string name = path.stem().string();
  std::string key;
  for (size_t at = 0; at < name.size();) {
    const size_t digits = std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
    key += digits > 0 ? fmt::format("{:0>{}}", name.substr(at, digits), kWidth)
                      : std::string(1, absl::ascii_tolower(name[at]));
    at += std::max<size_t>(digits, 1);
  }
  // A program comes before the code of the same name.
  return key + (ending_of(path) == ".uir" ? '\1' : '\2') + path.filename().string();
}

std::vector<fs::path> dumps_in(const std::string& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (is_dump(entry)) paths.push_back(entry.path());
  }
  if (error) throw FileError(fmt::format("{}: cannot read it: {}", folder, error.message()));
  if (paths.empty())
    throw FileError(folder +
                    ": it holds no dumps, which are files that end in .uir, .c, .cu or .txt");
  std::ranges::sort(paths, {}, sort_key);
  return paths;
}

class DumpReader {
 public:
  DumpReader(const cli::Tool& tool, Story& story)
      : tool_(tool), story_(story), last_(tool.header()) {}

  bool add(const fs::path& path) {
    Stage stage{path.stem().string(), path.filename().string(), ending_of(path) != ".uir"};
    if (std::ranges::count(story_.stages(), stage.name, &Stage::name) > 0) stage.name = stage.job;
    try {
      Input input = tool_.read_input(path.string());
      stage.is_code ? add_code(stage, std::move(input)) : add_program(stage, std::move(input));
      return true;
    } catch (const InvalidProgram& error) {
      fmt::print(stderr, "{}", format_diagnostics(*error.source, error.errors, tool_.style()));
      story_.add_invalid(std::move(stage), *error.source, error.errors);
      return false;
    }
  }

 private:
  void add_code(Stage stage, Input input) {
    const auto source =
        std::make_shared<Source>(Source{.name = input.path, .header = {.path = input.path}});
    decode(std::move(input.bytes), source);
    stage.listing = list_lines(source->text);
    story_.add(std::move(stage));
  }

  void add_program(Stage stage, Input input) {
    const auto decoded =
        std::make_shared<Source>(Source{.name = input.path, .header = {.path = input.path}});
    decode(input.bytes, decoded);
    if (!starts_with_header(decoded->text)) {
      input.dialect = input.dialect.value_or(last_.dialect);
      input.week = input.week.value_or(last_.week);
    }
    Program program = read_program(std::move(input), {.reads_data_files = false});
    last_ = program.header;
    program.source = story_.traced(*program.source);
    story_.add_program(std::move(stage), program);
  }

  const cli::Tool& tool_;
  Story& story_;
  Header last_;
};

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return path != "-" && fs::is_directory(path, ignored);
}

bool read_dumps(const std::string& folder, const cli::Tool& tool, Story& story) {
  DumpReader reader(tool, story);
  bool are_valid = true;
  for (const fs::path& path : dumps_in(folder)) are_valid = reader.add(path) && are_valid;
  return are_valid;
}

}  // namespace uir
