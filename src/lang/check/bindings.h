// What each statement's name stands for, and with that, what a statement's operands are.
//
// 10-411 complicates both. A name may be an alias of another. And a list is a stack, except where
// an op absorbs it as a shape, order, pads, data or limits: such a list must not become a node,
// since its length would change what C the program may have.
#pragma once

#include <vector>

#include "lang/types/site.h"

namespace uir {

class Bindings {
 public:
  explicit Bindings(Checking& checking);

  // False if the statement has a syntax error, or uses one that has no meaning.
  bool can_check(StatementId id) const;
  void mark_failed(StatementId id) { has_failed_[id] = true; }
  void bind(StatementId id, NodeId node) { nodes_[id] = node; }
  // Binds a constant, an alias, or a list that may never be a node. False for other statements.
  bool bind_directly(StatementId id);
  // Good until the next call. Throws Refusal.
  Site site_of(StatementId id);

  // The operands that have nodes, whatever else is wrong with the statement.
  std::vector<NodeId> known_operands(StatementId id) const;
  // Each statement's node, or kNoNode.
  std::vector<NodeId> take_nodes();

 private:
  void find_aliases_and_absorbed_lists();
  bool uses_failure(Atoms atoms) const;
  size_t count_lists(const SourceStatement& statement) const;
  bool is_list(const Atom& atom) const;
  Atoms elements_of(const Atom& list) const;
  std::optional<Scalar> literal_of(const Atom& atom) const;
  bool is_plain_list(Atoms elements) const;
  LiteralList absorb(StatementId user, const Atom& atom) const;
  NodeId value_of(StatementId user, const Atom& atom);
  NodeId stack_of(Origin origin, Atoms elements);

  Checking& checking_;
  const Source& source_;
  std::vector<NodeId> nodes_;
  std::vector<StatementId> meaning_;  // the statement itself, or the one that it is an alias of
  std::vector<bool> is_absorbed_;
  std::vector<bool> has_failed_;
  std::vector<NodeId> operands_;
  std::vector<LiteralList> lists_;
};

}  // namespace uir
