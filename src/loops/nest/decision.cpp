#include "loops/nest/decision.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/text/marks.h"
#include "lang/text/print.h"
#include "lang/text/source.h"

namespace uir {

std::string nest_name(const Program& program, Origin origin) {
  constexpr std::string_view kSuffix = "_put";
  std::string_view name = source_name(program, origin);
  if (name.ends_with(kSuffix) && program.source->has_header) name.remove_suffix(kSuffix.size());
  return std::string(name);
}

std::string explain(const Program& program, std::vector<Decision> decisions) {
  std::ranges::stable_sort(decisions, {}, [&](const Decision& decision) {
    return source_line(program, decision.origin);
  });
  std::string text;
  for (const Decision& decision : decisions) {
    text += fmt::format("{}: %{} {}\n",
                        line_text(program.header, source_line(program, decision.origin)),
                        nest_name(program, decision.origin), decision.text);
  }
  return text;
}

}  // namespace uir
