#include "loops/nest/linear.h"

#include <algorithm>

#include <absl/container/inlined_vector.h>

namespace uir {
namespace {

constexpr int kMostNodesTakenApart = 256;
constexpr size_t kUsualTerms = 4;

int64_t wrap(int64_t value) { return static_cast<int32_t>(value); }

int64_t plus(uint64_t a, uint64_t b) { return static_cast<int64_t>(a + b); }
int64_t times(uint64_t a, uint64_t b) { return static_cast<int64_t>(a * b); }

// The constant that `node` multiplies an operand by, and that operand.
std::optional<Linear::Term> as_scaling(const Graph& graph, const Node& node) {
  if (node.op != Op::Mul && node.op != Op::Shl && node.op != Op::MaskedShl) return std::nullopt;
  const std::optional<int64_t> left = graph.integer_value(node.operands[0]);
  const std::optional<int64_t> right = graph.integer_value(node.operands[1]);
  if (node.op == Op::Mul && right) return Linear::Term{node.operands[0], *right};
  if (node.op == Op::Mul && left) return Linear::Term{node.operands[1], *left};
  if (right && *right >= 0 && *right < 32)
    return Linear::Term{node.operands[0], int64_t{1} << *right};
  return std::nullopt;
}

}  // namespace

int64_t Linear::scale_of(NodeId id) const {
  const auto term = std::ranges::find(terms, id, &Term::atom);
  return term == terms.end() ? 0 : term->scale;
}

Linear Linear::without(NodeId id) const {
  Linear rest = *this;
  std::erase_if(rest.terms, [&](const Term& term) { return term.atom == id; });
  return rest;
}

Linear operator+(const Linear& a, const Linear& b) {
  Linear sum{a.terms, plus(a.constant, b.constant)};
  for (const Linear::Term& term : b.terms) {
    const auto at = std::ranges::lower_bound(sum.terms, term.atom, {}, &Linear::Term::atom);
    if (at == sum.terms.end() || at->atom != term.atom) {
      sum.terms.insert(at, term);
    } else if (at->scale = plus(at->scale, term.scale); at->scale == 0) {
      sum.terms.erase(at);
    }
  }
  return sum;
}

Linear operator-(const Linear& a, const Linear& b) { return a + b * -1; }

Linear operator*(const Linear& a, int64_t factor) {
  Linear product = Linear::of(times(a.constant, factor));
  for (const Linear::Term& term : a.terms) {
    if (const int64_t scale = times(term.scale, factor); scale != 0)
      product.terms.push_back({term.atom, scale});
  }
  return product;
}

// Taking the highest id first meets a shared node once, after all of its users.
Linear linear_form(const Graph& graph, NodeId id) {
  Linear form;
  absl::InlinedVector<Linear::Term, 8> pending{{id, 1}};  // in order of id
  const auto add = [&](NodeId atom, int64_t scale) {
    auto* const at = std::ranges::lower_bound(pending, atom, {}, &Linear::Term::atom);
    if (at != pending.end() && at->atom == atom) {
      at->scale += scale;
    } else {
      pending.insert(at, {atom, scale});
    }
  };
  for (int budget = kMostNodesTakenApart; !pending.empty(); --budget) {
    const NodeId next = pending.back().atom;
    const int64_t scale = wrap(pending.back().scale);
    pending.pop_back();
    const Node& node = graph[next];
    if (scale == 0) continue;
    if (node.op == Op::Const) {
      form.constant = wrap(form.constant + scale * node.value().as_i32());
    } else if (node.op == Op::Add && budget > 0) {
      for (NodeId operand : node.operands) add(operand, scale);
    } else if (const auto scaling = as_scaling(graph, node); scaling && budget > 0) {
      add(scaling->atom, wrap(scale * scaling->scale));
    } else {
      form.terms.reserve(kUsualTerms);
      form.terms.push_back({next, scale});
    }
  }
  std::ranges::reverse(form.terms);
  return form;
}

NodeId build(Graph& graph, const Linear& form) {
  std::vector<Linear::Term> terms = form.terms;
  std::ranges::stable_sort(terms, std::greater(),
                           [](const Linear::Term& term) { return term.scale; });
  NodeId sum = kNoNode;
  const auto add = [&](NodeId term) {
    sum = sum == kNoNode ? term : graph.apply(Op::Add, {sum, term});
  };
  for (const Linear::Term& term : terms) {
    add(term.scale == 1 ? term.atom : graph.apply(Op::Mul, {term.atom, graph.integer(term.scale)}));
  }
  if (form.constant != 0 || sum == kNoNode) add(graph.integer(form.constant));
  return sum;
}

Interval bounds_of(const Linear& form, Bounds& bounds) {
  constexpr int64_t kLargest = int64_t{1} << 62;
  constexpr Interval kHuge{-kLargest, kLargest};
  Interval sum = Interval::of(form.constant);
  for (const Linear::Term& term : form.terms) {
    const Interval atom = bounds.of(term.atom);
    const int64_t most_scale = (kLargest - 1) / std::max<int64_t>({-atom.lo, atom.hi, 1});
    if (!sum.within(kHuge) || term.scale < -most_scale || term.scale > most_scale) return kHuge;
    sum = sum + atom * Interval::of(term.scale);
  }
  return sum;
}

}  // namespace uir
