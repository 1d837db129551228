#include "dev/equiv/compare.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "dev/equiv/sampler.h"
#include "lang/text/print.h"
#include "lang/types/open_ranges.h"

namespace uir {
namespace {

constexpr double kStepsForAllTrials = 1e7;
constexpr double kStepsToStartATrial = 1000;
constexpr double kStepsOfALongTrial = 4e8;  // about a second
constexpr size_t kFewestTrials = 2;
constexpr double kGuessedTrips = 64;
// A loaded trip count can be anything, so a trial is given up at this many times the estimate.
constexpr double kPatience = 64;
constexpr int64_t kElementsShown = 64;

struct Cost {
  double steps = 0;
  bool is_a_guess = false;
};

Cost cost_of(const Program& program) {
  const Graph& graph = program.graph;
  OpenRanges open(graph);
  Cost cost;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    double steps =
        node.op == Op::View || node.op == Op::After ? 1 : static_cast<double>(node.size());
    for (NodeId range : open.of(id)) {
      const std::optional<int64_t> trips = graph.integer_value(graph[range].operands[0]);
      steps *= trips ? static_cast<double>(std::max<int64_t>(*trips, 0)) : kGuessedTrips;
      cost.is_a_guess = cost.is_a_guess || !trips;
    }
    cost.steps += steps;
  }
  return cost;
}

// A call's body has params of its own.
std::vector<NodeId> free_params(const Program& program, NodeIds roots) {
  const Graph& graph = program.graph;
  std::vector<bool> reached(graph.size());
  for (NodeId root : roots) reached[root] = true;
  std::vector<NodeId> params;
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    if (!reached[id] && !is_store(node.op)) continue;
    if (node.op == Op::Param) params.push_back(id);
    for (NodeId operand : node.operands.subspan(node.op == Op::Call ? 1 : 0))
      reached[operand] = true;
  }
  return params;
}

Interval limits_of(const Graph& graph, const Node& param) {
  if (param.operands.empty()) return Interval::all();
  return {graph[param.operands[0]].value().as_i32(), graph[param.operands[1]].value().as_i32()};
}

std::string buffers_text(const Program& program) {
  std::string text;
  for (NodeId id : program.buffers) {
    const Node& buffer = program.graph[id];
    text += fmt::format("{}{} in slot {}", text.empty() ? "" : ", ",
                        type_text(buffer.dtype, buffer.shape), program.graph.buffer(buffer).slot);
  }
  return text.empty() ? "none" : text;
}

std::string out_text(const Program& program) {
  if (program.out == kNoNode) return "missing";
  return type_text(program.graph[program.out].dtype, program.graph[program.out].shape);
}

std::string asserts_text(const Program& program) {
  std::string text;
  for (NodeId id : program.asserts) {
    text += fmt::format("{}%{}", text.empty() ? "" : " ",
                        source_name(program, program.graph[id].origin));
  }
  return text.empty() ? "none" : text;
}

std::string buffer_name(const Program& program, size_t index) {
  return fmt::format("%{}", source_name(program, program.graph[program.buffers[index]].origin));
}

std::string verdict_text(const Verdict& verdict) {
  if (verdict.holds()) return "all hold";
  const bool is_error = verdict.kind == Verdict::Kind::Error;
  return fmt::format("%{} {}", verdict.name, is_error ? "is a runtime error" : "fails");
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

// None if the reference has a runtime error, or takes too long.
template <typename Run>
auto reference_result(Run run) -> std::optional<decltype(run())> {
  try {
    return run();
  } catch (const RuntimeError&) {
    return std::nullopt;
  } catch (const OutOfSteps&) {
    return std::nullopt;
  }
}

// The second program may be slower than the first, but not without end.
RunInputs with_more_steps(RunInputs inputs) {
  constexpr uint64_t kFactor = 1000;
  inputs.max_steps = std::min(inputs.max_steps, UINT64_MAX / kFactor) * kFactor;
  return inputs;
}

Bits draw_bits(Sampler& sampler, DType dtype, int64_t count, Style style, Interval limits = {}) {
  Bits bits(count);
  for (uint32_t& element : bits) element = sampler.draw(dtype, style, limits).bits;
  return bits;
}

Sampler sampler_for(const Program& first, const Program& second, uint64_t seed) {
  constexpr size_t kMostConstants = 32;
  Sampler sampler(seed);
  for (const Graph* graph : {&first.graph, &second.graph}) {
    size_t constants = 0;
    for (NodeId id = 0; id < graph->size() && constants < kMostConstants; ++id) {
      if ((*graph)[id].op != Op::Const) continue;
      sampler.add_constant((*graph)[id].value());
      ++constants;
    }
  }
  return sampler;
}

}  // namespace

