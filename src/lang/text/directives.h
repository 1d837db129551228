// The comment that a file opens with, in which the course's tests say what they ask for:
//
//   # render
//   # max_bytes: 30000
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace uir {

// The lines that start with #, up to the first that does not.
std::string opening_comment(std::string_view text);

// What each of those lines says, without the # and the blanks around it.
std::vector<std::string> directives_of(std::string_view text);

// The N of the last directive that reads `label N`.
std::optional<size_t> number_after(std::string_view label, std::string_view text);

// The size of C that a test allows.
inline std::optional<size_t> max_bytes_of(std::string_view text) {
  return number_after("max_bytes:", text);
}

}  // namespace uir
