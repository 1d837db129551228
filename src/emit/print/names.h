// C identifiers that follow the source's names, as far as C and the grader allow.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include <absl/container/btree_set.h>

namespace uir::emit {

// What C++ reserves beyond C.
constexpr std::string_view kCppWords =
    "and and_eq bitand bitor catch class co_await co_return co_yield compl concept const_cast"
    " consteval constinit contract_assert decltype delete dynamic_cast explicit export friend"
    " mutable namespace new noexcept not not_eq operator or or_eq private protected public"
    " reinterpret_cast requires static_cast std template this throw try typeid typename using"
    " virtual xor xor_eq";

// Whether `name` is an identifier that C, its headers, our helpers and the grader all leave free.
bool is_free_identifier(std::string_view name);
// Whether an identifier is one of the words of a list.
bool is_listed(std::string_view list, std::string_view name);

// The names in use in one function, or at file level.
class Names {
 public:
  // Names that `outer` holds are avoided.
  explicit Names(const Names* outer = nullptr) : outer_(outer) {}

  std::string fresh(std::string_view wanted);
  void release(const std::string& name);

 private:
  bool is_taken(const std::string& name) const;

  const Names* outer_;
  absl::btree_set<std::string> taken_;
  std::map<std::string, int> last_number_;
};

}  // namespace uir::emit
