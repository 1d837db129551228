// The C for each value that one function uses. A value is spelled when it is first asked for, and
// if the plan gives it a variable, that is declared then.
#pragma once

#include <unordered_map>

#include "emit/print/operators.h"
#include "emit/print/scope.h"

namespace uir::emit {

class Values {
 public:
  // The vector loop that is being printed.
  struct Lanes {
    NodeId loop = kNoNode;
    std::optional<Expr> first;  // the trip in the first lane, if that is not 0
    // Then a vector variable is an array, and UIR_EACH runs `u` over it.
    bool are_interleaved = false;
  };

  Values(const Plan& plan, Scope& scope, Operators& operators, Bases bases)
      : plan_(plan),
        graph_(plan.graph),
        scope_(scope),
        operators_(operators),
        bases_(std::move(bases)) {}

  // A short vector's expression is a pointer to its elements.
  const Expr& of(NodeId id);
  // For a parameter or a counter.
  void set(NodeId id, Expr value) { known_[id] = std::move(value); }

  void enter_lanes(Lanes lanes) { lanes_ = std::move(lanes); }
  void leave_lanes() { lanes_ = {}; }
  bool is_in_lanes() const { return lanes_.loop != kNoNode; }
  // The statement, for each of the interleaved vectors if there are any.
  std::string for_each_vector(const std::string& statement);

  // `offset` is from the start of the storage, wherever this function's pointer to it points.
  Expr first_lane(NodeId access);  // its address
  Expr address(NodeId storage, const Linear& offset);
  // The element that a scalar access touches or, in a vector loop, the vector of them.
  Expr place(NodeId access);
  const Bases& bases() const { return bases_; }

 private:
  std::optional<Expr> sum(const Linear& form);
  Linear rebased(NodeId storage, Linear offset) const;
  bool is_vector(NodeId id) const { return is_in_lanes() && plan_.vectors.varies[id]; }

  Expr spell(NodeId id);
  Expr load(NodeId read);
  Expr gather(NodeId read);
  Expr lane_numbers();
  Expr table(NodeId stack, std::vector<Expr> elements);
  Expr declare(NodeId id, const Expr& value);
  Expr declare_interleaved(NodeId id, const Expr& value, std::string_view then_apply = "");

  const Plan& plan_;
  const Graph& graph_;
  Scope& scope_;
  Operators& operators_;
  Bases bases_;
  std::unordered_map<NodeId, Expr> known_;
  Lanes lanes_;
};

}  // namespace uir::emit
