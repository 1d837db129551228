// Runs each program on unknowns. A value is one Z3 term for each of its elements, and memory is a
// value that the writes replace. The solver then looks for unknowns that tell the results apart.
#include "dev/prove/prove_programs.h"

#include <algorithm>

#include <fmt/core.h>

#include "dev/prove/encoder.h"
#include "ir/copy.h"
#include "ir/post_order.h"
#include "loops/nest/linearize.h"

namespace uir {
namespace {

using Elements = std::vector<z3::expr>;

constexpr int64_t kMostTerms = 200'000;

struct Unknowns {
  std::map<uint32_t, Elements> params;  // by slot
  std::vector<Elements> buffers;        // in slot order
};

void spend(int64_t& budget, int64_t terms) {
  budget -= terms;
  if (budget < 0) throw CannotEncode(fmt::format("they need more than {} terms", kMostTerms));
}

// Where each element of a result is in its source, given the source's stride for each result axis.
std::vector<int64_t> positions(Dims shape, Dims strides) {
  std::vector<int64_t> all{0};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<int64_t> deeper;
    for (int64_t start : all) {
      for (int64_t i = 0; i < shape[axis]; ++i) deeper.push_back(start + i * strides[axis]);
    }
    all = std::move(deeper);
  }
  return all;
}

class SymbolicRun {
 public:
  SymbolicRun(const Nest& nest, Encoder& encoder, const Unknowns& unknowns, int64_t& budget)
      : program_(nest.program),
        graph_(program_.graph),
        encoder_(encoder),
        unknowns_(unknowns),
        budget_(budget),
        values_(graph_.size()) {
    for (size_t i = 0; i < program_.buffers.size(); ++i) {
      values_[program_.buffers[i]] = unknowns.buffers[i];
    }
    for (const Statement& statement : nest.body) evaluate(statement.node);
  }

  Elements results(const CompareOptions& options) {
    Elements all = options.out ? evaluate(program_.out) : Elements();
    for (NodeId buffer : options.buffers ? NodeIds(program_.buffers) : NodeIds()) {
      all.insert(all.end(), values_[buffer].begin(), values_[buffer].end());
    }
    return all;
  }

 private:
  const Elements& evaluate(NodeId root) {
    post_order(
        graph_, root, [&](NodeId id) { return !values_[id].empty(); },
        [&](NodeId id) {
          spend(budget_, graph_[id].size());
          values_[id] = compute(graph_[id]);
        });
    return values_[root];
  }

  const Elements& operand(const Node& node, size_t i) const { return values_[node.operands[i]]; }
  Elements zeros(const Node& node) {
    return Elements(node.size(), encoder_.constant({node.dtype, 0}));
  }

  Elements compute(const Node& node) {
    if (node.dtype == DType::I8) throw CannotEncode("they use i8");
    switch (node.op) {
      case Op::Const: return {encoder_.constant(node.value())};
      case Op::Param: return param(node);
      case Op::Alloc: return zeros(node);
      case Op::Range: throw CannotEncode("they have loops");
      case Op::Read: return gather(node, operand(node, 1)[0], row_major_strides(node.shape));
      case Op::Write: return write(node);
      case Op::Stage:
      case Op::Reshape: return operand(node, 0);
      case Op::Stack: return stack(node);
      case Op::Index:
      case Op::Window: return slice(node);
      case Op::Expand:
      case Op::Permute: return gather(node, encoder_.integer(0), source_strides(node));
      case Op::Pad: return pad(node);
      case Op::Reduce: return reduce(node);
      default: return elementwise(node);  // the encoder refuses what it does not know
    }
  }

  Elements param(const Node& node) const {
    const auto found = unknowns_.params.find(node.attribute);
    if (found == unknowns_.params.end() || std::ssize(found->second) != node.size() ||
        found->second[0].is_fpa() != (node.dtype == DType::F32) ||
        found->second[0].is_bool() != (node.dtype == DType::Bool)) {
      throw CannotEncode("one param slot has two types");
    }
    return found->second;
  }

