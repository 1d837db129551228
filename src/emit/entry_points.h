// The functions that a caller sees, and the header that declares them.
#pragma once

#include "emit/scope.h"

namespace uir::emit {

// `kernel` holds the body, and calls the buffers by `buffer_names`.
Code entry_points(const Context& context, const std::vector<std::string>& buffer_names,
                  Scope& kernel);
std::string header(const Context& context, const std::vector<std::string>& buffer_names);

}  // namespace uir::emit
