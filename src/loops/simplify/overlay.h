// A rule's pattern laid over a node, to see how much of it fits, and what does not.
//
// The matcher stops at the first thing that fails, and remembers nothing. So this matches again:
// once for each order of the commutative operands, and on to the end. The order under which most of
// the pattern fits is the one that the rule's author meant, and its first fault is the answer.
#pragma once

#include <string>
#include <vector>

#include "loops/simplify/facts.h"
#include "loops/simplify/match.h"

namespace uir {

class Overlay {
 public:
  // A whole pattern counts for more than any part of one.
  static constexpr int kWholePattern = 200;

  // A subpattern, and the node that it was laid on an operand of.
  struct Place {
    const Term* term;
    NodeId user;
  };

  // `term` is the rule's pattern, or a part of it.
  static Overlay best(const Rule& rule, const Term& term, Facts& facts, NodeId id);
  // What closeness would come to if every part of `term` counted.
  static int weight_of(const Term& term);

  int closeness() const { return closeness_; }
  bool has_shape() const { return misfit_ == nullptr; }
  bool is_match() const { return misfit_ == nullptr && failed_ == nullptr; }
  std::string fault() const { return misfit_ != nullptr ? pattern_fault() : guard_fault(); }
  // The subpatterns from below the root down to the first that does not fit.
  const std::vector<Place>& path_to_misfit() const { return path_; }

 private:
  // Bit i of `swaps` swaps the operands of the ith commutative op.
  Overlay(const Rule& rule, const Term& term, Facts& facts, NodeId id, uint32_t swaps);

  void lay(const Term& term, NodeId id);
  std::string shown(NodeId id) const;
  std::string pattern_fault() const;
  std::string guard_fault() const;
  std::string value_text(NodeId id) const;

  const Rule* rule_;
  Facts* facts_;
  uint32_t swaps_;
  Bindings bindings_;
  int closeness_ = 0;
  const Term* misfit_ = nullptr;
  NodeId misfit_node_ = kNoNode;
  const Condition* failed_ = nullptr;
  std::vector<Place> path_;
};

}  // namespace uir
