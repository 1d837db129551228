#include "lang/text/source_builder.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ir/limits.h"
#include "lang/text/common_mistakes.h"
#include "lang/text/pipe.h"
#include "lang/text/words.h"

namespace uir {
namespace {

// A search reads every name, so only the errors that are shown by default get one.
constexpr size_t kMostNameSearches = 20;

}  // namespace

SourceBuilder::SourceBuilder(Source& source, Diagnostics& errors)
    : source_(source), errors_(errors) {
  // Growing the table of names would take as long as filling it.
  size_t lines = 0;
  for (size_t at = 0; (at = source.text.find('\n', at)) != std::string::npos; ++at) ++lines;
  const size_t expected = std::min({lines, source.text.size() / 12, limits::kStatements});
  names_.reserve(expected);
  source.statements.reserve(expected + 1);
  source.atoms.reserve(3 * expected);
}

Span SourceBuilder::span_of(std::string_view word) const {
  const auto begin = static_cast<uint32_t>(word.data() - source_.text.data());
  return {begin, begin + static_cast<uint32_t>(word.size())};
}

void SourceBuilder::begin(std::string_view first_word, std::string_view name, uint32_t line) {
  statement_ = {.span = span_of(first_word), .name = span_of(name), .line = line};
  has_op_ = false;
  operands_.clear();
  attributes_.clear();
  if (source_.statements.size() == limits::kStatements) {
    is_too_long_ = true;
    fail(statement_.span, rule::kLimits,
         fmt::format("the program has more statements than the limit of {}", limits::kStatements));
  }
}

void SourceBuilder::set_op(Op op) {
  statement_.op = op;
  has_op_ = true;
}

void SourceBuilder::set_op(std::string_view word) {
  const Header& header = source_.header;
  const std::optional<Op> op = find_op(word);
  if (op && uir::has_op(header, *op)) {
    set_op(*op);
  } else if (op == Op::Const) {
    fail(span_of(word), rule::kDialects, "10-411 has no op `const`",
         "write the literal alone, as in `%two = 2`");
  } else if (op && header.has_loops()) {
    fail(span_of(word), rule::kDialects, needs_gpu_week("the op `mma`"));
  } else if (op) {
    fail(span_of(word), rule::kDialects, fmt::format("week 1 has no op `{}`", word),
         "it arrives with --week=2");
  } else {
    fail(span_of(word), rule::kOps, fmt::format("`{}` is not an op", printable(word)),
         advice_on_op(word, header));
  }
}

Atom SourceBuilder::reference(std::string_view word) {
  const std::string_view name = word.substr(1);
  Atom atom{.kind = Atom::Kind::Name, .value = kNoStatement, .span = span_of(word)};
  if (const auto known = names_.find(name); known != names_.end()) {
    atom.value = known->second;
    statement_.is_broken |= atom.value == kNoStatement;
  } else if (name.empty() || !std::ranges::all_of(name, is_name_char)) {
    fail(atom.span, rule::kNames, fmt::format("`{}` is not a name", printable(word)),
         word.ends_with(',') || word.ends_with(';')
             ? advice_on_operand(word, source_.header.dialect)
             : "a name is % and then letters, digits or underscores");
  } else {
    // Remembering the name makes this its only report.
    names_.emplace(name, kNoStatement);
    undefined_.push_back(errors_.size());
    fail(atom.span, rule::kNames, fmt::format("{} is not defined", printable(word)));
  }
  return atom;
}

Atom SourceBuilder::literal(std::string_view word) {
  const Header& header = source_.header;
  const auto [status, value] = parse_literal(word, header.dialect);
  const Span span = span_of(word);
  if (status == ParsedLiteral::Status::OutOfRange) {
    fail(span, rule::kLiterals, fmt::format("{} does not fit in an i32", printable(word)),
         "an i32 is from -2147483648 to 2147483647");
  } else if (status == ParsedLiteral::Status::NotALiteral) {
    fail(span, rule::kLiterals, fmt::format("`{}` is not a name or a literal", printable(word)),
         advice_on_operand(word, header.dialect));
  } else if (value.dtype == DType::F32 && !header.has_loops()) {
    fail(span, rule::kDialects, "week 1 has no f32 literals", "they arrive with --week=2");
  }
  return {.kind = Atom::Kind::Literal, .dtype = value.dtype, .value = value.bits, .span = span};
}

Atom SourceBuilder::list(Atoms elements, Span span) {
  const auto index = static_cast<uint32_t>(source_.lists.size());
  source_.lists.push_back(
      {static_cast<uint32_t>(source_.atoms.size()), static_cast<uint32_t>(elements.size())});
  source_.atoms.insert(source_.atoms.end(), elements.begin(), elements.end());
  return {.kind = Atom::Kind::List, .value = index, .span = span};
}

void SourceBuilder::add_operand(const Atom& atom) {
  if (!attributes_.empty()) fail(atom.span, rule::kAttributes, "operands go before attributes");
  operands_.push_back(atom);
}

void SourceBuilder::add_attribute(std::string_view key, Atom value) {
  if (!has_op_) return;
  const Dialect dialect = source_.header.dialect;
  for (const Key allowed : keys_of(op(), dialect)) {
    if (spelling(allowed) == key) value.key = allowed;
  }
  if (value.key == Key::None) {
    fail(span_of(key), rule::kAttributes,
         fmt::format("{} has no attribute `{}`", spelling(op()), printable(key)),
         advice_on_key(key, op(), dialect));
  } else if (std::ranges::find(attributes_, value.key, &Atom::key) != attributes_.end()) {
    fail(span_of(key), rule::kAttributes, fmt::format("{}= is given twice", key));
  } else {
    attributes_.push_back(value);
  }
}

void SourceBuilder::fail(Span span, std::string_view broken_rule, std::string message,
                         std::string help) {
  const auto id = static_cast<StatementId>(source_.statements.size());
  // One slip often spoils several words. But a missing name is a mistake of its own.
  const bool is_undefined = !undefined_.empty() && undefined_.back() == errors_.size();
  const bool is_first = errors_.empty() || errors_.back().statement != id;
  statement_.is_broken = true;
  if (is_first || is_undefined) {
    errors_.push_back({id, broken_rule, std::move(message), std::move(help), {}, span});
  }
}

void SourceBuilder::define() {
  const std::string_view name = source_.at(statement_.name);
  if (name.empty()) return;
  const auto id = static_cast<StatementId>(source_.statements.size());
  const auto [entry, is_new] = names_.emplace(name, id);
  if (!is_new && entry->second != kNoStatement && !statement_.is_broken) {
    fail({statement_.name.begin - 1, statement_.name.end}, rule::kNames,
         fmt::format("%{} is defined twice", printable(name)),
         "a name stands for one value for good: give this one its own");
    errors_.back().notes.push_back({entry->second, "defined here before"});
  }
  entry->second = id;
}

void SourceBuilder::end(uint32_t end_offset, std::string_view comment) {
  define();
  statement_.span.end = end_offset;
  if (source_.has_header) statement_.line = read_origin_comment(comment);
  statement_.operands = {static_cast<uint32_t>(source_.atoms.size()),
                         static_cast<uint32_t>(operands_.size())};
  statement_.attribute_count = static_cast<uint8_t>(attributes_.size());
  source_.atoms.insert(source_.atoms.end(), operands_.begin(), operands_.end());
  source_.atoms.insert(source_.atoms.end(), attributes_.begin(), attributes_.end());
  source_.statements.push_back(statement_);
}

void SourceBuilder::finish() {
  for (size_t i = 0; i < undefined_.size(); ++i) {
    explain_undefined(errors_[undefined_[i]], i < kMostNameSearches);
  }
}

void SourceBuilder::explain_undefined(Diagnostic& error, bool may_search) const {
  const std::string_view name = source_.at(error.span).substr(1);
  const StatementId definition = names_.at(name);
  if (definition == error.statement) {
    error.message = fmt::format("%{} is used in its own definition", printable(name));
    error.help = "to carry a value round a loop, keep it in an alloc";
  } else if (definition != kNoStatement) {
    error.message = fmt::format("%{} is used before it is defined", printable(name));
    error.notes.push_back({definition, "defined here"});
  } else if (may_search) {
    NearestWord nearest(name);
    for (StatementId id = error.statement; id-- > 0;) nearest.offer(source_.name_of(id));
    if (!nearest.best().empty()) error.help = fmt::format("did you mean %{}?", nearest.best());
  }
}

}  // namespace uir
