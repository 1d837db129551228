#include "emit/scope.h"

#include <algorithm>

#include <fmt/core.h>

namespace uir::emit {

Scope::Scope(Context& context, size_t first_depth, const Names* file_names)
    : context_(context),
      first_depth_(first_depth),
      is_anonymous_(file_names == nullptr),
      names_(file_names) {}

std::string Scope::fresh_name(std::string_view wanted) {
  return names_.fresh(is_anonymous_ ? "v" : wanted);
}

Code Scope::close() {
  Code code = std::move(blocks_.back().second);
  blocks_.pop_back();
  return code;
}

Code& Scope::block_of(NodeId value) {
  const auto block =
      std::ranges::find(blocks_, context_.timeline.home_of(value), &std::pair<NodeId, Code>::first);
  return (block == blocks_.end() ? blocks_.front() : *block).second;
}

bool Scope::is_outside(NodeId value) const {
  return context_.timeline.depth_of(context_.timeline.home_of(value)) < first_depth_;
}

std::string Scope::capture(NodeId id) {
  return captures_.emplace_back(Capture{id, fresh_name(id)}).name;
}

std::string Scope::parameter(const Capture& capture, bool restricted) const {
  const Node& node = context_.graph[capture.node];
  const std::string_view type = c_type(node.dtype);
  if (is_storage(node.op))
    return fmt::format("{} *{}{}", type, restricted ? "restrict " : "", capture.name);
  return node.is_scalar() ? fmt::format("{} {}", type, capture.name)
                          : fmt::format("const {} *{}", type, capture.name);
}

void Scope::declare(const Home& home, const Expr* first_value) {
  const Node& alloc = context_.graph[home.alloc];
  const Variable& declared = storage_[home.alloc] = {fresh_name(home.alloc), alloc.size() == 1};
  const std::string_view type = c_type(alloc.dtype);
  const std::string& name = declared.name;
  const auto add = [&](const std::string& text) {
    innermost().add(text, context_.line_of(home.alloc));
  };
  if (declared.is_lone) {
    add(fmt::format("{} {} = {};", type, name, first_value == nullptr ? "0" : first_value->text));
  } else if (home.kind == Home::Stack) {
    add(fmt::format("{} {}[{}]{};", type, name, alloc.size(), home.needs_zeros ? " = {0}" : ""));
  } else if (home.kind == Home::Arena) {
    add(fmt::format("{} *{} = {}->{}s + {};", type, name, kScratch, spelling(alloc.dtype),
                    home.arena_offset));
  } else {
    add(fmt::format("static _Thread_local _Alignas(64) {} {}[{}];", type, name, alloc.size()));
  }
  if (home.kind != Home::Stack && home.needs_zeros) {
    add(fmt::format("memset({}, 0, {});", name, alloc.size() * bytes_of(alloc.dtype)));
  }
}

const Scope::Variable& Scope::variable(NodeId storage) {
  const auto [entry, is_new] = storage_.try_emplace(storage);
  if (is_new) entry->second.name = capture(storage);
  entry->second.is_used = true;
  return entry->second;
}

Expr Scope::element(NodeId storage, const Expr& offset) {
  const Variable& stored = variable(storage);
  return {stored.is_lone ? stored.name : fmt::format("{}[{}]", stored.name, offset.text)};
}

Expr Scope::address(NodeId storage, const Expr& offset) {
  const Variable& stored = variable(storage);
  return offset.text == "0" && !stored.is_lone ? Expr{stored.name}
                                               : prefix("&", element(storage, offset));
}

}  // namespace uir::emit
