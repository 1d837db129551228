// Rewrites one node until no rule applies to it or to anything that the rules made on the way.
//
// At each step the automaton names the rules whose shape fits, and the first of them that matches,
// passes its guard and is worth it gives the next node. A built-in rule is worth it unless the
// program would have more ops afterwards. A user's rule always is.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lang/types/oracle_intervals.h"
#include "loops/simplify/automaton.h"
#include "loops/simplify/facts.h"
#include "loops/simplify/match.h"

namespace uir {

// One step, as --trace shows it.
struct Rewrite {
  std::string rule;
  Origin origin;
  std::string before;
  std::string after;
};

// Why a rule that matched and passed its guard was not applied.
enum class Refusal : uint8_t { None, MoreOps, WiderInterval };

// A node that the rules were tried on, and what came of it.
struct Attempt {
  Facts& facts;
  States& states;
  NodeId id;
  const Rule* applied;  // or null
  std::vector<std::pair<const Rule*, Refusal>> refusals;
  NodeId result = kNoNode;  // of the rule that applied
};

struct Observers {
  std::function<void(const Rewrite&)> on_rewrite;
  std::function<void(const Attempt&)> on_attempt;
  std::function<bool()> has_seen_enough;  // from then on no rule is tried
};

struct Progress {
  bool has_rewritten = false;
  bool has_held_back = false;  // a step that might be taken once other nodes have changed
};

class Rewriter {
 public:
  // With `favour_speed`, a rule that saves work may add ops.
  Rewriter(Facts& facts, Automaton& automaton, const Observers& observers, bool favour_speed);

  // Takes over the caller's hold on `id`, and gives a held node. If the program's validity may rest
  // on the language's own interval of this node, `keep_interval` lets no step widen it.
  // Throws InvalidInput if a user's rules do not come to an end.
  NodeId simplify(NodeId id, bool keep_interval);
  // Makes this node final as it is.
  void leave(NodeId id) { result_of(id) = id; }

  Progress progress;

 private:
  struct Step {
    const Rule* rule;
    NodeId before;
    NodeId after;
  };

  NodeId& result_of(NodeId id);
  NodeId normalize(NodeId id);
  NodeId with_normal_operands(NodeId id);
  NodeId rewrite_once(NodeId id);
  NodeId instantiate(const Term& term, const Bindings& bindings, Dims shape);
  Refusal replace(NodeId before, NodeId after, bool may_add_ops);
  void record(const Step& step, const Bindings& bindings);
  void check_for_loop() const;

  Facts& facts_;
  Graph& graph_;
  States states_;
  OracleIntervals oracle_;
  const Observers& observers_;
  bool favour_speed_;
  std::vector<NodeId> results_;  // what each node came to; itself if it is final

  // These are about the current call of simplify.
  Origin origin_;
  bool keep_interval_ = false;
  int budget_ = 0;
  std::vector<Step> steps_;
};

// What is known of each bound variable.
std::vector<std::optional<Known>> known_values(Facts& facts, const Bindings& bindings);

}  // namespace uir