  Elements elementwise(const Node& node) {
    Elements result;
    for (int64_t i = 0; i < node.size(); ++i) {
      Elements lane;
      for (NodeId id : node.operands) lane.push_back(values_[id][i]);
      result.push_back(encoder_.apply(node.op, node.dtype, lane));
    }
    return result;
  }

  Elements stack(const Node& node) const {
    Elements result;
    for (NodeId id : node.operands)
      result.insert(result.end(), values_[id].begin(), values_[id].end());
    return result;
  }

  Shape source_strides(const Node& node) const {
    const Dims source = graph_[node.operands[0]].shape;
    const Shape from = row_major_strides(source);
    Shape strides(node.shape.size(), 0);
    for (size_t axis = 0; axis < source.size(); ++axis) {
      if (node.op == Op::Permute) strides[axis] = from[graph_.list(node)[axis]];
      if (node.op == Op::Expand && source[axis] > 1) strides[axis] = from[axis];
    }
    return strides;
  }

  // The offsets at which a span of `length` elements may start in `size` of them.
  std::vector<int64_t> possible_starts(const z3::expr& offset, int64_t size, int64_t length) {
    int64_t only_start = 0;
    if (offset.simplify().is_numeral_i64(only_start)) {
      return {only_start >= 0 && only_start + length <= size ? only_start : 0};
    }
    spend(budget_, (size - length + 1) * length);
    return positions(Shape{size - length + 1}, Shape{1});
  }

  Elements gather(const Node& node, const z3::expr& offset, Dims strides) {
    const Elements& source = operand(node, 0);
    const std::vector<int64_t> places = positions(node.shape, strides);
    const auto starts = possible_starts(offset, std::ssize(source), places.back() + 1);
    Elements result;
    for (int64_t place : places) {
      z3::expr element = source[starts[0] + place];
      for (int64_t start : std::span(starts).subspan(1)) {
        element = z3::ite(offset == encoder_.integer(start), source[start + place], element);
      }
      result.push_back(element);
    }
    return result;
  }

  Elements slice(const Node& node) {
    const Dims source = graph_[node.operands[0]].shape;
    const Shape strides = row_major_strides(source);
    z3::expr offset = encoder_.integer(0);
    for (size_t axis = 0; axis + 1 < node.operands.size(); ++axis) {
      const z3::expr& at = operand(node, axis + 1)[0];
      encoder_.fails_if(at < 0 || at >= encoder_.integer(source[axis]));
      offset = offset + at * encoder_.integer(strides[axis]);
    }
    return gather(node, offset, Dims(strides).last(node.shape.size()));
  }

  Elements write(const Node& node) {
    Elements& memory = values_[storage_of(node)];
    const z3::expr& offset = operand(node, 1)[0];
    const Elements& value = operand(node, 2);
    const auto starts = possible_starts(offset, std::ssize(memory), std::ssize(value));
    for (int64_t start : starts) {
      const z3::expr is_here = offset == encoder_.integer(start);
      for (size_t i = 0; i < value.size(); ++i) {
        z3::expr& cell = memory[start + i];
        cell = starts.size() == 1 ? value[i] : z3::ite(is_here, value[i], cell);
      }
    }
    return value;
  }

  Elements pad(const Node& node) {
    const Shape strides = row_major_strides(node.shape);
    int64_t start = 0;
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      start += graph_.list(node)[2 * axis] * strides[axis];
    }
    Elements result = zeros(node);
    auto element = operand(node, 0).begin();
    for (int64_t place : positions(graph_[node.operands[0]].shape, strides)) {
      result[start + place] = *element++;
    }
    return result;
  }

  Elements reduce(const Node& node) {
    const Elements& source = operand(node, 0);
    Elements result(source.begin(), source.begin() + node.size());
    for (size_t i = result.size(); i < source.size(); ++i) {
      z3::expr& total = result[i % result.size()];
      total = encoder_.apply(node.fold(), node.dtype, {total, source[i]});
    }
    return result;
  }

