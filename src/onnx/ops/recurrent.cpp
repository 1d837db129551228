// RNN, GRU and LSTM. The inputs' share of every gate is one matrix product, over all the steps. The
// steps themselves are a loop, so the program does not grow with the sequence. Tensor ops may not
// be in a loop, so a step is written on scalars.
#include <algorithm>

#include <absl/strings/ascii.h>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

enum Input : size_t { kX, kW, kR, kBias, kLengths, kInitialH, kInitialC, kPeepholes };

using Activation = std::function<Tensor(const Tensor&)>;

// Hands out activation_alpha or activation_beta to the activations that take one, in order.
struct Parameters {
  std::vector<float> values;
  size_t used = 0;

  float next(float fallback) { return used < values.size() ? values[used++] : fallback; }
};

Activation activation(const std::string& name, Parameters& alphas, Parameters& betas) {
  if (name == "sigmoid") return sigmoid;
  if (name == "tanh") return tanh;
  if (name == "softsign") return softsign;
  if (name == "relu") return [](const Tensor& x) { return maximum(x, 0); };
  if (name == "softplus") return [](const Tensor& x) { return log_add_exp(x, 0); };
  if (name == "elu") return [a = alphas.next(1)](const Tensor& x) { return elu(x, a); };
  if (name == "leakyrelu")
    return [a = alphas.next(0.01F)](const Tensor& x) { return leaky_relu(x, a); };
  if (name == "thresholdedrelu")
    return [a = alphas.next(1)](const Tensor& x) { return where(x > a, x, 0); };
  if (name == "affine")
    return [a = alphas.next(1), b = betas.next(0)](const Tensor& x) { return a * x + b; };
  if (name == "scaledtanh")
    return [a = alphas.next(1), b = betas.next(1)](const Tensor& x) { return a * tanh(b * x); };
  if (name != "hardsigmoid") refuse("the activation {} is not supported", shown(name));
  return [a = alphas.next(0.2F), b = betas.next(0.5)](const Tensor& x) {
    return hard_sigmoid(x, a, b);
  };
}

// One direction of a layer, which always runs forward: its caller reverses the sequences.
class Direction {
 public:
  Direction(const Call& call, int64_t index, Tensor x, std::vector<Activation> activations)
      : call_(call),
        index_(index),
        x_(std::move(x)),
        activations_(std::move(activations)),
        size_(call[kR].shape[2]),
        h_(state(kInitialH)),
        y_(call.builder.alloc(DType::F32, {x_.shape[0], x_.shape[1], size_})) {}

  // Each gives all the steps' outputs, and then the last states.
  Tensors rnn() {
    const Memory sums = gate_sums(0, 1);
    each_step([&](const Tensor& t) {
      add_product(sums, t, h_, 0);
      each_unit([&](const Tensors& unit) { emit(t, unit, gate(0, sum_at(sums, t, unit, 0))); });
    });
    return {y_.load(), h_.load()};
  }

  // The gates are update, reset and candidate.
  Tensors gru() {
    const bool resets_last = call_.flag("linear_before_reset");
    const Memory sums = gate_sums(0, 2);
    const Tensor from_input = input_share(2, 1);
    const Memory from_state = holding(expand(bias(3 + 2, 1), from_input.shape));
    const Memory reset_state = call_.builder.alloc(DType::F32, h_.shape);
    each_step([&](const Tensor& t) {
      add_product(sums, t, h_, 0);
      const auto reset = [&](const Tensors& unit) { return gate(0, sum_at(sums, t, unit, 1)); };
      if (!resets_last)
        each_unit([&](const Tensors& unit) { reset_state.put(unit, reset(unit) * h_.at(unit)); });
      add_product(from_state, t, resets_last ? h_ : reset_state, 2);
      each_unit([&](const Tensors& unit) {
        const Tensor update = gate(0, sum_at(sums, t, unit, 0));
        const Tensor share = sum_at(from_state, t, unit, 0);
        const Tensor candidate = gate(
            1, at(from_input, {t, unit[0], unit[1]}) + (resets_last ? reset(unit) * share : share));
        emit(t, unit, (1 - update) * candidate + update * h_.at(unit));
      });
    });
    return {y_.load(), h_.load()};
  }

