// The statements that do what an operator of Python or C does, in the ops of one dialect and week.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"

namespace uir {

// How tightly an infix operator binds, from 1 up, or 0 if the word is not one.
int precedence_of(std::string_view word);

// Operands are literals or names. A step's result is `$N$`, until `statements` names it.
class OperatorSteps {
 public:
  explicit OperatorSteps(const Header& header) : header_(header) {}

  std::string add(std::string right_side);
  std::string infix(std::string_view sign, const std::string& a, const std::string& b);
  std::string prefix(std::string_view sign, const std::string& a);

  static bool is_result(std::string_view operand) { return operand.starts_with('$'); }
  size_t size() const { return steps_.size(); }
  // With a name for each step. There are none if some operator has no equal in .uir.
  std::vector<std::string> statements(const std::vector<std::string>& names) const;
  std::string_view caveat() const { return caveat_; }

 private:
  std::string apply(std::string_view op, const std::string& a, const std::string& b);
  std::string comparison(std::string_view sign, const std::string& a, const std::string& b);
  std::string division(std::string_view sign, const std::string& a, const std::string& b);
  std::string give_up(std::string_view advice);

  const Header& header_;
  std::vector<std::string> steps_;
  std::string_view caveat_;
  bool has_given_up_ = false;
};

}  // namespace uir
