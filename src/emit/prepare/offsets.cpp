#include "emit/prepare/offsets.h"

#include <algorithm>

#include "emit/prepare/plan.h"
#include "loops/nest/accesses.h"

namespace uir::emit {
namespace {

constexpr size_t kMostTerms = 16;

bool sums_without_overflow(const Plan& plan, const Linear& form) {
  int64_t reach = std::abs(form.constant);
  return std::ranges::all_of(form.terms, [&](const Linear::Term& term) {
    const Interval span = plan.bounds.of(term.atom) * Interval::of(term.scale);
    reach += std::max(-span.lo, span.hi);
    return reach <= INT32_MAX;
  });
}

bool is_in_mma(const Plan& plan, NodeId access) {
  NodeId loop = plan.timeline.home_of(access);
  while (loop != kNoNode && plan.graph[loop].axis() != Axis::Mma)
    loop = plan.timeline.parent_of(loop);
  return loop != kNoNode;
}

Linear form_of(const Plan& plan, NodeId id) {
  const Node& access = plan.graph[id];
  const NodeId offset = offset_of(access);
  if (width_of(plan.graph, access) == plan.graph[storage_of(access)].size()) return {};
  if (const auto constant = plan.graph.integer_value(offset)) return Linear::of(*constant);
  if (plan.depth_of(id) == 0) return Linear::atom(offset);
  Linear form = linear_form(plan.graph, offset);
  std::erase_if(form.terms, [&](const Linear::Term& term) {
    return plan.graph[term.atom].op == Op::Range && plan.runs_once(term.atom);
  });
  // An mma's tile is where the terms without its counters say.
  if (is_in_mma(plan, id)) return form;
  const bool is_usable = form.terms.size() <= kMostTerms && sums_without_overflow(plan, form);
  return is_usable ? form : Linear::atom(offset);
}

}  // namespace

Offsets plan_offsets(const Plan& plan) {
  Offsets offsets;
  for_each_statement(plan.body, [&](NodeId id) {
    offsets.push_back(plan.graph[id].op == Op::Range ? Linear() : form_of(plan, id));
  });
  return offsets;
}

std::vector<Linear::Term> in_reading_order(const Linear& offset) {
  std::vector<Linear::Term> terms = offset.terms;
  std::ranges::sort(terms, {},
                    [](const Linear::Term& term) { return std::pair(-term.scale, term.atom); });
  return terms;
}

}  // namespace uir::emit
