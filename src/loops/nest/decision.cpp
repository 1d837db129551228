#include "loops/nest/decision.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/text/print.h"

namespace uir {

std::string explain(const Program& program, std::vector<Decision> decisions) {
  std::ranges::stable_sort(decisions, {}, [&](const Decision& decision) {
    return source_line(program, decision.origin);
  });
  std::string text;
  for (const Decision& decision : decisions) {
    text +=
        fmt::format("{}:{}: %{} {}\n", program.header.path, source_line(program, decision.origin),
                    source_name(program, decision.origin), decision.text);
  }
  return text;
}

}  // namespace uir
