#include "dev/grade/test_folder.h"

#include <filesystem>

#include "lang/text/parse.h"
#include "support/files.h"

namespace uir {
namespace {

namespace fs = std::filesystem;

// A file that is missing or out of bounds stays missing: the test may be about that.
void copy_data_files(const Source& source, const fs::path& folder) {
  for (const SourceStatement& statement : source.statements) {
    const Atom* url = source.attribute(statement, Key::Url);
    if (url == nullptr) continue;
    const fs::path name = source.at(url->span);
    if (name.is_absolute() || name.string().find("..") != std::string::npos) continue;
    const fs::path from = source.data_folder / name;
    std::error_code unreadable;
    if (!fs::is_regular_file(from, unreadable)) continue;
    fs::create_directories((folder / name).parent_path());
    fs::copy_file(from, folder / name, fs::copy_options::skip_existing);
  }
}

}  // namespace

TestFolder::TestFolder(const Input& test) {
  write_file(test_path(), test.bytes);
  try {
    Diagnostics errors;
    copy_data_files(*parse(test, errors), folder_.path());
  } catch (const InvalidProgram&) {
    return;  // it is not even text
  }
}

std::string TestFolder::write(std::string_view name, std::string_view bytes) const {
  std::string path = folder_.path() + "/" + std::string(name);
  write_file(path, bytes);
  return path;
}

}  // namespace uir
