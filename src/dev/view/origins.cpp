#include "dev/view/origins.h"

namespace uir {

void NameTracer::learn(const Source& source) {
  for (const SourceStatement& statement : source.statements) {
    const std::string_view name = source.at(statement.name);
    // A compiler that numbers its statements gives the same number to different ones.
    const bool is_a_number = name.find_first_not_of("0123456789") == std::string_view::npos;
    if (statement.line != 0 && !is_a_number)
      origins_.try_emplace(std::string(name), statement.line);
  }
}

uint32_t NameTracer::origin_of(std::string_view name) const {
  for (size_t end = name.size(); end != std::string_view::npos; end = name.rfind('_')) {
    name = name.substr(0, end);
    if (const auto found = origins_.find(std::string(name)); found != origins_.end())
      return found->second;
  }
  return 0;
}

std::shared_ptr<Source> NameTracer::traced(const Source& source) const {
  auto copy = std::make_shared<Source>(source);
  std::vector<SourceStatement>& statements = copy->statements;
  for (SourceStatement& statement : statements) {
    if (!source.has_header || statement.line == 0)
      statement.line = origin_of(source.at(statement.name));
  }
  std::vector<uint32_t> of_first_user(statements.size());
  for (size_t id = statements.size(); id-- > 0;) {
    SourceStatement& statement = statements[id];
    if (statement.line == 0) statement.line = of_first_user[id];
    if (statement.is_broken || statement.line == 0) continue;
    for (const Atom& atom : source.operands(statement)) {
      if (atom.kind == Atom::Kind::Name && atom.value != kNoStatement)
        of_first_user[atom.value] = statement.line;
    }
  }
  return copy;
}

}  // namespace uir