  // The gates are input, output, forget and candidate.
  Tensors lstm() {
    const Memory sums = gate_sums(0, 4);
    const Memory c = state(kInitialC);
    const std::optional<Tensor> peepholes =
        call_.has(kPeepholes) ? std::optional(reshape(own(kPeepholes), {3, size_})) : std::nullopt;
    each_step([&](const Tensor& t) {
      add_product(sums, t, h_, 0);
      each_unit([&](const Tensors& unit) {
        const auto peeking = [&](int64_t which, const Tensor& cell) {
          const Tensor total = sum_at(sums, t, unit, which);
          if (!peepholes) return gate(0, total);
          const Tensor row = call_.builder.scalar(DType::I32, static_cast<double>(which));
          return gate(0, total + at(*peepholes, {row, unit[1]}) * cell);
        };
        const Tensor old = c.at(unit);
        const Tensor input = peeking(0, old);
        const Tensor forget = call_.flag("input_forget") ? 1 - input : peeking(2, old);
        const Tensor cell = forget * old + input * gate(1, sum_at(sums, t, unit, 3));
        c.put(unit, while_running(t, unit, cell, old));
        emit(t, unit, peeking(1, cell) * activations_[2](cell));
      });
    });
    return {y_.load(), h_.load(), c.load()};
  }

 private:
  Tensor own(Input input) const { return pick(call_.floats(input), 0, index_); }

  Memory holding(const Tensor& x) const {
    Memory memory = call_.builder.alloc(DType::F32, x.shape);
    memory.store(x);
    return memory;
  }

  Memory state(Input input) const {
    const Shape shape{x_.shape[1], size_};
    if (!call_.has(input)) return call_.builder.alloc(DType::F32, shape);
    const Tensor initial = pick(call_.floats(input), call_.flag("layout") ? 1 : 0, index_);
    require_shape(initial, shape, "an initial state");
    return holding(initial);
  }

  // The biases are those of all the gates for the input, and then those for the state.
  Tensor bias(int64_t first, int64_t gates) const {
    if (!call_.has(kBias)) return call_.builder.scalar(DType::F32, 0);
    return slice(own(kBias), 0, first * size_, gates * size_);
  }

  Tensor input_share(int64_t first, int64_t gates) const {
    return matmul(x_, transposed(slice(own(kW), 0, first * size_, gates * size_))) +
           bias(first, gates);
  }

  // [step batch gate*unit], which lacks only the state's share.
  Memory gate_sums(int64_t first, int64_t gates) const {
    return holding(input_share(first, gates) + bias(call_[kR].shape[1] / size_ + first, gates));
  }

  Tensor sum_at(const Memory& sums, const Tensor& t, const Tensors& unit, int64_t which) const {
    return sums.at({t, unit[0], unit[1] + which * size_});
  }

  void add_product(const Memory& sums, const Tensor& t, const Memory& held, int64_t first) const {
    const Tensor weights = slice(own(kR), 0, first * size_, sums.shape[2]);
    call_.builder.repeat({sums.shape[1], sums.shape[2], size_}, [&](const Tensors& i) {
      const Tensors cell{t, i[0], i[1]};
      sums.put(cell, sums.at(cell) + held.at({i[0], i[2]}) * at(weights, {i[1], i[2]}));
    });
  }

  Tensor gate(size_t which, const Tensor& total) const {
    if (!call_.given("clip")) return activations_[which](total);
    return activations_[which](clamp(total, -call_.real("clip"), call_.real("clip")));
  }

  Tensor while_running(const Tensor& t, const Tensors& unit, const Tensor& value,
                       const Operand& otherwise) const {
    if (!call_.has(kLengths)) return value;
    return where(t < at(call_[kLengths], {unit[0]}), value, otherwise);
  }

  void emit(const Tensor& t, const Tensors& unit, const Tensor& value) const {
    h_.put(unit, while_running(t, unit, value, h_.at(unit)));
    y_.put({t, unit[0], unit[1]}, while_running(t, unit, value, 0));
  }

