#include "onnx/operators.h"

#include <algorithm>

#include <absl/strings/str_replace.h>

namespace uir::onnx {
namespace {

struct Family {
  std::string_view title;
  Operators operators;
};

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      {"Arithmetic and math", arithmetic_operators()},
      {"Comparisons and logic", logic_operators()},
      {"Activations", activation_operators()},
      {"Casts and quantization", conversion_operators()},
      {"Reductions", reduction_operators()},
      {"Matrix products", product_operators()},
      {"Convolution and pooling", convolution_operators()},
      {"Resizing", resize_operators()},
      {"Norms", normalization_operators()},
      {"Softmaxes and losses", softmax_operators()},
      {"Attention", attention_operators()},
      {"Recurrent layers", recurrent_operators()},
      {"Gathers and scatters", indexing_operators()},
      {"Shapes and constants", shape_operators()},
      {"Control flow", control_operators()},
  };
  return all;
}

constexpr std::string_view kIntroduction = R"(# ONNX operators

[uir-import](tools/uir-import.md) takes these {} operators, in opsets {} to {}, and functions that the
model defines. It refuses any other operator, and any attribute that is not listed. An input that is
*known* must be a weight, a `--const`, or computed from those and from shapes.

`uir-import --operators` writes this page from the importer's own table.
)";

}  // namespace

bool Operator::takes(std::string_view attribute) const {
  return attribute.find(' ') == std::string_view::npos &&
         fmt::format(" {} ", attributes).find(fmt::format(" {} ", attribute)) != std::string::npos;
}

const Operator* find_operator(std::string_view name) {
  for (const Family& family : families()) {
    const auto found = std::ranges::find(family.operators, name, &Operator::name);
    if (found != family.operators.end()) return &*found;
  }
  return nullptr;
}

std::string operators_page() {
  std::string tables;
  size_t count = 0;
  for (const Family& family : families()) {
    tables +=
        fmt::format("\n## {}\n\n| operator | attributes | notes |\n|---|---|---|\n", family.title);
    for (const Operator& row : family.operators) {
      tables +=
          fmt::format("| {} | {} | {} |\n", row.name,
                      absl::StrReplaceAll(std::string(row.attributes), {{" ", ", "}}), row.note);
    }
    count += family.operators.size();
  }
  return fmt::format(kIntroduction, count, kOldestOpset, kNewestOpset) + tables;
}

}  // namespace uir::onnx
