// How mlc.sh puts a finished stage where the user asked for it.
#include <filesystem>
#include <set>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "driver/cli/tool.h"
#include "lang/data/data_file.h"
#include "lang/text/pipe.h"

namespace {

using namespace uir;
namespace fs = std::filesystem;

// The user did not name the copies, so one may replace only an earlier one. This file lists those.
constexpr std::string_view kListOfCopies = ".uir-copies";

void bring_data_files(cli::Tool& tool, const Source& source, const fs::path& folder) {
  const std::string list = folder / kListOfCopies;
  std::error_code absent;
  std::set<std::string> copies;
  if (fs::exists(list, absent)) copies = absl::StrSplit(read_file(list), '\n', absl::SkipEmpty());
  const size_t earlier_copies = copies.size();

  for (const std::string& url : local_urls(source)) {
    const std::string bytes = read_file(fs::path(source.data_folder) / url, SIZE_MAX);
    const fs::path copy = folder / url;
    if (fs::file_size(copy, absent) == bytes.size() && read_file(copy, SIZE_MAX) == bytes) continue;
    if (copies.insert(url).second && fs::exists(copy, absent)) {
      throw UsageError(fmt::format("the data file {} would overwrite {}, which has other contents",
                                   url, printable(copy.string(), SIZE_MAX)));
    }
    make_folders(copy.parent_path());
    tool.will_write("the copy", copy);
    tool.write_to(copy, bytes);
  }
  if (copies.size() > earlier_copies) tool.write_to(list, absl::StrJoin(copies, "\n") + "\n");
}

}  // namespace

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-copy",
      .summary = "copy a stage's output to a file, whole or not at all",
      .example = "uir-tile model/f.uir | uir-copy --data -o elsewhere/tiled.uir",
      .details = "The bytes do not change. Without --data they need not be a program.",
      .is_filter = true,
  });
  bool brings_data = false;
  tool.flag("data", brings_data, "also copy the program's url= files, so that the copy runs");
  return tool.run(argc, argv, [&] {
    if (brings_data && tool.output() == "-") throw UsageError("--data needs -o FILE");
    const Input input = tool.read_input(tool.file());
    if (const auto status = read_failure_comment(input.bytes)) throw UpstreamFailure(*status);
    if (brings_data)
      bring_data_files(tool, *tool.read_program(input).source, folder_of(tool.output()));
    tool.write(input.bytes);
    return cli::kOk;
  });
}
