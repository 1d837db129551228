#include "lang/text/writer.h"

#include <algorithm>

#include "lang/text/marks.h"
#include "lang/text/pipe.h"
#include "lang/text/print.h"
#include "lang/text/words.h"

namespace uir {
namespace {

constexpr size_t kCommentColumn = 44;

bool reads_data_files(const Source& source) {
  return std::ranges::find(source.atoms, Key::Url, &Atom::key) != source.atoms.end();
}

}  // namespace

void Writer::header(const Header& header, const Source* source, bool was_checked) {
  HeaderLine line{header, std::nullopt, was_checked};
  if (source != nullptr && source->data_folder != folder_of(header.path) &&
      reads_data_files(*source)) {
    line.data_folder = source->data_folder;
  }
  text_ += header_comment(line);
  if (header.nodes) text_ += comments_for(*header.nodes);
}

void Writer::marks(const Marks& marks) { text_ += comments_for(marks); }

void Writer::trailer() {
  text_ += kTrailer;
  text_ += '\n';
}

void Writer::begin(std::string_view name, Op op, size_t indent) {
  line_start_ = text_.size();
  text_.append(indent, ' ');
  text_ += '%';
  text_ += name;
  text_ += " =";
  if (op != Op::Const || dialect_ == Dialect::Classic) word(spelling(op));
}

void Writer::begin_verbatim(std::string_view text) {
  line_start_ = text_.size();
  text_ += text;
}

void Writer::separate() {
  if (!is_joined_) text_ += ' ';
  is_joined_ = false;
}

void Writer::name(std::string_view name) {
  word("%");
  text_ += name;
}

void Writer::literal(Scalar value) { word(to_text(value)); }

void Writer::word(std::string_view word) {
  separate();
  text_ += word;
}

void Writer::key(Key key) {
  word(spelling(key));
  text_ += '=';
  is_joined_ = true;
}

void Writer::open_list() {
  word("[");
  is_joined_ = true;
}

void Writer::close_list() {
  text_ += ']';
  is_joined_ = false;
}

void Writer::end(uint32_t line, std::string_view annotation) {
  if (line != 0 || !annotation.empty()) {
    text_.resize(std::max(line_start_ + kCommentColumn, text_.size() + 2), ' ');
  }
  if (!annotation.empty()) {
    text_ += "# ";
    text_ += annotation;
    if (line != 0) text_ += "  ";
  }
  if (line != 0) {
    text_ += kOriginPrefix;
    text_ += std::to_string(line);
  }
  text_ += '\n';
}

}  // namespace uir
