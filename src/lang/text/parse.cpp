#include "lang/text/parse.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>
#include <utf8.h>

#include "ir/limits.h"
#include "lang/text/directives.h"
#include "lang/text/marks.h"
#include "lang/text/pipe.h"
#include "lang/text/source_builder.h"
#include "support/files.h"

namespace uir {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kLittleEndianMark = "\xFF\xFE";
constexpr std::string_view kBigEndianMark = "\xFE\xFF";

[[noreturn]] void refuse(const std::shared_ptr<Source>& source, std::string_view broken_rule,
                         std::string message, std::string help = "", size_t at = Span::kNowhere) {
  const Span span{static_cast<uint32_t>(at), static_cast<uint32_t>(at)};
  throw InvalidProgram(
      source, {{kNoStatement, broken_rule, std::move(message), std::move(help), {}, span}});
}

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with(kLittleEndianMark) || bytes.starts_with(kBigEndianMark);
}

// Returns whether all of it was valid. If not, `text` stops where it was not.
bool decode_utf16(std::string_view bytes, std::string& text) {
  const size_t high = bytes.starts_with(kBigEndianMark) ? 0 : 1;
  std::u16string units;
  for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
    units += static_cast<char16_t>(static_cast<uint8_t>(bytes[i + high]) << 8 |
                                   static_cast<uint8_t>(bytes[i + 1 - high]));
  }
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::invalid_utf16&) {
    return false;
  }
  return bytes.size() % 2 == 0;
}

// In the language only LF ends a line, so the first comment would hide the rest of a file whose
// lines all end in CR. An editor or a shell may have put an LF after the last of those.
std::string with_lf_line_ends(std::string text) {
  const size_t lf = text.find('\n');
  const bool follows_last_cr = lf > 0 && lf != std::string::npos && text[lf - 1] == '\r' &&
                               text.find_first_not_of('\n', lf) == std::string::npos;
  if (lf == std::string::npos || follows_last_cr) {
    std::replace(text.begin(), follows_last_cr ? text.begin() + lf - 1 : text.end(), '\r', '\n');
  }
  return text;
}

void read_pipe_comments(const Input& input, const std::shared_ptr<Source>& source) {
  if (const std::optional<int> status = read_failure_comment(source->text)) {
    if (input.is_pipe) throw UpstreamFailure(*status);
    refuse(source, rule::kPipes, "this is the output of a tool that failed, not a program");
  }
  if (input.is_pipe && !source->text.empty()) {
    const std::string sign = sign_of_a_cut(source->text);
    if (!sign.empty()) refuse(source, rule::kPipes, "the input was cut off: " + sign);
  }
  std::optional<HeaderLine> line;
  try {
    line = read_header_comment(source->text);
  } catch (const InvalidInput& error) {
    refuse(source, error.rule, error.what(), "", 0);
  }
  if (!line) return;
  source->header = line->header;
  source->has_header = true;
  source->was_checked = line->was_checked && !input.repeats_warnings;
  if (input.path.empty()) {
    source->data_folder = line->data_folder.value_or(folder_of(line->header.path));
  }
}

}  // namespace

void decode(std::string bytes, const std::shared_ptr<Source>& source) {
  if (is_utf16(bytes)) {
    std::string text;
    const bool is_valid = decode_utf16(bytes, text);
    source->text = with_lf_line_ends(std::move(text));
    if (is_valid) return;
    refuse(source, rule::kText, "the text starts as UTF-16, but is not valid UTF-16 here", "",
           source->text.size());
  }
  if (bytes.starts_with(kUtf8Mark)) bytes.erase(0, kUtf8Mark.size());
  bytes = with_lf_line_ends(std::move(bytes));
  const size_t at = utf8::find_invalid(bytes.begin(), bytes.end()) - bytes.begin();
  if (at == bytes.size()) {
    source->text = std::move(bytes);
    return;
  }
  source->text = utf8::replace_invalid(bytes);
  refuse(source, rule::kText,
         fmt::format("the byte 0x{:02x} is not valid UTF-8", static_cast<uint8_t>(bytes[at])),
         "save the file as UTF-8", at);
}

bool has_byte_order_mark(std::string_view bytes) {
  return bytes.starts_with(kUtf8Mark) || is_utf16(bytes);
}

std::shared_ptr<const Source> parse(Input input, Diagnostics& errors, const Header& defaults) {
  const auto source = std::make_shared<Source>();
  source->name = input.path.empty() ? "<stdin>" : input.path;
  source->header = defaults;
  if (defaults.path.empty() || !input.path.empty()) source->header.path = source->name;
  source->data_folder = folder_of(source->header.path);

  if (input.bytes.size() > kMostFileBytes) {
    refuse(source, rule::kLimits,
           fmt::format("the file is larger than the limit of {} bytes", kMostFileBytes));
  }
  if (input.is_pipe && input.bytes.empty()) {
    refuse(source, rule::kPipes, "nothing came down the pipe",
           "the command before it may have failed");
  }
  decode(std::move(input.bytes), source);
  read_pipe_comments(input, source);
  if (!source->header.max_bytes) source->header.max_bytes = max_bytes_of(source->text);
  source->header.dialect = input.dialect.value_or(source->header.dialect);
  source->header.week = input.week.value_or(source->header.week);

  SourceBuilder builder(*source, errors);
  if (source->header.dialect == Dialect::Classic) {
    read_classic(builder);
  } else {
    read_10_411(builder);
  }
  builder.finish();
  read_marks(*source);
  return source;
}

}  // namespace uir
