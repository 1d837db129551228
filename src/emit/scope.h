// The variables of one C function, and its blocks that are still being written.
//
// A function holds one part of the nest. What that part uses from outside becomes a parameter.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "emit/code.h"
#include "emit/context.h"
#include "emit/expr.h"
#include "emit/names.h"

namespace uir::emit {

class Scope {
 public:
  struct Capture {
    NodeId node;
    std::string name;
  };

  // Values whose loop is less than `first_depth` deep are outside. Without `file_names`, variables
  // are just numbered, so that two functions that do the same thing come out the same.
  Scope(Context& context, size_t first_depth, const Names* file_names);

  std::string fresh_name(std::string_view wanted);
  std::string fresh_name(NodeId id) { return fresh_name(context_.wanted_name(id)); }
  void release_name(const std::string& name) { names_.release(name); }

  // The body of `loop` is written between these two.
  void open(NodeId loop) { blocks_.emplace_back(loop, Code()); }
  Code close();
  Code& innermost() { return blocks_.back().second; }
  // Where a value is declared: in its own loop, just before the statement that is being written.
  Code& block_of(NodeId value);

  bool is_outside(NodeId value) const;
  std::string capture(NodeId id);
  const std::vector<Capture>& captures() const { return captures_; }
  // `float *restrict A`, `int32_t n`.
  std::string parameter(const Capture& capture, bool restricted = true) const;

  void add_buffer(NodeId buffer, const std::string& name) { storage_[buffer] = {name}; }
  // With a `first_value`, a lone element is declared and written at once.
  void declare(const Home& home, const Expr* first_value = nullptr);
  Expr element(NodeId storage, const Expr& offset);
  Expr address(NodeId storage, const Expr& offset = {"0"});
  bool is_used(NodeId storage) const { return storage_.at(storage).is_used; }

 private:
  struct Variable {
    std::string name;
    bool is_lone = false;  // one element, declared without []
    bool is_used = false;
  };
  const Variable& variable(NodeId storage);

  Context& context_;
  size_t first_depth_;
  bool is_anonymous_;
  Names names_;
  std::deque<std::pair<NodeId, Code>> blocks_;  // references outlast opening another
  std::vector<Capture> captures_;
  std::map<NodeId, Variable> storage_;
};

// The kernel's parameter or variable that points at the arenas.
constexpr std::string_view kScratch = "uir_scratch";

}  // namespace uir::emit
