#include "onnx/constants.h"

#include <algorithm>
#include <array>

#include <absl/container/flat_hash_map.h>

#include "ir/error.h"
#include "ir/evaluate.h"
#include "ir/limits.h"
#include "ir/post_order.h"
#include "lang/data/elements.h"
#include "run/interpreter.h"

namespace uir::onnx {
namespace {

// All the elements that one import may compute.
constexpr int64_t kMostSteps = 1 << 26;
// A loop takes several of the interpreter's steps for each element.
constexpr int64_t kStepsPerElement = 16;

using Known = absl::flat_hash_map<NodeId, Elements>;

Scalar scalar_of(DType dtype, int64_t element) { return {dtype, static_cast<uint32_t>(element)}; }

int64_t element_of(Scalar value) {
  return value.dtype == DType::I32 ? int64_t{value.as_i32()} : int64_t{value.bits};
}

bool fits(DType dtype, int64_t element) { return element_of(scalar_of(dtype, element)) == element; }

// One element of an elementwise op, whose first operand has the dtype `from`.
int64_t compute(Op op, DType from, DType to, int64_t a, int64_t b = 0, int64_t c = 0) {
  if (op == Op::Where) return a != 0 ? b : c;
  if (op == Op::ClampedCast) {
    const float x = scalar_of(from, a).as_f32();
    if (std::abs(x) < 0x1p63F) return static_cast<int64_t>(x);
    return std::isnan(x) ? 0 : x < 0 ? INT64_MIN : INT64_MAX;
  }
  if (from != DType::I32 || op == Op::Bitcast)
    return element_of(*evaluate(op, to, scalar_of(from, a), scalar_of(from, b)));
  if (op == Op::Cast) return to == DType::Bool ? a != 0 : Scalar::of(static_cast<float>(a)).bits;
  // These can overflow, and then wrap.
  const auto wrapping = static_cast<uint64_t>(a);
  switch (op) {
    case Op::Add: return wrapping + b;
    case Op::Mul: return wrapping * b;
    case Op::Max: return std::max(a, b);
    case Op::CmpLt: return a < b;
    case Op::Xor: return a ^ b;
    case Op::MaskedShl: return wrapping << (b & 31);
    case Op::FloorDiv: return b == 0 ? -1 : b == -1 ? wrapping * b : scalar_ops::floor_div(a, b);
    case Op::FloorMod: return wrapping - compute(Op::FloorDiv, from, to, a, b) * 1ULL * b;
    default: throw InternalError({}, "an op cannot be folded in 64 bits");  // nothing else is built
  }
}

Elements elementwise(const Graph& graph, const Node& node, const Known& known) {
  std::array<const Elements*, 3> operands{};
  for (size_t i = 0; i < operands.size(); ++i)
    operands[i] = &known.at(node.operands[std::min(i, node.operands.size() - 1)]);
  Elements result(node.size());
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = compute(node.op, graph[node.operands[0]].dtype, node.dtype, (*operands[0])[i],
                        (*operands[1])[i], (*operands[2])[i]);
  }
  return result;
}

// An expand, permute, pad or window.
Elements moved(const Graph& graph, const Node& node, const Elements& source) {
  const Dims from = graph[node.operands[0]].shape;
  const Shape strides = row_major_strides(from);
  Elements result(node.size());
  for (size_t element = 0; element < result.size(); ++element) {
    int64_t position = 0;
    bool is_inside = true;
    for (int64_t axis = std::ssize(from), rest = element; axis-- > 0; rest /= node.shape[axis]) {
      const int64_t source_axis = node.op == Op::Permute ? graph.list(node)[axis] : axis;
      int64_t coordinate = rest % node.shape[axis];
      if (node.op == Op::Expand) coordinate %= from[axis];
      if (node.op == Op::Pad) coordinate -= graph.list(node)[2 * axis];
      if (node.op == Op::Window) coordinate += *graph.integer_value(node.operands[axis + 1]);
      is_inside &= coordinate >= 0 && coordinate < from[source_axis];
      position += coordinate * strides[source_axis];
    }
    if (is_inside) result[element] = source[position];
  }
  return result;
}

Elements reduced(const Node& node, const Elements& source) {
  Elements result(source.begin(), source.begin() + node.size());
  for (size_t i = result.size(); i < source.size(); ++i) {
    int64_t& total = result[i % result.size()];
    total = compute(node.fold(), node.dtype, node.dtype, total, source[i]);
  }
  return result;
}

Elements from_operands(const Graph& graph, const Node& node, const Known& known) {
  if (node.op == Op::Const) return {element_of(node.value())};
  const Elements& first = known.at(node.operands[0]);
  if (node.op == Op::Reshape) return first;
  if (node.op == Op::Reduce) return reduced(node, first);
  if (is_movement(node.op)) return moved(graph, node, first);
  if (is_elementwise(node.op)) return elementwise(graph, node, known);
  Elements stacked;
  for (const NodeId part : node.operands)
    stacked.insert(stacked.end(), known.at(part).begin(), known.at(part).end());
  return stacked;
}

}  // namespace

Tensor Constants::loaded(DType dtype, const Shape& shape, const Contents& contents) {
  const NodeId buffer = graph_.buffer(dtype, element_count(shape), {});
  contents_.emplace(graph_[buffer].attribute, contents);
  return Memory{&builder_, buffer, dtype, shape}.load();
}

