// What a report quotes of another program's output.
#pragma once

#include <string>
#include <string_view>

namespace uir {

// A long text loses its middle: a C compiler's first error matters most, but a traceback's end.
std::string shortened(const std::string& text);

// Each line on a new one, indented and safe for a terminal.
std::string quoted_lines(const std::string& text);

// The first complaint of UndefinedBehaviorSanitizer, and the line of `code` that it is about.
std::string sanitizer_report(const std::string& errors, std::string_view file,
                             const std::string& code);

// What follows the first `label` in `errors`, to the end of its line, or else the last line. It has
// `_` for each number, path, and name of a statement of `test`. So it tells one complaint from
// another, and stays the same while the test shrinks.
std::string gist_of(std::string_view errors, std::string_view test, std::string_view label = "");

}  // namespace uir
