// Cuts a line into the tokens of Python or C, with .uir's names among them.
#pragma once

#include <string_view>
#include <vector>

namespace uir {

struct ForeignToken {
  std::string_view text;
  bool follows_blank = false;
};

// The last token is empty.
std::vector<ForeignToken> foreign_tokens(std::string_view line);

}  // namespace uir
