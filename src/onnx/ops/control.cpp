// Branches and loops. A subgraph is inlined, once for each time that it would run.
#include <algorithm>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

std::optional<bool> known_truth(const Call& call, const Tensor& condition) {
  if (condition.dtype != DType::Bool) refuse("a condition cannot be {}", type_of(condition));
  const std::optional<Elements> known = call.constants.evaluate(reshape(condition, {}), kKnown);
  return known ? std::optional(known->front() != 0) : std::nullopt;
}

Values branch(const Call& call) {
  if (const std::optional<bool> holds = known_truth(call, call[0]))
    return call.run(*holds ? "then_branch" : "else_branch");
  Values results = call.run("then_branch");
  const Values others = call.run("else_branch");
  if (results.size() != others.size()) refuse("its branches differ in their number of outputs");
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].shape != others[i].shape)
      refuse("the shape of output {} depends on data, through the condition", i + 1);
    results[i] = {where(call.scalar(0), results[i], others[i]), *results[i].type};
  }
  return results;
}

// A body gives the states for its next trip, and then one element of each sequence.
struct Trips {
  Values states;
  std::vector<Values> sequences;

  void add(const Values& outputs) {
    if (outputs.size() < states.size()) refuse("its body has too few outputs");
    std::copy_n(outputs.begin(), states.size(), states.begin());
    sequences.resize(outputs.size() - states.size());
    for (size_t i = 0; i < sequences.size(); ++i)
      sequences[i].push_back(outputs[states.size() + i]);
  }

  Value stacked(size_t i) const {
    return {stack(Tensors(sequences[i].begin(), sequences[i].end())), *sequences[i][0].type};
  }
};

Values inputs_from(const Call& call, size_t first, size_t end) {
  Values values;
  for (size_t i = first; i < end; ++i) values.push_back(call.value(i));
  return values;
}

// The condition is carried as the first state.
Values loop(const Call& call) {
  if (call.has(0)) call.scalar(0);
  const int64_t most = call.has(0) ? call.known_wide(0)[0] : INT64_MAX;
  Trips trips{inputs_from(call, 2, call.inputs.size())};
  trips.states.insert(trips.states.begin(), call.has(1) ? call.value(1)
                                                        : Value(call.builder.scalar(DType::Bool, 1),
                                                                element_type("bool")));
  for (int64_t trip = 0; trip < most; ++trip) {
    const std::optional<bool> goes_on = call.has(1) ? known_truth(call, trips.states[0]) : true;
    if (!goes_on) refuse("its number of trips depends on data");
    if (!*goes_on) break;
    Values arguments{{call.constants.of(DType::I32, {}, {trip}), element_type("int64")}};
    arguments.insert(arguments.end(), trips.states.begin(), trips.states.end());
    trips.add(call.run("body", arguments));
  }
  Values results(trips.states.begin() + 1, trips.states.end());
  for (size_t i = 0; i < trips.sequences.size(); ++i) results.push_back(trips.stacked(i));
  return results;
}

Values scan(const Call& call) {
  if (call.opset < 9) refuse("it is supported from opset 9");
  const int64_t scanned = call.integer("num_scan_inputs");
  const int64_t first = std::ssize(call.inputs) - scanned;
  if (scanned < 1 || first < 0) refuse("num_scan_inputs does not suit its inputs");
  const Shape axes = call.integers("scan_input_axes", scanned, 0);
  const Shape backward = call.integers("scan_input_directions", scanned, 0);
  const int64_t length = call[first].extent(axes[0]);
  Trips trips{inputs_from(call, 0, first)};
  for (int64_t trip = 0; trip < length; ++trip) {
    Values arguments = trips.states;
    for (int64_t i = 0; i < scanned; ++i) {
      const Value& sequence = call.value(first + i);
      if (sequence.extent(axes[i]) != length) refuse("its sequences differ in length");
      arguments.emplace_back(pick(sequence, axes[i], backward[i] != 0 ? length - 1 - trip : trip),
                             *sequence.type);
    }
    trips.add(call.run("body", arguments));
  }
  const Shape output_axes = call.integers("scan_output_axes", trips.sequences.size(), 0);
  const Shape prepends = call.integers("scan_output_directions", trips.sequences.size(), 0);
  Values results = trips.states;
  for (size_t i = 0; i < trips.sequences.size(); ++i) {
    if (prepends[i] != 0) std::ranges::reverse(trips.sequences[i]);
    const Value sequence = trips.stacked(i);
    results.emplace_back(move_axis(sequence, 0, output_axes[i]), *sequence.type);
  }
  return results;
}

}  // namespace

Operators control_operators() {
  return {
      {"If", 1, "then_branch else_branch", branch,
       "unless the condition is known, both branches run and must agree in shape"},
      {"Loop", Operator::kMany, "body", loop, "unrolled; known trip count and conditions"},
      {"Scan", Operator::kMany,
       "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes "
       "scan_output_directions",
       scan, "unrolled"},
  };
}

}  // namespace uir::onnx
