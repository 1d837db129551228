#include "lang/check/parsed_nodes.h"

#include <string>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "lang/text/print.h"
#include "lang/text/words.h"

namespace uir {
namespace {

class Merger {
 public:
  explicit Merger(const Source& source) : source_(source) {}

  ParsedNodes merge_all() && {
    for (const SourceStatement& statement : source_.statements) {
      const Atoms atoms = source_.operands(statement);
      result_.of_statement.push_back(statement.op == Op::Const
                                         ? node_of(atoms[0])
                                         : merged(statement.op, atoms, details_of(statement)));
    }
    return std::move(result_);
  }

 private:
  StatementId current() const { return static_cast<StatementId>(result_.of_statement.size()); }

  // What tells apart nodes with the same op and operands.
  std::string details_of(const SourceStatement& statement) const {
    if (statement.op == Op::Range || is_storage(statement.op)) return std::to_string(current());
    std::string text;
    for (const Key key : keys_of(statement.op, Dialect::Cmu10411)) {
      const Atom* atom = source_.attribute(statement, key);
      const std::string_view value = atom == nullptr ? "" : source_.at(atom->span);
      text += key == Key::Slot && is_digits(value) ? without_leading_zeros(value) : value;
      text += ' ';
    }
    return text;
  }

  uint32_t node_of(const Atom& atom) {
    if (atom.kind == Atom::Kind::Name) return result_.of_statement[atom.value];
    if (atom.kind == Atom::Kind::List) return merged(Op::Stack, source_.elements(atom), "");
    return merged(Op::Const, {}, to_text(atom.literal()));
  }

  uint32_t merged(Op op, Atoms atoms, std::string details) {
    std::vector<uint32_t> operands;
    for (const Atom& atom : atoms) operands.push_back(node_of(atom));
    const auto [entry, is_new] =
        ids_.emplace(std::tuple(op, operands, std::move(details)), result_.nodes.size());
    if (is_new) result_.nodes.push_back({op, current(), std::move(operands)});
    return entry->second;
  }

  const Source& source_;
  ParsedNodes result_;
  absl::flat_hash_map<std::tuple<Op, std::vector<uint32_t>, std::string>, uint32_t> ids_;
};

}  // namespace

ParsedNodes parsed_nodes_of(const Source& source) { return Merger(source).merge_all(); }

}  // namespace uir
