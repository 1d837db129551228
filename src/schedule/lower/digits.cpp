#include "schedule/lower/digits.h"

namespace uir::tiler {

Linear Digits::run(size_t first, size_t end) const {
  const Dims radices(radices_);
  const int64_t below = element_count(radices.subspan(end));
  NodeId value = counter_;
  if (below > 1) value = graph_.apply(Op::Div, {value, graph_.integer(below)});
  if (element_count(radices.first(first)) > 1)
    value = graph_.apply(
        Op::Mod, {value, graph_.integer(element_count(radices.subspan(first, end - first)))});
  return linear_form(graph_, value);
}

Linear Digits::merged(Linear sum) const {
  std::vector<size_t> places;
  for (size_t i = 0; i < radices_.size(); ++i) {
    if (radices_[i] > 1) places.push_back(i);
  }
  if (places.size() < 2) return sum;
  const auto atom = [&](size_t n) { return (*this)[places[n]].terms.front().atom; };
  Linear runs;
  for (size_t first = 0, last = 0; first < places.size(); first = ++last) {
    const auto joins_next = [&] {
      return sum.scale_of(atom(last)) == sum.scale_of(atom(last + 1)) * radices_[places[last + 1]];
    };
    while (last + 1 < places.size() && joins_next()) ++last;
    runs = runs + run(places[first], places[last] + 1) * sum.scale_of(atom(last));
    for (size_t n = first; n <= last; ++n) sum = sum.without(atom(n));
  }
  return sum + runs;
}

}  // namespace uir::tiler
