// From text to a valid program.
#pragma once

#include <string_view>

#include "ir/program.h"

namespace uir {

// Parses and checks `text`, and throws if it is not valid. `header` serves where the text has none.
Program read_program(std::string_view text, const Header& header = {});

}  // namespace uir
