#include "emit/print/scope.h"

#include <algorithm>

namespace uir::emit {

Code Scope::close() {
  Code code = std::move(blocks_.back().second);
  blocks_.pop_back();
  return code;
}

Code& Scope::block_of(NodeId value) {
  const auto block =
      std::ranges::find(blocks_, plan_.timeline.home_of(value), &std::pair<NodeId, Code>::first);
  return (block == blocks_.end() ? blocks_.front() : *block).second;
}

const std::string& Scope::add_storage(NodeId storage, bool is_lone) {
  return (storage_[storage] = {fresh_name(storage), is_lone}).name;
}

const Scope::Variable& Scope::use(NodeId storage) {
  Variable& variable = storage_.at(storage);
  variable.is_used = true;
  return variable;
}

Expr Scope::element(NodeId storage, const std::optional<Expr>& offset) {
  const Variable& variable = use(storage);
  return variable.is_lone ? Expr{variable.name}
                          : subscript({variable.name}, offset.value_or(integer(0)));
}

Expr Scope::address(NodeId storage, const std::optional<Expr>& offset) {
  const Variable& variable = use(storage);
  return offset || variable.is_lone ? prefix("&", element(storage, offset)) : Expr{variable.name};
}

}  // namespace uir::emit
