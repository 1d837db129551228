// Writes tensor programs for tests, a line of C++ for each op.
#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "ir/graph.h"

namespace uir {

class Tensors {
 public:
  struct Value {
    std::string name;
    Shape shape;
  };

  explicit Tensors(std::string dtype = "f32") : dtype_(std::move(dtype)) {}

  const std::string& text() const { return text_; }

  Value line(const std::string& rest, Shape shape = {}) {
    const std::string name = fmt::format("%v{}", lines_++);
    text_ += fmt::format("{} = {}\n", name, rest);
    return {name, std::move(shape)};
  }
  Value buffer(const Shape& shape) {
    return line(fmt::format("buffer {} dtype={} slot={}", element_count(shape), dtype_, slots_++),
                shape);
  }
  Value load(const Value& memory) { return reshape(line("load " + memory.name), memory.shape); }
  Value input(const Shape& shape) { return load(buffer(shape)); }
  void store(const Value& memory, const Value& value) {
    const Value stored = line(
        fmt::format("store {} {}", memory.name, reshape(value, {element_count(value.shape)}).name));
    line(fmt::format("after {} {}", memory.name, stored.name));
  }
  const std::string& output(const Value& value) {
    store(buffer(value.shape), value);
    return text_;
  }

  Value apply(const std::string& op, const Value& a, const Value& b = {}) {
    return line(fmt::format("{} {} {}", op, a.name, b.name), a.shape);
  }
  Value reshape(const Value& x, const Shape& shape) {
    return line(fmt::format("reshape {} shape={}", x.name, list(shape)), shape);
  }
  Value expand(const Value& x, const Shape& shape) {
    return line(fmt::format("expand {} shape={}", x.name, list(shape)), shape);
  }
  Value permute(const Value& x, const Shape& order) {
    Shape shape;
    for (const int64_t axis : order) shape.push_back(x.shape[axis]);
    return line(fmt::format("permute {} order={}", x.name, list(order)), shape);
  }
  Value pad(const Value& x, const Shape& pads) {
    Shape shape = x.shape;
    for (size_t i = 0; i < pads.size(); ++i) shape[i / 2] += pads[i];
    return line(fmt::format("pad {} pads={}", x.name, list(pads)), shape);
  }
  Value window(const Value& x, const Shape& offsets, const Shape& shape) {
    const std::string numbers = list(offsets);
    return line(fmt::format("shrink {} {} shape={}", x.name, numbers.substr(1, numbers.size() - 2),
                            list(shape)),
                shape);
  }
  Value stack(const std::vector<Value>& parts) {
    std::string names;
    for (const Value& part : parts) names += " " + part.name;
    Shape shape = parts[0].shape;
    shape.insert(shape.begin(), std::ssize(parts));
    return line("stack" + names, shape);
  }
  Value reduce(const Value& x, const std::string& op, int popped = 1) {
    return line(fmt::format("reduce {} op={} pop={}", x.name, op, popped),
                {x.shape.begin() + popped, x.shape.end()});
  }

  Value matmul(const Value& a, const Value& b) {
    return line(fmt::format("matmul {} {}", a.name, b.name), {a.shape[0], b.shape[1]});
  }
  Value transposed(const Value& x) { return permute(x, {1, 0}); }
  // Each row's fold, repeated along that row.
  Value along_rows(const Value& x, const std::string& op) {
    return expand(reshape(reduce(transposed(x), op), {x.shape[0], 1}), x.shape);
  }
  Value softmax(const Value& x) {
    const Value powers = apply("exp", apply("sub", x, along_rows(x, "max")));
    return apply("fdiv", powers, along_rows(powers, "add"));
  }
  // A 3x3 convolution of x[channels height width], padded to keep its size.
  Value convolve(const Value& x, int64_t filters) {
    const Value padded = pad(x, {0, 0, 1, 1, 1, 1});
    std::vector<Value> taps;
    for (int64_t tap = 0; tap < 9; ++tap)
      taps.push_back(window(padded, {0, tap / 3, tap % 3}, x.shape));
    const Shape all{9, x.shape[0], filters, x.shape[1], x.shape[2]};
    const Value patches =
        expand(reshape(stack(taps), {9, x.shape[0], 1, x.shape[1], x.shape[2]}), all);
    return reduce(apply("mul", patches, expand(input({9, x.shape[0], filters, 1, 1}), all)), "add",
                  2);
  }

 private:
  static std::string list(const Shape& numbers) {
    std::string text;
    for (const int64_t number : numbers)
      text += fmt::format("{}{}", text.empty() ? "" : " ", number);
    return "[" + text + "]";
  }

  std::string dtype_;
  std::string text_;
  int lines_ = 0;
  int slots_ = 0;
};

}  // namespace uir
