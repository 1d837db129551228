// What the two dialects' readers share: filling a Source one statement at a time, resolving names,
// and reporting the faults that are the same in both.
//
// A statement with a fault is kept and marked as broken. Its name stays defined, so that its users
// raise no errors of their own.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "lang/text/diagnostic.h"

namespace uir {

// Big programs number their names, and mostly use recent ones. Names that differ only in their last
// character get neighbouring hashes, so that ten of them share one cache miss.
struct NameHash {
  size_t operator()(std::string_view name) const {
    if (name.empty()) return 0;
    const size_t stem = std::hash<std::string_view>()(name.substr(0, name.size() - 1));
    return stem ^ static_cast<unsigned char>(name.back());
  }
};

class SourceBuilder {
 public:
  SourceBuilder(Source& source, Diagnostics& errors);

  const Source& source() const { return source_; }
  // Every word given to the builder is a view of source().text.
  Span span_of(std::string_view word) const;
  bool should_stop() const { return is_too_long_ || errors_.size() >= kMostDiagnostics; }

  // `name` is without the %, and empty if the statement has none.
  void begin(std::string_view first_word, std::string_view name, uint32_t line);
  void set_op(Op op);
  void set_op(std::string_view word);
  bool has_op() const { return has_op_; }
  Op op() const { return statement_.op; }
  bool is_broken() const { return statement_.is_broken; }

  Atom reference(std::string_view word);
  Atom literal(std::string_view word);
  Atom list(Atoms elements, Span span);
  void add_operand(const Atom& atom);
  void add_attribute(std::string_view key, Atom value);
  std::vector<Atom>& operands() { return operands_; }
  std::vector<Atom>& attributes() { return attributes_; }

  // `comment` is the one that follows the statement, where a tool leaves its origin.
  void end(uint32_t end_offset, std::string_view comment);
  void finish();

  void fail(Span span, std::string_view broken_rule, std::string message, std::string help = "");

 private:
  void define();
  void explain_undefined(Diagnostic& error, bool may_search) const;

  Source& source_;
  Diagnostics& errors_;
  absl::flat_hash_map<std::string_view, StatementId, NameHash> names_;
  std::vector<size_t> undefined_;  // indices of errors, to be explained when all names are known
  bool is_too_long_ = false;

  SourceStatement statement_;
  bool has_op_ = false;
  std::vector<Atom> operands_;
  std::vector<Atom> attributes_;
};

// Each reads all of builder.source().text.
void read_classic(SourceBuilder& builder);
void read_10_411(SourceBuilder& builder);

}  // namespace uir
