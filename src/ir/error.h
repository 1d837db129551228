// The ways in which a pass can fail. cli/ turns them into messages and exit statuses.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "ir/origin.h"

namespace uir {

// The input is at fault: exit 2. `rule` is a heading of the language reference.
struct InvalidInput : std::runtime_error {
  InvalidInput(Origin where, std::string_view broken_rule, const std::string& message)
      : std::runtime_error(message), origin(where), rule(broken_rule) {}

  Origin origin;
  std::string_view rule;
};

// The compiler is at fault: exit 70.
struct InternalError : std::logic_error {
  InternalError(Origin where, const std::string& message)
      : std::logic_error(message), origin(where) {}

  Origin origin;
};

// The command line is at fault: exit 64.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace uir
