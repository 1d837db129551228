// Writes each workload as .uir, the way that a tensor library would trace it.
#include <cmath>
#include <numeric>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "ir/graph.h"
#include "workload.h"

namespace uir::bench {
namespace {

struct Value {
  std::string name;  // or a literal
  Shape shape;
};

class Writer {
 public:
  explicit Writer(const Workload& workload)
      : in_10_411_(workload.in_10_411), text_(fmt::format("# {}\n", workload.name)) {}

  const std::string& text() const { return text_; }

  // Names the result after its op.
  std::string add(std::string_view op, std::string_view rest) {
    return define(fmt::format("{}{}", op, ++statements_), op, rest);
  }

  std::string buffer(std::string_view name, int64_t size) {
    return define(name, "buffer", fmt::format("{} dtype=f32 slot={}", size, slots_++));
  }
  std::string list(std::string_view key, const Shape& entries) const {
    return fmt::format("{}{}[{}]", in_10_411_ ? "" : key, in_10_411_ ? "" : "=",
                       absl::StrJoin(entries, " "));
  }

  Value input(std::string_view name, const Shape& shape) {
    const int64_t size = element_count(shape);
    return reshape({add("load", buffer(name, size)), {size}}, shape);
  }
  void output(std::string_view name, const Value& value) {
    const int64_t size = element_count(value.shape);
    const std::string flat = reshape(value, {size}).name;
    const std::string memory = buffer(name, size);
    add("after", memory + " " + add("store", memory + " " + flat));
  }

  Value reshape(const Value& x, const Shape& shape) {
    return x.shape == shape ? x : Value{add("reshape", x.name + " " + list("shape", shape)), shape};
  }
  Value expand(const Value& x, const Shape& shape) {
    return x.shape == shape ? x : Value{add("expand", x.name + " " + list("shape", shape)), shape};
  }
  Value permute(const Value& x, const Shape& order) {
    Shape shape;
    for (int64_t axis : order) shape.push_back(x.shape[axis]);
    return {add("permute", x.name + " " + list("order", order)), shape};
  }
  Value unary(std::string_view op, const Value& x) { return {add(op, x.name), x.shape}; }

  // Broadcasts as NumPy does between equal ranks, or from a scalar on the right.
  Value binary(std::string_view op, const Value& x, const Value& y) {
    Shape shape = x.shape;
    for (size_t i = 0; i < y.shape.size(); ++i) shape[i] = std::max(shape[i], y.shape[i]);
    const std::string left = expand(x, shape).name;
    return {add(op, left + " " + expand(y, shape).name), shape};
  }
  Value reduce(std::string_view op, const Value& x, int popped = 1) {
    return {add("reduce", fmt::format("{} op={} pop={}", x.name, op, popped)),
            Shape(x.shape.begin() + popped, x.shape.end())};
  }
  // Leaves an axis of size 1 in its place.
  Value reduce_last_axis(std::string_view op, const Value& x) {
    Shape order(x.shape.size());
    std::iota(order.begin(), order.end(), -1);
    order[0] = std::ssize(order) - 1;
    Shape kept = x.shape;
    kept.back() = 1;
    return reshape(reduce(op, permute(x, order)), kept);
  }

 private:
  std::string define(std::string_view name, std::string_view op, std::string_view rest) {
    text_ += fmt::format("%{} = {} {}\n", name, op, rest);
    return fmt::format("%{}", name);
  }

