// The passes between the checker and the emitter, for tools that run the pipe in one process.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/render.h"
#include "loops/simplify/rule_set.h"

namespace uir {

// A rule that fired, or a decision.
struct Remark {
  uint32_t origin;
  std::string title;
  std::string text;
};
using Remarks = std::vector<Remark>;

struct Pass {
  std::string_view name;
  std::string_view job;  // a sentence for the reader
  // Gives what the pass's tool would print. The remarks may be null.
  std::string (*run)(Program&&, const RenderOptions&, Remarks*);
};

// In the order of the pipe.
std::span<const Pass> all_passes();
// As the choices of an option: "desugar|simplify|...".
std::string pass_choices();

// The simplifier's rules, which the first call parses.
const std::vector<Rule>& parsed_rules();

}  // namespace uir