  void each_step(const std::function<void(const Tensor&)>& body) const {
    call_.builder.repeat({x_.shape[0]}, [&](const Tensors& t) { body(t[0]); });
  }

  void each_unit(const std::function<void(const Tensors&)>& body) const {
    call_.builder.repeat(h_.shape, body);
  }

  const Call& call_;
  int64_t index_;
  Tensor x_;  // [step batch feature]
  std::vector<Activation> activations_;
  int64_t size_;
  Memory h_;
  Memory y_;
};

struct Cell {
  int64_t gates;
  std::vector<std::string_view> activations;
  Tensors (Direction::*run)();
};

void require_shapes(const Call& call, const Tensor& x, int64_t directions, int64_t gates) {
  const int64_t size = call.integer("hidden_size", call[kR].extent(-1));
  if (size < 1) refuse("hidden_size must be at least 1");
  require_rank(x, 3);
  require_shape(call[kW], {directions, gates * size, x.shape[2]}, "W");
  require_shape(call[kR], {directions, gates * size, size}, "R");
  if (call.has(kBias)) require_shape(call[kBias], {directions, 2 * gates * size}, "B");
  if (call.has(kLengths)) require_shape(call.indices(kLengths), {x.shape[1]}, "sequence_lens");
}

Values layer(const Call& call, const Cell& cell) {
  const bool batch_first = call.flag("layout");
  const Tensor x = batch_first ? move_axis(call.floats(kX), 0, 1) : call.floats(kX);
  const std::string_view way = call.choice("direction", {"forward", "reverse", "bidirectional"});
  const int64_t directions = way == "bidirectional" ? 2 : 1;
  require_shapes(call, x, directions, cell.gates);
  const Tensor lengths = call.has(kLengths)
                             ? call[kLengths]
                             : call.builder.filled(DType::I32, {x.shape[1]}, x.shape[0]);
  const size_t each = cell.activations.size();
  const auto names = call.given("activations") ? call.texts("activations") : cell.activations;
  if (call.given("activations") && names.size() < each * directions)
    refuse("it needs {} activations", each * directions);
  Parameters alphas{call.reals("activation_alpha")};
  Parameters betas{call.reals("activation_beta")};

  std::vector<Tensors> outputs;  // each by direction
  for (int64_t index = 0; index < directions; ++index) {
    std::vector<Activation> activations;
    for (size_t i = index * each; i < (index + 1) * each; ++i) {
      const std::string name = absl::AsciiStrToLower(std::string(names[i % names.size()]));
      activations.push_back(activation(name, alphas, betas));
    }
    const bool is_backward = way == "reverse" || index == 1;
    Direction direction(call, index, is_backward ? reverse_sequences(x, lengths) : x, activations);
    Tensors results = (direction.*cell.run)();
    if (is_backward) results[0] = reverse_sequences(results[0], lengths);
    outputs.resize(results.size());
    for (size_t i = 0; i < results.size(); ++i) outputs[i].push_back(results[i]);
  }
  Values values{move_axis(stack(outputs[0]), 0, 1)};
  for (size_t i = 1; i < outputs.size(); ++i) values.emplace_back(stack(outputs[i]));
  if (!batch_first) return values;
  for (Value& value : values) value = move_axis(value, -2, 0);
  return values;
}

Values rnn(const Call& call) { return layer(call, {1, {"tanh"}, &Direction::rnn}); }
Values gru(const Call& call) { return layer(call, {3, {"sigmoid", "tanh"}, &Direction::gru}); }

Values lstm(const Call& call) {
  return layer(call, {4, {"sigmoid", "tanh", "tanh"}, &Direction::lstm});
}

}  // namespace

Operators recurrent_operators() {
  return {
      {"RNN", 6, "activation_alpha activation_beta activations clip direction hidden_size layout",
       rnn},
      {"GRU", 6,
       "activation_alpha activation_beta activations clip direction hidden_size layout "
       "linear_before_reset",
       gru},
      {"LSTM", 8,
       "activation_alpha activation_beta activations clip direction hidden_size input_forget "
       "layout",
       lstm},
  };
}

}  // namespace uir::onnx