  bool in_10_411_;
  std::string text_;
  int statements_ = 0;
  int slots_ = 0;
};

Value constant(double value) { return {fmt::format("{:#}", value), {}}; }

// From x[K B... M] and y[K B... N], the sum over K of shape [B... M N].
Value contract(Writer& w, const Value& x, const Value& y) {
  Shape column = x.shape;
  column.push_back(1);
  Shape row = y.shape;
  row.insert(row.end() - 1, 1);
  const Value left = w.reshape(x, column);
  return w.reduce("add", w.binary("mul", left, w.reshape(y, row)));
}

// An input that is stored as [rows columns], seen as [columns rows].
Value transposed_input(Writer& w, std::string_view name, int64_t rows, int64_t columns) {
  return w.permute(w.input(name, {rows, columns}), {1, 0});
}

Value softmax(Writer& w, const Value& x) {
  const Value powers = w.unary("exp", w.binary("sub", x, w.reduce_last_axis("max", x)));
  return w.binary("fdiv", powers, w.reduce_last_axis("add", powers));
}

Value gemm(Writer& w, Kind kind, int64_t m, int64_t k, int64_t n) {
  const Value a = kind == Kind::GemmAt ? w.input("a", {k, m}) : transposed_input(w, "a", m, k);
  const Value b = kind == Kind::GemmBt ? transposed_input(w, "b", n, k) : w.input("b", {k, n});
  return contract(w, a, b);
}

void gemm_loops(Writer& w, int64_t m, int64_t k, int64_t n) {
  const std::string a = w.buffer("a", m * k);
  const std::string b = w.buffer("b", k * n);
  const std::string c = w.buffer("c", m * n);
  const std::string row = w.add("range", std::to_string(m));
  const std::string column = w.add("range", std::to_string(n));
  const std::string term = w.add("range", std::to_string(k));
  const auto cell = [&](const std::string& memory, const std::string& i, int64_t width,
                        const std::string& j) {
    const std::string offset = w.add("add", w.add("mul", fmt::format("{} {}", i, width)) + " " + j);
    return w.add("shrink", fmt::format("{} {} {}", memory, offset, w.list("shape", {})));
  };
  const std::string left = w.add("load", cell(a, row, k, term));
  const std::string product = w.add("mul", left + " " + w.add("load", cell(b, term, n, column)));
  const std::string total = cell(c, row, n, column);
  std::string effect =
      w.add("store", total + " " + w.add("add", w.add("load", total) + " " + product));
  for (const std::string& range : {term, column, row}) {
    effect = w.add("end", fmt::format("{} {}", effect, range));
  }
  w.add("after", c + " " + effect);
}

Value linear(Writer& w, int64_t m, int64_t k, int64_t n) {
  const Value product = gemm(w, Kind::GemmBt, m, k, n);
  return w.unary("relu", w.binary("add", product, w.input("bias", {1, n})));
}

// The nine shifted copies of the image are stacked, which makes the rest a matrix product.
Value conv2d(Writer& w, int64_t in, int64_t out, int64_t height, int64_t width) {
  const Value image = w.input("image", {in, height, width});
  const std::string padded = w.add("pad", image.name + " " + w.list("pads", {0, 0, 1, 1, 1, 1}));
  std::vector<std::string> taps(9);
  for (int tap = 0; tap < 9; ++tap) {
    taps[tap] = w.add("shrink", fmt::format("{} 0 {} {} {}", padded, tap / 3, tap % 3,
                                            w.list("shape", image.shape)));
  }
  const Value stacked{w.add("stack", absl::StrJoin(taps, " ")), {9, in, height, width}};
  const Value patches = w.reshape(w.permute(stacked, {1, 0, 2, 3}), {in, 9, 1, height, width});
  const Value filters = w.permute(w.input("filters", {out, in, 9}), {1, 2, 0});
  return w.reduce("add", w.binary("mul", patches, w.reshape(filters, {in, 9, out, 1, 1})), 2);
}

Value attention(Writer& w, const Shape& shape) {
  const Value queries = w.permute(w.input("queries", shape), {2, 0, 1});
  const Value keys = w.permute(w.input("keys", shape), {2, 0, 1});
  const Value values = w.permute(w.input("values", shape), {1, 0, 2});
  const Value scores =
      w.binary("mul", contract(w, queries, keys), constant(1 / std::sqrt(shape[2])));
  return contract(w, w.permute(softmax(w, scores), {2, 0, 1}), values);
}

Value layernorm(Writer& w, int64_t rows, int64_t columns) {
  const auto row_means = [&](const Value& x) {
    const Value sums = w.expand(w.reduce_last_axis("add", x), x.shape);
    return w.binary("mul", sums, constant(1 / static_cast<double>(columns)));
  };
  const Value x = w.input("x", {rows, columns});
  const Value centered = w.binary("sub", x, row_means(x));
  const Value variance = row_means(w.binary("mul", centered, centered));
  const Value deviation = w.unary("sqrt", w.binary("add", variance, constant(kLayernormEpsilon)));
  const Value normal = w.binary("fdiv", centered, deviation);
  const Value scaled = w.binary("mul", normal, w.input("gain", {1, columns}));
  return w.binary("add", scaled, w.input("bias", {1, columns}));
}

Value chain(Writer& w, int64_t size) {
  const Value a = w.input("a", {size});
  const Value b = w.input("b", {size});
  const Value rectified = w.unary("relu", w.binary("add", w.binary("mul", a, b), a));
  return w.binary("add", w.binary("mul", rectified, constant(0.5)), b);
}

Value result_of(Writer& w, Kind kind, const Shape& sizes) {
  switch (kind) {
    case Kind::Linear: return linear(w, sizes[0], sizes[1], sizes[2]);
    case Kind::Conv2d: return conv2d(w, sizes[0], sizes[1], sizes[2], sizes[3]);
    case Kind::Attention: return attention(w, sizes);
    case Kind::Matvec: return gemm(w, Kind::Gemm, sizes[0], sizes[1], 1);
    case Kind::Softmax: return softmax(w, w.input("x", sizes));
    case Kind::Layernorm: return layernorm(w, sizes[0], sizes[1]);
    case Kind::Transpose: return transposed_input(w, "x", sizes[0], sizes[1]);
    case Kind::Chain: return chain(w, sizes[0]);
    default: return gemm(w, kind, sizes[0], sizes[1], sizes[2]);
  }
}

}  // namespace

std::string program_for(const Workload& workload) {
  Writer writer(workload);
  if (workload.kind == Kind::GemmLoops) {
    gemm_loops(writer, workload.sizes[0], workload.sizes[1], workload.sizes[2]);
  } else {
    writer.output("result", result_of(writer, workload.kind, workload.sizes));
  }
  return writer.text();
}

}  // namespace uir::bench
