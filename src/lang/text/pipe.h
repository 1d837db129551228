// The comments by which tools talk to each other. To the oracle they are only comments.
//
//   # uir 1 dialect=10-411 week=3 source="sum.uir" checked      the header; 1 is the format
//   %y = add %x 1                          # line 12            an origin
//   # uir end                                                   the trailer
//
// A tool that fails writes `# uir failed STATUS` in place of all that.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "ir/program.h"

namespace uir {

// An earlier tool in the pipe failed and has said why. Exit silently with its status.
struct UpstreamFailure : std::exception {
  explicit UpstreamFailure(int exit_status) : status(exit_status) {}
  const char* what() const noexcept override { return "an earlier tool in the pipe failed"; }

  int status;
};

// A path or a name may hold any byte, but a comment is one line of UTF-8 that splits at spaces.
std::string in_quotes(std::string_view name);
std::optional<std::string> unquoted(std::string_view text);

// The whole output of a failing tool, with its newline.
std::string failure_comment(int status);
// The status, if `text` is such an output.
std::optional<int> read_failure_comment(std::string_view text);

struct HeaderLine {
  Header header;
  std::optional<std::string> data_folder;  // given where it is not the folder of header.path
  bool was_checked = false;
};

std::string header_comment(const HeaderLine& line);
bool starts_with_header(std::string_view text);
// Nothing if `text` does not start with a header. Throws InvalidInput for one it cannot read.
std::optional<HeaderLine> read_header_comment(std::string_view text);

constexpr std::string_view kOriginPrefix = "# line ";
// The line that a statement's comment names, or 0.
uint32_t read_origin_comment(std::string_view comment);

constexpr std::string_view kTrailer = "# uir end";
// Why `text` is only the start of what a tool writes. Empty if it is whole, or no tool's.
std::string sign_of_a_cut(std::string_view text);

// As --dialect spells it.
std::string_view spelling(Dialect dialect);
std::optional<Dialect> parse_dialect(std::string_view word);

// Everything before the last slash, or "" if there is none.
std::string folder_of(std::string_view path);

}  // namespace uir
