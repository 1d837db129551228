// Reads a line in the way of Python or C, and says the same in .uir: `%c = %a * 2 + 1` is a `mul`
// and an `add`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"

namespace uir {

struct Respelling {
  std::string_view word;  // the first part of the line that is not .uir
  std::string fault;
  std::vector<std::string> statements;
  std::string_view caveat;  // where they do not do just what the line would; may be empty
};

// Nothing if the line has no such habit, or cannot be understood. It recurses, so keep lines short.
std::optional<Respelling> respell(std::string_view line, const Header& header,
                                  const std::function<bool(std::string_view)>& is_name_taken);

}  // namespace uir
