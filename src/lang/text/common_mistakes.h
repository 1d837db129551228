// Advice for words that are not .uir, but that someone who knows NumPy, C or the other dialect
// might well type. Each function gives "" if it has none.
#pragma once

#include <string>
#include <string_view>

#include "ir/program.h"

namespace uir {

std::string advice_on_op(std::string_view word, const Header& header);
std::string advice_on_key(std::string_view word, Op op, Dialect dialect);
std::string advice_on_operand(std::string_view word, Dialect dialect);
std::string advice_on_dtype(std::string_view word);
std::string advice_on_keyword(std::string_view first_word);
// `1.0` for `1.0f`, and `true` for `True`.
std::string literal_meant(std::string_view word, Dialect dialect);

std::string not_a_dtype(std::string_view word);
// What to say of a feature of the course's weeks 8 to 10.
std::string needs_gpu_week(std::string_view feature);

}  // namespace uir
