// The C for each value that one function uses. A value is worked out when it is first asked for,
// and if it gets a variable, that is declared then.
#pragma once

#include <set>
#include <unordered_map>

#include "emit/bases.h"
#include "emit/scope.h"
#include "loops/nest/linear.h"

namespace uir::emit {

class Values {
 public:
  Values(Context& context, Scope& scope, Bases bases)
      : context_(context), graph_(context.graph), scope_(scope), bases_(std::move(bases)) {}

  // A short vector's expression is a pointer to its elements.
  const Expr& of(NodeId id);
  // The form's atoms must be scalars.
  Expr of(const Linear& form);

  // An access's offset from the function's pointer to its storage.
  Expr offset(const Node& access);
  Linear offset_form(const Node& access) const;
  const Bases& bases() const { return bases_; }

  void set_counter(NodeId range, const std::string& name) { known_[range] = {name}; }
  // The trips of `range` are lanes, from `first` on: a counter, or "0".
  void set_lane_counter(NodeId range, const std::string& first);
  // While this is set, a vector variable is an array, and UIR_EACH runs `u` over it.
  void set_interleaved(bool interleaved) { is_interleaved_ = interleaved; }
  bool is_interleaved() const { return is_interleaved_; }
  // Gives a read its value, at its own statement. `lane` is the vector loop around it, or kNoNode.
  void read(NodeId id, NodeId lane);
  // At the end of a loop's body, or of the kernel: keeps C compilers from warning of unused names.
  void discard_unused_reads(NodeId loop);
  // The vector of memory that an access starts at in its first lane.
  Expr vector_at(NodeId storage, const Expr& offset);
  Expr first_lane_offset(const Node& access, NodeId lane);

 private:
  bool is_known(NodeId id);
  Expr spell(NodeId id);
  Expr spell_stack(const Node& stack);
  // `then` is a function to apply to the array, in place.
  Expr declare_interleaved(NodeId id, const Expr& value, std::string_view then = "");
  void read_short_vector(NodeId id);
  // An operand is kept short. What a statement stores may be as long as it likes.
  void define(NodeId id, Expr value, bool is_operand = true);
  bool is_constant_table(const Node& node) const;

  Context& context_;
  const Graph& graph_;
  Scope& scope_;
  Bases bases_;
  std::unordered_map<NodeId, Expr> known_;
  std::set<std::pair<NodeId, NodeId>> unused_reads_;  // loop and read
  std::string first_lane_;
  bool is_interleaved_ = false;
};

}  // namespace uir::emit
