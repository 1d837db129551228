#include "lang/types/clamp.h"

#include <vector>

#include <fmt/format.h>

namespace uir {
namespace {

// Each is an op and its second operand. There is no min, so a `mod` or a negated `max` stands in.
std::vector<std::pair<std::string_view, int64_t>> steps_of(const Clamp& clamp, Dialect dialect) {
  const auto [least, most] = clamp.needed;
  const bool is_too_high = clamp.found.hi > most;
  const bool mod_does_both = is_too_high && least == 0 && dialect != Dialect::Classic;
  std::vector<std::pair<std::string_view, int64_t>> steps;
  if (clamp.found.lo < least && !mod_does_both) steps.emplace_back("max", least);
  if (is_too_high && least == 0) {
    steps.emplace_back("mod", most + 1);
  } else if (is_too_high) {
    steps.emplace_back("mul", -1);
    steps.emplace_back("max", -most);
    steps.emplace_back("mul", -1);
  }
  return steps;
}

}  // namespace

std::string advice_to_clamp(const Source& source, const Clamp& clamp) {
  if (clamp.needed.lo == INT32_MIN) return "";  // that cannot be negated
  std::vector<std::string> statements;
  std::string last = clamp.value;
  for (const auto& [op, amount] : steps_of(clamp, source.header.dialect)) {
    std::string name = fmt::format("{}_{}", clamp.stem, op);
    if (statements.size() >= 2) name += std::to_string(statements.size());
    while (source.find(name) != kNoStatement) name += '_';
    statements.push_back(fmt::format("%{} = {} {} {}", name, op, last, amount));
    last = "%" + name;
  }
  return fmt::format("write `{}`, and use {} in place of {}", fmt::join(statements, "`, then `"),
                     last, clamp.value);
}

}  // namespace uir
