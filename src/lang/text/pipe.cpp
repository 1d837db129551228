#include "lang/text/pipe.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "ir/error.h"
#include "lang/text/diagnostic.h"

namespace uir {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kMark = "# uir ";
constexpr std::string_view kFailed = "# uir failed ";

template <typename Number = int>
std::optional<Number> whole_number(std::string_view digits, int base = 10) {
  Number value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error != std::errc() || stop != end || value < 0) return std::nullopt;
  return value;
}

std::string header_start() { return fmt::format("{}{} dialect=", kMark, kFormat); }

std::string_view first_line(std::string_view text) {
  text = text.substr(0, text.find('\n'));
  while (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

template <typename T>
T required(std::optional<T> value, std::string_view field) {
  if (value) return *value;
  throw InvalidInput({}, rule::kPipes,
                     fmt::format("cannot read `{}` in the header", printable(field)));
}

void read_field(std::string_view field, HeaderLine& line) {
  const std::string_view value = field.substr(field.find('=') + 1);
  if (field == "checked") line.was_checked = true;
  if (field.starts_with("dialect=")) line.header.dialect = required(parse_dialect(value), field);
  if (field.starts_with("week=")) line.header.week = required(whole_number(value), field);
  if (field.starts_with("source=")) line.header.path = required(unquoted(value), field);
  if (field.starts_with("target=")) line.header.target = value;
  if (field.starts_with("max_bytes="))
    line.header.max_bytes = required(whole_number<int64_t>(value), field);
  if (field.starts_with("data=")) line.data_folder = required(unquoted(value), field);
}

}  // namespace

std::string in_quotes(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) {
    const bool is_plain = c > ' ' && c <= '~' && c != '"' && c != '\\';
    text += is_plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
  }
  return text + '"';
}

std::optional<std::string> unquoted(std::string_view text) {
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return std::nullopt;
  text = text.substr(1, text.size() - 2);
  std::string name;
  while (!text.empty()) {
    const bool is_escape = text.size() >= 4 && text.starts_with("\\x");
    const std::optional<int> byte = is_escape ? whole_number(text.substr(2, 2), 16) : std::nullopt;
    name += byte ? static_cast<char>(*byte) : text.front();
    text.remove_prefix(byte ? 4 : 1);
  }
  return name;
}

std::string failure_comment(int status) { return fmt::format("{}{}\n", kFailed, status); }

std::optional<int> read_failure_comment(std::string_view text) {
  const std::string_view line = first_line(text);
  const bool is_one_whole_line = text.ends_with('\n') && text.size() <= line.size() + 2;
  if (!line.starts_with(kFailed) || !is_one_whole_line) return std::nullopt;
  const std::optional<int> status = whole_number(line.substr(kFailed.size()));
  return status > 0 && status <= UINT8_MAX ? status : std::nullopt;
}

std::string header_comment(const HeaderLine& line) {
  const Header& header = line.header;
  std::string text = header_start() + std::string(spelling(header.dialect));
  if (header.dialect != Dialect::Classic || header.week > kDefaultWeek)
    text += fmt::format(" week={}", header.week);
  text += " source=" + in_quotes(header.path);
  if (line.data_folder) text += " data=" + in_quotes(*line.data_folder);
  if (!header.target.empty()) text += " target=" + header.target;
  if (header.max_bytes) text += fmt::format(" max_bytes={}", *header.max_bytes);
  return text + (line.was_checked ? " checked\n" : "\n");
}

bool starts_with_header(std::string_view text) { return text.starts_with(header_start()); }

std::optional<HeaderLine> read_header_comment(std::string_view text) {
  if (!text.starts_with(kMark)) return std::nullopt;
  std::string_view rest = first_line(text).substr(kMark.size());
  const auto next_field = [&rest] {
    const std::string_view field = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    return field;
  };
  const std::optional<int> format = whole_number(next_field());
  if (!format || !rest.starts_with("dialect=")) return std::nullopt;
  if (*format > kFormat) {
    throw InvalidInput({}, rule::kPipes,
                       fmt::format("a newer release wrote this text: its header has format {}, "
                                   "and this one reads up to {}",
                                   *format, kFormat));
  }
  HeaderLine line;
  while (!rest.empty()) read_field(next_field(), line);
  return line;
}

uint32_t read_origin_comment(std::string_view comment) {
  comment = first_line(comment);
  const size_t at = comment.rfind(kOriginPrefix);
  if (at == std::string_view::npos) return 0;
  return whole_number(comment.substr(at + kOriginPrefix.size())).value_or(0);
}

std::string sign_of_a_cut(std::string_view text) {
  if (text.find('\n') == std::string_view::npos) {
    for (const std::string& start : {header_start(), std::string(kFailed)}) {
      if (text.starts_with(start) || start.starts_with(text))
        return "it ends inside its first line";
    }
  }
  if (!starts_with_header(text)) return "";
  // The trailer need not be last, so that statements can be appended to a tool's output.
  const size_t trailer = text.rfind(fmt::format("\n{}", kTrailer));
  if (trailer == std::string_view::npos) {
    return fmt::format("it has a header, but no `{}` line", kTrailer);
  }
  const bool is_whole = text.find('\n', trailer + 1) != std::string_view::npos;
  return is_whole ? "" : fmt::format("its `{}` has no line end", kTrailer);
}

std::string_view spelling(Dialect dialect) {
  return dialect == Dialect::Classic ? "classic" : "10-411";
}

std::optional<Dialect> parse_dialect(std::string_view word) {
  for (const Dialect dialect : {Dialect::Classic, Dialect::Cmu10411}) {
    if (word == spelling(dialect)) return dialect;
  }
  return std::nullopt;
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return "";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

}  // namespace uir
