#include "onnx/dimensions.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "ir/error.h"
#include "lang/text/diagnostic.h"

namespace uir::onnx {
namespace {

const auto& axes_of(const proto::Port& port) { return port.type().tensor().shape().axes(); }

// By axis.
std::map<int, std::string> symbols_of(const proto::Port& port) {
  std::map<int, std::string> symbols;
  for (int axis = 0; axis < axes_of(port).size(); ++axis) {
    const std::string& symbol = axes_of(port)[axis].symbol();
    if (fixed_size(axes_of(port)[axis])) continue;
    symbols[axis] = symbol.empty() ? fmt::format("{}:{}", port.name(), axis) : symbol;
  }
  return symbols;
}

// Safe to paste into a shell.
std::string flag_for(const std::string& symbol) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == ':'; };
  if (std::ranges::all_of(symbol, is_plain)) return fmt::format("--dim {}=N", symbol);
  return fmt::format("--dim '{}'=N",
                     absl::StrReplaceAll(printable(symbol, SIZE_MAX), {{"'", R"('\'')"}}));
}

}  // namespace

std::optional<int64_t> fixed_size(const proto::Port::Dimension& dimension) {
  return dimension.has_size() && dimension.size() >= 0 ? std::optional(dimension.size())
                                                       : std::nullopt;
}

Dimensions::Dimensions(const proto::Graph& graph, std::map<std::string, int64_t> given)
    : sizes_(std::move(given)) {
  std::set<std::string> all;
  for (const proto::Port& input : graph.inputs()) {
    for (const auto& [axis, symbol] : symbols_of(input)) all.insert(symbol);
  }
  for (const auto& [name, size] : sizes_) {
    if (all.contains(name)) continue;
    std::string others;
    for (const std::string& symbol : all) others += " " + shown(symbol);
    throw UsageError(fmt::format("--dim names {}, but the inputs' open dimensions are:{}",
                                 shown(name), all.empty() ? " none" : others));
  }
}

void Dimensions::learn(const proto::Port& input, const Shape& shape) {
  for (const auto& [axis, symbol] : symbols_of(input)) {
    if (axis < std::ssize(shape)) sizes_.emplace(symbol, shape[axis]);
  }
}

std::vector<std::string> Dimensions::settle(const std::vector<const proto::Port*>& inputs,
                                            Report& report) {
  // A batch dimension comes first wherever it is used, and somewhere has other axes after it.
  std::set<std::string> leading;
  std::set<std::string> inner;
  std::set<std::string> open;
  for (const proto::Port* input : inputs) {
    for (const auto& [axis, symbol] : symbols_of(*input)) {
      if (sizes_.contains(symbol)) continue;
      open.insert(symbol);
      if (axes_of(*input).size() > 1) (axis == 0 ? leading : inner).insert(symbol);
    }
  }
  std::vector<std::string> notes;
  std::string flags;
  for (const std::string& symbol : open) {
    if (!leading.contains(symbol) || inner.contains(symbol)) {
      flags += " " + flag_for(symbol);
      continue;
    }
    sizes_[symbol] = 1;
    notes.push_back(fmt::format("the batch dimension {} is taken as 1; {} sets it", shown(symbol),
                                flag_for(symbol)));
  }
  if (!flags.empty()) report.add_fault("some dimensions are open; give their sizes with" + flags);
  return notes;
}

Shape Dimensions::shape_of(const proto::Port& input) const {
  if (!input.type().tensor().has_shape()) refuse("the model does not give its shape");
  Shape shape;
  for (const auto& dimension : axes_of(input)) shape.push_back(dimension.size());
  for (const auto& [axis, symbol] : symbols_of(input)) {
    if (!sizes_.contains(symbol)) throw Spoiled();
    shape[axis] = sizes_.at(symbol);
  }
  return shape;
}

}  // namespace uir::onnx
