// The digit rule. In a kernel or a phase with counter r, an offset into memory that the loop writes
// must read as a number in a mixed radix, from whose digits r can be told. Then no two trips share
// a cell. Like the slice rule, it goes by the form of the offset and not by its value.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "lang/check/placed_rules.h"
#include "lang/check/races.h"
#include "lang/types/terms.h"

namespace uir {
namespace {

struct Digit {
  int64_t coefficient = 1;
  int64_t most = 0;
  NodeId term = kNoNode;  // none for the elements of a vector or a tile
  // It is the whole counter if it has no divisor, and else the `div` or the `mod` by that.
  NodeId counter = kNoNode;
  int64_t divisor = 0;
  bool is_quotient = false;
};

struct Fault {
  std::string why;
  NodeId term = kNoNode;
};

class DigitChecker {
 public:
  DigitChecker(Checking& checking, const Placement& placement, NodeId loop)
      : checking_(checking), graph_(checking.graph), placement_(placement), loop_(loop) {}

  // The accesses are those in the loop to one storage.
  void check(std::vector<Access> accesses) {
    const auto store = std::ranges::find(accesses, true, &Access::writes);
    if (store == accesses.end()) return;
    const Access first = *store;
    const Terms terms = terms_of(graph_, first.memory);
    if (const std::optional<Fault> fault = fault_in(first, terms))
      return report(first, first, *fault);
    for (const Access& other : accesses) {
      if (other.row_stride != first.row_stride || other.width != first.width)
        return report(other, first, {"it has another shape than the store"});
      if (other.memory != first.memory && terms_of(graph_, other.memory) != terms)
        return report(other, first, {"its offset is not a sum of the same terms as the store's"});
    }
  }

 private:
  bool is_counter(NodeId id) const {
    return graph_[id].op == Op::Range && placement_.encloses(loop_, id);
  }

  std::optional<Digit> unscaled_digit(NodeId id) const {
    const Node& node = graph_[id];
    if (is_counter(id)) return Digit{.most = checking_.intervals.of(id).hi, .counter = id};
    const bool is_quotient = node.op == Op::Div || node.op == Op::FloorDiv;
    if (!is_quotient && node.op != Op::Mod && node.op != Op::FloorMod) return std::nullopt;
    const NodeId counter = node.operands[0];
    const int64_t divisor = graph_.integer_value(node.operands[1]).value_or(0);
    if (!is_counter(counter) || divisor < 1) return std::nullopt;
    const int64_t last = checking_.intervals.of(counter).hi;
    const bool is_whole = is_quotient ? divisor == 1 : divisor > last;
    return Digit{.most = is_quotient ? last / divisor : std::min(divisor - 1, last),
                 .counter = counter,
                 .divisor = is_whole ? 0 : divisor,
                 .is_quotient = is_quotient};
  }

  std::optional<Digit> as_digit(NodeId term) const {
    const Node& node = graph_[term];
    for (size_t side = 0; node.op == Op::Mul && side < 2; ++side) {
      const std::optional<int64_t> factor = graph_.integer_value(node.operands[side]);
      std::optional<Digit> digit = unscaled_digit(node.operands[1 - side]);
      if (!factor || !digit) continue;
      digit->coefficient = *factor;
      return digit;
    }
    return unscaled_digit(term);
  }

  std::optional<Fault> fault_in(const Access& access, const Terms& terms) const {
    std::vector<Digit> digits;
    for (const auto& [term, times] : terms) {
      const NodeIds open = checking_.open.of(term);
      if (std::ranges::none_of(open, [&](NodeId id) { return is_counter(id); })) continue;
      const std::optional<Digit> digit = as_digit(term);
      if (digit && digit->coefficient < 1)
        return Fault{fmt::format("{} has a coefficient below 1", checking_.name_of(term)), term};
      if (!digit && checking_.open.has(term, loop_)) {
        return Fault{fmt::format("{} is not {}, its div or its mod, times a constant",
                                 checking_.name_of(term), checking_.name_of(loop_)),
                     term};
      }
      const Interval span = checking_.intervals.of(term);
      digits.insert(digits.end(), std::min<int64_t>(times, 2),
                    digit.value_or(Digit{.most = span.hi - span.lo}));
      digits.back().term = term;
    }
    if (access.row_stride != 0) digits.push_back({access.row_stride, kTileSide - 1});
    digits.push_back({1, (access.row_stride != 0 ? kTileSide : access.width) - 1});
    if (!identify_the_trip(digits))
      return Fault{fmt::format("{} cannot be told from its offset", checking_.name_of(loop_))};
    return overlap_among(std::move(digits));
  }