Value Constants::weight(const proto::Tensor& stored) {
  if (const auto seen = weights_.find(&stored); seen != weights_.end()) return seen->second;
  const Weight weight(stored, model_path_);
  if (!weight.external_path().empty()) external_files_.insert(weight.external_path());
  const DType dtype = weight.type().dtype;
  const Tensor x = element_count(weight.shape()) > 1 ? loaded(dtype, weight.shape(), weight)
                                                     : of(dtype, weight.shape(), weight.elements());
  return weights_[&stored] = Value(x, weight.type());
}

Tensor Constants::of(DType dtype, const Shape& shape, Elements elements) {
  spend(std::ssize(elements));
  if (elements.empty()) return builder_.filled(dtype, shape, 0);
  const int64_t first = elements[0];
  if (fits(dtype, first) && std::ranges::count(elements, first) == std::ssize(elements))
    return expand(Tensor{&builder_, graph_.constant(scalar_of(dtype, first)), dtype, {}}, shape);
  const auto [table, is_new] = tables_.try_emplace({dtype, std::move(elements)});
  if (table->second.empty()) table->second = loaded(dtype, shape, &table->first.second);
  return reshape(table->second, shape);
}

Tensor Constants::reals(const std::vector<float>& values) {
  Elements elements;
  elements.reserve(values.size());
  for (const float value : values) elements.push_back(Scalar::of(value).bits);
  return of(DType::F32, {std::ssize(values)}, elements);
}

int64_t Constants::largest_step(NodeId id) {
  while (largest_step_.size() <= id) {
    const Node& node = graph_[largest_step_.size()];
    const bool is_input = node.op == Op::Buffer && !contents_.contains(node.attribute);
    int64_t largest = is_input ? kNever : node.size();
    for (const NodeId operand : node.operands) largest = std::max(largest, largest_step_[operand]);
    largest_step_.push_back(largest);
  }
  return largest_step_[id];
}

void Constants::spend(int64_t steps) {
  spent_ += steps;
  if (spent_ > kMostSteps) refuse("folding constants takes more than {} steps", kMostSteps);
}

Elements Constants::elements_of(const Node& buffer) const {
  const Contents& contents = contents_.at(buffer.attribute);
  const Weight* weight = std::get_if<Weight>(&contents);
  return weight ? weight->elements() : *std::get<const Elements*>(contents);
}

std::string_view Constants::bytes(const Node& buffer, std::string& storage) const {
  const Contents& contents = contents_.at(buffer.attribute);
  if (const Weight* weight = std::get_if<Weight>(&contents)) return weight->bytes(storage);
  for (const int64_t element : elements_of(buffer)) append_element(storage, buffer.dtype, element);
  return storage;
}

std::optional<Elements> Constants::interpret(NodeId root, int64_t limit) {
  Program program{.header = {.dialect = builder_.dialect()}, .graph = graph_.sibling()};
  RunInputs inputs{.max_steps = static_cast<uint64_t>(limit * kStepsPerElement)};
  absl::flat_hash_map<NodeId, NodeId> copies;
  post_order(
      graph_, root, [&](NodeId id) { return copies.contains(id); },
      [&](NodeId id) {
        const Node& node = graph_[id];
        spend(node.op == Op::Range ? *graph_.integer_value(node.operands[0]) : node.size());
        std::vector<NodeId> operands;
        for (const NodeId operand : node.operands) operands.push_back(copies.at(operand));
        copies[id] = program.graph.rebuild(node, operands);
        if (node.op != Op::Buffer) return;
        std::string storage;
        inputs.buffers[program.buffers.size()] =
            from_raw(bytes(node, storage), node.dtype, node.size());
        program.buffers.push_back(copies[id]);
      });
  program.out = copies.at(root);
  try {
    const uir::Tensor result = Interpreter(program).out(inputs);
    Elements elements;
    for (const uint32_t bits : result.bits) elements.push_back(element_of({result.dtype, bits}));
    return elements;
  } catch (const OutOfSteps&) {
    spend(limit * kStepsPerElement);
    return std::nullopt;
  }
}

std::optional<Elements> Constants::evaluate(const Tensor& x, int64_t limit) {
  if (x.empty()) return Elements();
  if (largest_step(x.node) > limit) return std::nullopt;
  Known known;
  bool gave_up = false;
  // Loads and indices are the leaves, so the walk meets no memory and no loop.
  const auto is_done = [&](NodeId id) {
    const Node& node = graph_[id];
    if (gave_up || known.contains(id)) return true;
    if (node.op != Op::Load && node.op != Op::Index) return false;
    const Node& source = graph_[node.operands[0]];
    spend(node.size());
    auto elements = source.op == Op::Buffer ? elements_of(source) : interpret(id, limit);
    gave_up = !elements;
    if (elements) known[id] = *std::move(elements);
    return true;
  };
  post_order(graph_, x.node, is_done, [&](NodeId id) {
    if (gave_up) return;
    spend(graph_[id].size());
    known.emplace(id, from_operands(graph_, graph_[id], known));
  });
  if (!gave_up) return std::move(known.at(x.node));
  largest_step_[x.node] = limit + 1;
  return std::nullopt;
}

Value Constants::folded(const Value& x) {
  // Only shapes have to be folded, so the second half of the steps is kept for them.
  std::optional<Elements> elements =
      evaluate(x.exact(), spent_ < kMostSteps / 2 ? kFolded : limits::kRank);
  if (!elements) return x;
  if (x.type != nullptr && x.type->name == "int32") {
    for (int64_t& element : *elements) element = static_cast<int32_t>(element);
  }
  Value result = of(x.dtype, x.shape, *std::move(elements));
  result.type = x.type;
  return result;
}

}  // namespace uir::onnx