bool agree(Scalar a, Scalar b, double tolerance) {
  if (a.dtype != DType::F32) return a == b;
  if (Scalar::of(a.as_f32()) == Scalar::of(b.as_f32())) return true;
  const double x = a.as_f32();
  return tolerance > 0 && std::isfinite(x) &&
         std::abs(x - b.as_f32()) <= tolerance * std::max(1.0, std::abs(x));
}

Comparer::Comparer(const Program& first, const Program& second, CompareOptions options,
                   Kernel kernel)
    : first_(first),
      second_(second),
      options_(std::move(options)),
      kernel_(std::move(kernel)),
      run_first_(first),
      run_second_(second) {
  options_.out = options_.out && first.out != kNoNode;
  options_.buffers = options_.buffers && !first.buffers.empty();
  options_.asserts = options_.asserts && !first.asserts.empty();
}

Comparison Comparer::compare() {
  std::string mismatch = compare_signatures();
  if (mismatch.empty()) mismatch = find_params();
  if (!mismatch.empty()) return {0, Difference{mismatch + "\n"}};

  const Cost cost = cost_of(first_);
  const double steps = kStepsToStartATrial + cost.steps + (kernel_ ? 0 : cost_of(second_).steps);
  size_t trials = std::max(kFewestTrials, static_cast<size_t>(kStepsForAllTrials / steps));
  if (options_.trials != 0) trials = std::min(trials, options_.trials);
  if (params_.empty() && first_.buffers.empty()) trials = 1;

  using enum Style;
  constexpr std::array kStyles{Counts, Moderate, Edges, Counts, AnyBits, Edges};
  Sampler sampler = sampler_for(first_, second_, options_.seed);
  Comparison total;
  for (size_t trial = 0; trial < trials && !total.difference; ++trial) {
    if (options_.on_long_trial && steps > kStepsOfALongTrial) options_.on_long_trial(trial, trials);
    const Style style = kStyles[trial % (options_.tolerance > 0 ? 2 : kStyles.size())];
    RunInputs inputs;
    for (const auto& [slot, param] : params_) {
      inputs.params[slot] = {
          param.dtype, param.shape,
          draw_bits(sampler, param.dtype, element_count(param.shape), style, param.limits)};
    }
    // The first trial is on the programs' own data.
    for (size_t i = 0; trial > 0 && i < first_.buffers.size(); ++i) {
      const Node& buffer = first_.graph[first_.buffers[i]];
      if (first_.graph.buffer(buffer).marks.is_constant) continue;
      inputs.buffers[i] = draw_bits(sampler, buffer.dtype, buffer.size(), style);
    }
    if (trial > 0 && cost.is_a_guess) {
      inputs.max_steps =
          static_cast<uint64_t>(std::min(kPatience * cost.steps, kStepsForAllTrials));
    }
    Comparison one = compare_on(inputs);
    total = {total.trials + one.trials, std::move(one.difference)};
  }
  return total;
}

Comparison Comparer::compare_on(const RunInputs& inputs) {
  bool ran = false;
  std::string text;
  try {
    if (options_.out) text = compare_out(inputs, ran);
    if (text.empty() && options_.buffers) text = compare_buffers(inputs, ran);
    if (text.empty() && options_.asserts) text = compare_asserts(inputs, ran);
  } catch (const RuntimeError& error) {
    text = fmt::format("only {} has a runtime error, at %{}: {}", options_.second_name,
                       source_name(second_, error.origin), first_line(error.what()));
  } catch (const OutOfSteps&) {
    text = fmt::format("{} runs far longer than {}", options_.second_name, options_.first_name);
  }
  if (text.empty()) return {ran ? 1U : 0U};
  return {1, Difference{text + "\n" + inputs_text(inputs), inputs}};
}