  const Program& program_;
  const Graph& graph_;
  Encoder& encoder_;
  const Unknowns& unknowns_;
  int64_t& budget_;
  std::vector<Elements> values_;
};

Nest nest_of(const Program& program, const CompareOptions& options) {
  Nest nest = linearize(copy_of(program));
  nest.program.asserts.clear();
  if (!options.out) nest.program.out = kNoNode;
  remove_dead_statements(nest);
  return nest;
}

Unknowns make_unknowns(const Comparer& comparer, Encoder& encoder, int64_t& budget) {
  const auto elements = [&](DType dtype, int64_t count, Interval limits) {
    spend(budget, count);
    Elements all;
    for (int64_t i = 0; i < count; ++i) {
      all.push_back(encoder.variable(dtype));
      if (limits == Interval::all()) continue;
      const z3::expr value = encoder.apply(Op::Cast, DType::I32, {all.back()});
      encoder.assume(value >= encoder.integer(limits.lo) && value <= encoder.integer(limits.hi));
    }
    return all;
  };
  Unknowns unknowns;
  for (const auto& [slot, param] : comparer.params()) {
    unknowns.params[slot] = elements(param.dtype, element_count(param.shape), param.limits);
  }
  for (NodeId id : comparer.first().buffers) {
    const Node& buffer = comparer.first().graph[id];
    unknowns.buffers.push_back(elements(buffer.dtype, buffer.size(), Interval::all()));
  }
  return unknowns;
}

RunInputs inputs_of(const Unknowns& unknowns, const Comparer& comparer, const Encoder& encoder) {
  const auto bits = [&](const Elements& elements, DType dtype) {
    Bits all;
    for (const z3::expr& element : elements) all.push_back(encoder.value_of(element, dtype).bits);
    return all;
  };
  RunInputs inputs;
  for (const auto& [slot, param] : comparer.params()) {
    inputs.params[slot] = {param.dtype, param.shape, bits(unknowns.params.at(slot), param.dtype)};
  }
  const Program& program = comparer.first();
  for (size_t i = 0; i < program.buffers.size(); ++i) {
    inputs.buffers[i] = bits(unknowns.buffers[i], program.graph[program.buffers[i]].dtype);
  }
  return inputs;
}

ProgramProof prove_in(Theory theory, Comparer& comparer, double effort) {
  const CompareOptions& options = comparer.options();
  z3::context context;
  Encoder encoder(context, theory);
  int64_t budget = kMostTerms;
  const Unknowns unknowns = make_unknowns(comparer, encoder, budget);
  const auto results_of = [&](const Program& program) {
    return SymbolicRun(nest_of(program, options), encoder, unknowns, budget).results(options);
  };
  const Elements first = results_of(comparer.first());
  encoder.assume(!encoder.take_failure());
  const Elements second = results_of(comparer.second());
  z3::expr_vector faults(context);
  faults.push_back(encoder.take_failure());
  for (size_t i = 0; i < first.size(); ++i) faults.push_back(!same_bits(first[i], second[i]));

  const z3::check_result result = encoder.solve(z3::mk_or(faults), effort);
  if (result == z3::unsat) return {};
  if (result == z3::unknown) return {.obstacle = "the solver did not finish"};
  Comparison confirmed = comparer.compare_on(inputs_of(unknowns, comparer, encoder));
  if (confirmed.difference) return {std::move(confirmed.difference)};
  return {.obstacle = "that depends on the values of exp2, log2, sqrt or sin"};
}

}  // namespace

ProgramProof prove_programs(Comparer& comparer, double effort) {
  ProgramProof proof;
  try {
    proof = prove_in(Theory::Bits, comparer, effort);
    if (proof.obstacle.empty()) return proof;
    ProgramProof second_try = prove_in(Theory::Integers, comparer, effort);
    if (second_try.obstacle.empty()) return second_try;
  } catch (const CannotEncode& error) {
    if (proof.obstacle.empty()) proof.obstacle = error.what();
  }
  return proof;
}

}  // namespace uir
