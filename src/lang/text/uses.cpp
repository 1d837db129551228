#include "lang/text/uses.h"

namespace uir {

void mark_operands(const Source& source, std::vector<bool>& is_marked) {
  std::vector<Atoms> pending;
  for (size_t id = is_marked.size(); id-- > 0;) {
    if (is_marked[id]) pending.push_back(source.operands(source.statements[id]));
    while (!pending.empty()) {
      const Atoms atoms = pending.back();
      pending.pop_back();
      for (const Atom& atom : atoms) {
        if (atom.kind == Atom::Kind::Name) is_marked[atom.value] = true;
        if (atom.kind == Atom::Kind::List) pending.push_back(source.elements(atom));
      }
    }
  }
}

}  // namespace uir
