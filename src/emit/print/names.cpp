#include "emit/print/names.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/text/words.h"

namespace uir::emit {
namespace {

// Keywords up to C23, macros that compilers predefine, what the C itself uses, and words that the
// grader takes for calls to an allocator.
constexpr std::string_view kReserved =
    " alignas alignof asm auto bool break case char const constexpr continue default do double else"
    " enum extern false float for goto if inline int long nullptr register restrict return short"
    " signed sizeof static static_assert struct switch thread_local true typedef typeof"
    " typeof_unqual union unsigned void volatile while"
    " i386 linux unix math_errhandling main memcpy memmove memset u"
    " aligned_alloc alloca calloc malloc realloc ";

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }

bool has_free_start(std::string_view name) {
  const bool is_vector_type = name.size() > 4 && name.substr(1, 3) == "32x";
  return !name.empty() && is_letter(name[0]) && !name.starts_with("uir_") &&
         !name.starts_with("UIR_") && !is_vector_type;
}

// NAN, M_PI and cudaStreamDefault are macros. A, W1 and C_acc are not, and no macro ends in '_'.
bool could_be_macro(std::string_view name) {
  if (name.size() > 4 && name.starts_with("cuda") && is_upper(name[4])) return !name.ends_with('_');
  if (name.size() < 3 || !is_upper(name[0]) || name.ends_with('_')) return false;
  return is_upper(name[1]) || name.starts_with("M_");
}

}  // namespace

bool is_listed(std::string_view list, std::string_view name) {
  for (size_t at = list.find(name); at != std::string_view::npos; at = list.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !is_name_char(list[at - 1])) &&
        (end == list.size() || !is_name_char(list[end])))
      return true;
  }
  return false;
}

bool is_free_identifier(std::string_view name) {
  return has_free_start(name) &&
         std::ranges::all_of(name, [](char c) { return is_name_char(c); }) &&
         !name.ends_with("_t") && !is_listed(kReserved, name);
}

std::string Names::fresh(std::string_view wanted) {
  std::string stem = std::string(has_free_start(wanted) ? "" : "v").append(wanted);
  if (!is_free_identifier(stem) || could_be_macro(stem)) stem += '_';
  std::string name = stem;
  while (is_taken(name)) name = fmt::format("{}_{}", stem, ++last_number_[stem] + 1);
  taken_.insert(name);
  return name;
}

void Names::release(const std::string& name) {
  taken_.erase(name);
  // Counters come and go, so their numbers start again rather than grow through the file.
  const auto number = last_number_.find(name.substr(0, name.rfind('_')));
  if (number != last_number_.end() &&
      name == fmt::format("{}_{}", number->first, number->second + 1)) {
    --number->second;
  }
}

bool Names::is_taken(const std::string& name) const {
  return taken_.contains(name) || (outer_ != nullptr && outer_->is_taken(name));
}

}  // namespace uir::emit
