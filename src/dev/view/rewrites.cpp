// The simplifier never holds the whole program between two rewrites. So it is run again for each,
// and told to stop there. That is quadratic, and only for programs that a person would step
// through.
#include "dev/view/rewrites.h"

#include <algorithm>
#include <utility>

#include "dev/view/listing.h"
#include "ir/copy.h"
#include "lang/text/print.h"
#include "loops/simplify/simplify.h"

namespace uir {
namespace {

constexpr size_t kMostNodes = 1000;
constexpr size_t kMostReplayed = 200;
constexpr size_t kMostNodesInAll = 30000;

std::vector<std::string> program_after(size_t count, const Program& input,
                                       const PassOptions& options) {
  SimplifyOptions run{.rules = options.rules.in_use()};
  run.observers.on_rewrite = [&](const Rewrite&) { --count; };
  run.observers.has_seen_enough = [&] { return count == 0; };
  return statements_of(print_program(simplify(copy_of(input), std::move(run))));
}

}  // namespace

bool can_replay(const Program& program) { return program.graph.size() <= kMostNodes; }

Rewrites replay(const Program* input, const Remarks& fired, const PassOptions& options) {
  Rewrites rewrites;
  for (const Rule& rule : options.rules.in_use()) {
    if (std::ranges::count(fired, rule.name, &Remark::title) > 0)
      rewrites.rules[rule.name] = rule.text;
  }
  if (input == nullptr || fired.empty() || fired.size() > kMostReplayed ||
      fired.size() * input->graph.size() > kMostNodesInAll)
    return rewrites;
  for (size_t count = 0; count <= fired.size(); ++count)
    rewrites.programs.push_back(program_after(count, *input, options));
  return rewrites;
}

}  // namespace uir
