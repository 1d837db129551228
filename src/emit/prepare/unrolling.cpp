#include "emit/prepare/unrolling.h"

#include <algorithm>

#include "emit/prepare/plan.h"

namespace uir::emit {
namespace {

// Both leave room for the largest register tile, even if it has no vectors.
constexpr int64_t kMostCopies = 512;
constexpr int64_t kMostInstructions = 8192;
// No compiler unrolls all of a longer loop whose body is unrolled already.
constexpr int64_t kLongestUnrollable = 32;

class Unroller {
 public:
  explicit Unroller(const Plan& plan) : plan_(plan) {
    for (NodeId id = 0; id < plan.graph.size(); ++id) {
      if (plan.depth_of(id) > 0 && (plan.variables.is_used[id] || plan.graph[id].op == Op::Write))
        own_instructions_[plan.timeline.home_of(id)] += cost_of(plan.graph[id].op);
    }
  }

  Unrolling run() && {
    size_of(plan_.body);
    return std::move(result_);
  }

 private:
  // Of some code, once it is unrolled.
  struct Size {
    int64_t instructions = 0;
    int64_t copies = 1;  // of the statement that has the most
    // Whether a C compiler might copy its unrolled loops again. It stops at a long loop.
    bool may_grow = false;
  };

  Size size_of(const Block& block) {
    Size total;
    for (const Statement& statement : block) {
      if (!plan_.is_loop(statement)) continue;
      const Size size = unroll(statement);
      total = {total.instructions + size.instructions, std::max(total.copies, size.copies),
               total.may_grow || size.may_grow};
    }
    return total;
  }

  Size unroll(const Statement& loop) {
    Size body = size_of(loop.body);
    body.instructions += own_instructions_[loop.node];
    const int64_t step = entry_of(plan_.vectors.loops, loop.node).step;
    const int64_t rounds = plan_.most_trips(loop.node) / step;
    switch (plan_.graph[loop.node].axis()) {
      case Axis::Thread: return {};  // its body is a function of its own
      case Axis::Global:
      case Axis::Local:
      case Axis::Warp:
      case Axis::Device:
      case Axis::Mma:
      case Axis::Loop:
        if (plan_.target.is_gpu) return body;  // nvcc knows best
        body.may_grow &= rounds <= kLongestUnrollable;
        if (body.may_grow && rounds > 1) result_[loop.node] = 1;
        return body;
      case Axis::Upcast: break;
    }
    if (rounds == 1) return body;
    body.may_grow = true;
    const Size unrolled{body.instructions * rounds, body.copies * rounds, true};
    const bool fits = unrolled.copies <= kMostCopies && unrolled.instructions <= kMostInstructions;
    result_[loop.node] = fits ? rounds : 1;
    return fits ? unrolled : body;
  }

  const Plan& plan_;
  std::map<NodeId, int64_t> own_instructions_;  // by loop, without those of the loops in it
  Unrolling result_;
};

}  // namespace

Unrolling plan_unrolling(const Plan& plan) { return Unroller(plan).run(); }

}  // namespace uir::emit
