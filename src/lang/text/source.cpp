#include "lang/text/source.h"

namespace uir {

const Atom* Source::attribute(const SourceStatement& statement, Key key) const {
  for (const Atom& atom : attributes(statement)) {
    if (atom.key == key) return &atom;
  }
  return nullptr;
}

StatementId Source::find(std::string_view wanted) const {
  for (StatementId id = 0; id < statements.size(); ++id) {
    if (name_of(id) == wanted) return id;
  }
  return kNoStatement;
}

}  // namespace uir
