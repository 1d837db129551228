// Explains why a rule did not apply, at the nodes where it came closest.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "loops/simplify/overlay.h"
#include "loops/simplify/rewriter.h"

namespace uir {

class WhyNot {
 public:
  explicit WhyNot(Rule rule) : rule_(std::move(rule)) {}

  // To be called with every attempt of a run.
  void observe(const Attempt& attempt);
  std::string report(Dialect dialect) const;

 private:
  struct NearMiss {
    int closeness;
    StatementId statement;
    std::string text;
  };

  // A rewrite that took away a subpattern's op, or its whole shape.
  struct Spoiler {
    const Term* term;
    std::string text;
    bool had_shape;
  };

  void note_spoiled_parts(const Term& term, const Attempt& attempt);
  const Spoiler* spoiler_of(const Overlay& overlay, const Program& program) const;
  void consider(const Attempt& attempt, const std::optional<Overlay>& overlay);

  Rule rule_;
  std::map<std::pair<const Term*, StatementId>, Spoiler> spoilers_;
  size_t times_applied_ = 0;
  std::set<StatementId> applied_at_;
  std::vector<NearMiss> closest_;  // best first, and one for each statement
};

}  // namespace uir