  bool identify_the_trip(const std::vector<Digit>& digits) const {
    std::set<std::pair<int64_t, bool>> parts;
    for (const Digit& digit : digits) {
      if (digit.counter != loop_) continue;
      if (digit.divisor == 0 || parts.contains({digit.divisor, !digit.is_quotient})) return true;
      parts.emplace(digit.divisor, digit.is_quotient);
    }
    return checking_.intervals.of(loop_).hi == 0;
  }

  std::optional<Fault> overlap_among(std::vector<Digit> digits) const {
    std::erase_if(digits, [](const Digit& digit) { return digit.most == 0; });
    std::ranges::stable_sort(digits, {}, &Digit::coefficient);
    int64_t reach = 0;
    for (const Digit& digit : digits) {
      if (digit.coefficient <= reach) {
        return Fault{
            fmt::format("{} steps by {}, but the smaller terms reach {}",
                        digit.term == kNoNode ? "its own length" : checking_.name_of(digit.term),
                        digit.coefficient, reach),
            digit.term};
      }
      reach += digit.coefficient * digit.most;
    }
    return std::nullopt;
  }

  void report(const Access& access, const Access& store, const Fault& fault) {
    const std::string race = find_race(checking_, placement_, loop_, store, access);
    Diagnostic error{
        checking_.statement_of(access.node), rule::kDigitRule,
        fmt::format("this {} {} {}: {}", access_called(graph_[access.node].op),
                    checking_.name_of(placement_.storage_of(access.memory)),
                    race.empty()
                        ? fmt::format("may race with other {} of {}",
                                      trips_called(graph_[loop_].axis()), checking_.name_of(loop_))
                        : "races, since " + race,
                    fault.why),
        access.node == store.node
            ? "write the offset as a sum of counters, each times more than the smaller terms reach"
        : is_phase(graph_[loop_].axis())
            ? "a thread reads only where it stores: to read other cells, start another phase"
            : "a block reads only where it stores: use shared memory, or another kernel"};
    if (fault.term != kNoNode) error.notes.push_back(checking_.note(fault.term, "the term"));
    if (access.node != store.node) error.notes.push_back(checking_.note(store.node, "the store"));
    checking_.errors.push_back(std::move(error));
  }

  Checking& checking_;
  const Graph& graph_;
  const Placement& placement_;
  const NodeId loop_;
};

}  // namespace

void check_digits(Checking& checking, const Placement& placement) {
  const Graph& graph = checking.graph;
  // By storage, and then by loop from the inside out: the nearer fault is the easier to see.
  std::map<std::tuple<NodeId, bool, NodeId>, std::vector<Access>> covered;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!placement.is_live(id) || placement.loop_of(id) == kNoNode) continue;
    for (const Access& access : accesses_of(graph, id)) {
      const NodeId storage = placement.storage_of(access.memory);
      const NodeId phase = placement.around(placement.loop_of(id), is_phase);
      const NodeId kernel =
          placement.around(placement.loop_of(id), [](Axis axis) { return axis == Axis::Global; });
      if (phase != kNoNode) covered[{storage, false, phase}].push_back(access);
      if (kernel != kNoNode && placement.private_to(storage) != kernel)
        covered[{storage, true, kernel}].push_back(access);
    }
  }
  NodeId faulty = kNoNode;
  for (auto& [key, accesses] : covered) {
    const auto [storage, is_kernel, loop] = key;
    const size_t before = checking.errors.size();
    if (before >= kMostDiagnostics || (is_kernel && storage == faulty)) continue;
    DigitChecker(checking, placement, loop).check(std::move(accesses));
    if (checking.errors.size() > before) faulty = storage;
  }
}

}  // namespace uir
