#include "emit/bases.h"

#include <algorithm>

#include "loops/nest/accesses.h"
#include "loops/nest/linear.h"

namespace uir::emit {
namespace {

// How far into its storage the access is sure to be. With no negative term, what is left of the
// offset cannot overflow however C groups it.
int64_t sure_start(Context& context, const Node& access) {
  const Linear offset = linear_form(context.graph, offset_of(access));
  const bool only_grows = std::ranges::all_of(offset.terms, [&](const Linear::Term& term) {
    return term.scale > 0 && context.bounds.of(term.atom).lo >= 0;
  });
  const Interval elements{0, context.graph[storage_of(access)].size() - 1};
  return only_grows && bounds_of(offset, context.bounds).within(elements) ? offset.constant : 0;
}

}  // namespace

Bases bases_for(Context& context, const Statement& loop) {
  Bases bases;
  for (NodeId id : accesses_in(context.graph, loop)) {
    const int64_t start = sure_start(context, context.graph[id]);
    int64_t& base = bases.try_emplace(storage_of(context.graph[id]), start).first->second;
    base = std::min(base, start);
  }
  for_each_statement(loop.body, [&](NodeId id) {
    const auto homes = context.storage.declared_before.find(id);
    if (homes == context.storage.declared_before.end()) return;
    for (const Home& home : homes->second) bases.erase(home.alloc);
  });
  std::erase_if(bases, [](const auto& entry) { return entry.second <= 0; });
  return bases;
}

}  // namespace uir::emit
