#include "dev/draft/op_limit.h"

#include <algorithm>

#include "ir/copy.h"
#include "lang/placement/inline_calls.h"
#include "loops/simplify/live_ops.h"

namespace uir {

size_t count_written_ops(const Source& source) {
  std::vector<bool> is_reached(source.statements.size());
  std::vector<Atom> pending{{.kind = Atom::Kind::Name, .value = source.find("out")}};
  size_t count = 0;
  while (!pending.empty()) {
    const Atom atom = pending.back();
    pending.pop_back();
    Atoms inner = atom.kind == Atom::Kind::List ? source.elements(atom) : Atoms();
    if (atom.kind == Atom::Kind::Name && !is_reached[atom.value]) {
      const SourceStatement& statement = source.statements[atom.value];
      is_reached[atom.value] = true;
      if (statement.op != Op::Const && statement.op != Op::Param) ++count;
      inner = source.operands(statement);
    }
    pending.insert(pending.end(), inner.begin(), inner.end());
  }
  return count;
}

size_t limit_against_growth(const Program& program) {
  const auto count = [](const Program& form) {
    return static_cast<size_t>(count_ops(form.graph, {&form.out, 1}));
  };
  return std::max(
      {count_written_ops(*program.source), count(program), count(inline_calls(copy_of(program)))});
}

}  // namespace uir
