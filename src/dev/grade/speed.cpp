#include "dev/grade/speed.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "dev/grade/guarded_kernel.h"
#include "dev/grade/rendered.h"
#include "driver/render.h"
#include "ir/copy.h"
#include "run/native/thread_pool.h"

namespace uir {
namespace {

// The first two are the course's.
constexpr int kRuns = 3;
constexpr int kCoresToTimeThreads = 4;
constexpr double kRunPatience = 6;  // times the limit for one command

bool has_thread_loop(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::Range && owns_allocs(graph[id].axis())) return true;
  }
  return false;
}

}  // namespace

void check_speed(const std::string& code, std::string of_oracle, const Program& program,
                 double least_ratio, const JudgeOptions& options) {
  if (of_oracle.empty())
    of_oracle = render(copy_of(program), {.target = "generic", .min_work = SIZE_MAX}).code;
  const std::vector<std::string> flags{"-O2", "-fno-sanitize=all",
                                       "-ftrivial-auto-var-init=uninitialized"};
  const GuardedKernel reference(of_oracle, program, flags, options);
  const GuardedKernel kernel(code, program, flags, options);
  const bool can_time = usable_cores() >= kCoresToTimeThreads || !has_thread_loop(program.graph);

  double to_beat = INFINITY;
  double best = INFINITY;
  for (int run = 0; run < (can_time ? kRuns : 1); ++run) {
    GuardedKernel::Timed expected = reference.time(options.seconds * kRunPatience);
    const GuardedKernel::Timed found = kernel.time(options.seconds * kRunPatience);
    compare_buffers(program, expected.buffers, found.buffers);
    to_beat = std::min(to_beat, expected.seconds);
    best = std::min(best, found.seconds);
  }
  if (!can_time) {
    throw Finding{
        .summary = fmt::format("not timed: a test of threads needs {} cores", kCoresToTimeThreads)};
  }
  if (best * least_ratio <= to_beat) return;
  fail("the kernel is slower than it must be",
       fmt::format("{:.3g} ms, against the reference's {:.3g} ms: {:.2g} of its speed, and not {}",
                   best * 1e3, to_beat * 1e3, to_beat / best, least_ratio));
}

}  // namespace uir
