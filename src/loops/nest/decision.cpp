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
  // A second store of one value has a number too.
  const std::string_view stem = name.substr(0, name.find_last_not_of("_0123456789") + 1);
  if (stem.ends_with(kSuffix) && program.source->has_header)
    name = stem.substr(0, stem.size() - kSuffix.size());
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