std::string Comparer::find_params() {
  for (const Program* program : {&first_, &second_}) {
    std::vector<NodeId> roots = options_.asserts ? program->asserts : std::vector<NodeId>();
    if (options_.out) roots.push_back(program->out);
    for (NodeId id : free_params(*program, roots)) {
      const Node& node = program->graph[id];
      const FreeParam param{std::string(source_name(*program, node.origin)), node.dtype,
                            Shape(node.shape.begin(), node.shape.end()),
                            limits_of(program->graph, node)};
      const FreeParam& known = params_.try_emplace(node.attribute, param).first->second;
      if (program == &first_ || (known.dtype == param.dtype && known.shape == param.shape &&
                                 known.limits.within(param.limits))) {
        continue;
      }
      return fmt::format("param {} has another type, or narrower limits, in {}", node.attribute,
                         options_.second_name);
    }
  }
  return "";
}

std::string Comparer::compare_signatures() const {
  const auto differ = [&](std::string_view what, std::string (*describe)(const Program&)) {
    const std::string a = describe(first_);
    const std::string b = describe(second_);
    if (a == b) return std::string();
    return fmt::format("{} {} in {}, and {} in {}", what, a, options_.first_name, b,
                       options_.second_name);
  };
  std::string text = options_.out ? differ("%out is", out_text) : "";
  if (text.empty() && (options_.buffers || !second_.buffers.empty())) {
    text = differ("the buffers are", buffers_text);
  }
  if (text.empty() && options_.asserts) text = differ("the asserts are", asserts_text);
  return text;
}

std::string Comparer::compare_out(const RunInputs& inputs, bool& ran) {
  const auto expected = reference_result([&] { return run_first_.out(inputs); });
  if (!expected) return "";
  ran = true;
  RunInputs second = with_more_steps(inputs);
  if (second_.buffers.empty()) second.buffers.clear();
  return compare_tensors("%out", *expected, run_second_.out(second));
}

std::string Comparer::compare_buffers(const RunInputs& inputs, bool& ran) {
  const auto expected = reference_result([&] { return run_first_.final_buffers(inputs); });
  if (!expected) return "";
  ran = true;
  const std::vector<Tensor> found =
      kernel_ ? kernel_(inputs) : run_second_.final_buffers(with_more_steps(inputs));
  std::string text;
  for (size_t i = 0; i < found.size() && text.empty(); ++i) {
    if (kernel_ && marks_of(first_.graph, first_.buffers[i]).is_constant) continue;
    text = compare_tensors(buffer_name(first_, i), (*expected)[i], found[i]);
  }
  return text;
}

std::string Comparer::compare_asserts(const RunInputs& inputs, bool& ran) {
  const auto expected = reference_result([&] { return run_first_.check_asserts(inputs); });
  if (!expected || expected->kind == Verdict::Kind::Error) return "";
  ran = true;
  const Verdict found = run_second_.check_asserts(with_more_steps(inputs));
  if (verdict_text(found) == verdict_text(*expected)) return "";
  return fmt::format("of the asserts, {} in {}, and {} in {}", verdict_text(*expected),
                     options_.first_name, verdict_text(found), options_.second_name);
}

std::string Comparer::compare_tensors(const std::string& name, const Tensor& a,
                                      const Tensor& b) const {
  for (size_t i = 0; i < a.bits.size(); ++i) {
    if (agree(a[i], b[i], options_.tolerance)) continue;
    const std::string position =
        a.shape.empty() ? "" : position_text(a.shape, static_cast<int64_t>(i));
    return fmt::format("{}{} is {} in {}, and {} in {}", name, position, to_text(a[i]),
                       options_.first_name, to_text(b[i]), options_.second_name);
  }
  return "";
}

std::string Comparer::inputs_text(const RunInputs& inputs) const {
  std::string text;
  for (const auto& [slot, value] : inputs.params) {
    text += fmt::format("  %{} = {}\n", params_.at(slot).name, to_text(value, kElementsShown));
  }
  for (const auto& [index, bits] : inputs.buffers) {
    const Node& buffer = first_.graph[first_.buffers[index]];
    text += fmt::format("  {} = {}\n", buffer_name(first_, index),
                        to_text(Tensor{buffer.dtype, {buffer.size()}, bits}, kElementsShown));
  }
  if (inputs.buffers.empty() && !first_.buffers.empty()) text += "  the buffers' own data\n";
  return text.empty() ? "" : "on this input:\n" + text;
}

}  // namespace uir
