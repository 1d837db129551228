// The names of one function's variables and memory, and its blocks that are still being printed.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "emit/prepare/plan.h"
#include "emit/print/code.h"
#include "emit/print/expr.h"
#include "emit/print/names.h"

namespace uir::emit {

class Scope {
 public:
  Scope(const Plan& plan, const Names& file_names) : plan_(plan), names_(&file_names) {
    open(kNoNode);
  }

  std::string fresh_name(std::string_view wanted) { return names_.fresh(wanted); }
  std::string fresh_name(NodeId id) { return fresh_name(wanted_name(plan_, id)); }
  void release_name(const std::string& name) { names_.release(name); }

  // The body of `loop` is printed between these two.
  void open(NodeId loop) { blocks_.emplace_back(loop, Code()); }
  Code close();
  Code& innermost() { return blocks_.back().second; }
  // Where a value is declared: in its own loop, just before the statement that is being printed.
  Code& block_of(NodeId value);

  // A lone element is a variable with no []. Other storage is an array or a pointer.
  const std::string& add_storage(NodeId storage, bool is_lone = false);
  const std::string& name_of(NodeId storage) const { return storage_.at(storage).name; }
  bool is_used(NodeId storage) const { return storage_.at(storage).is_used; }
  // No offset means 0.
  Expr element(NodeId storage, const std::optional<Expr>& offset);
  Expr address(NodeId storage, const std::optional<Expr>& offset = {});

 private:
  struct Variable {
    std::string name;
    bool is_lone = false;
    bool is_used = false;
  };
  const Variable& use(NodeId storage);

  const Plan& plan_;
  Names names_;
  std::deque<std::pair<NodeId, Code>> blocks_;  // references outlast opening another
  std::map<NodeId, Variable> storage_;
};

}  // namespace uir::emit
