#include "schedule/tile.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/error.h"
#include "loops/nest/parallel.h"
#include "schedule/choose/choose.h"
#include "schedule/choose/gpu.h"
#include "schedule/lower/lower.h"
#include "schedule/strips.h"
#include "schedule/table.h"

namespace uir {
namespace tiler {
namespace {

void collect_runs(const std::vector<Part>& parts, std::vector<const Run*>& runs) {
  for (const Part& part : parts) {
    if (part.run.size() > 0) runs.push_back(&part.run);
    collect_runs(part.inside, runs);
  }
}

// What was bound for a CPU is then free for the GPU's chooser.
void forget_cpu_axes(Nest& nest) {
  const Graph& graph = nest.program.graph;
  const std::vector<bool> is_on_gpu = find_gpu_statements(nest);
  make_plain(nest, [&](const Statement& loop) {
    bool has_gpu_loop = is_on_gpu[loop.node];
    for_each_statement(loop.body, [&](NodeId id) { has_gpu_loop |= is_gpu_loop(graph, id); });
    return !has_gpu_loop && graph[loop.node].axis() != Axis::Loop;
  });
}

class Tiler {
 public:
  Tiler(Nest& nest, const TileOptions& options)
      : nest_(nest),
        options_(options),
        on_gpu_(options.machine.is_gpu()),
        graph_(nest.program.graph),
        builder_(nest),
        bounds_(graph_),
        accesses_(count_accesses(graph_, nest.body)),
        table_(nest.program) {}

  Tiled run() && {
    const Constants constants = find_constants(nest_);
    const std::vector<Part> parts = find_kernels(graph_, bounds_, nest_.body,
                                                 {options_.min_work, options_.given != nullptr,
                                                  accesses_, constants, tiled_.decisions, on_gpu_});
    std::vector<const Run*> runs;
    collect_runs(parts, runs);
    if (options_.given) table_.add_file(*options_.given, runs);
    // The choices are all made before any is entered, so that a file's are the only ones seen.
    std::vector<Choice> choices;
    for (const Run* run : runs) choose(*run, choices);
    for (Choice& choice : choices)
      table_.add(std::move(choice.schedule), *choice.run, choice.first);

    write(parts, kNoNode);
    if (const Schedule* entry = table_.unused_entry())
      options_.given->refuse(entry->line,
                             "this entry is never used, since a `fuse` has its kernels");
    nest_.body = std::move(builder_).finish();
    tiled_.schedules = table_.used();
    return std::move(tiled_);
  }

 private:
  struct Choice {
    Schedule schedule;
    const Run* run;
    size_t first;
  };

  Chooser chooser_for(const Run& run) {
    return {options_.machine,
            {graph_, bounds_, options_.fast_math, run.in_thread, on_gpu_},
            options_.threads};
  }

  bool is_open_to_choice(const Run& run, size_t i) {
    return !run.is_light[i] && run.kernels[i].work() >= options_.plain_below &&
           table_.find(run, i) == nullptr;
  }

  // For as many of the kernels from `first` on as can be.
  std::optional<Schedule> one_launch(const Run& run, size_t first, size_t most) {
    for (size_t count = std::min<size_t>(most, options_.machine.most_fused); on_gpu_ && count > 1;
         --count) {
      const std::set<NodeId> own = own_storage(std::span(run.statements).subspan(first, count));
      const Surroundings around{graph_, bounds_, options_.fast_math, run.in_thread, on_gpu_};
      if (auto fused = fuse_for_gpu(Kernels(run.kernels).subspan(first, count), own,
                                    options_.machine, around))
        return fused;
    }
    return std::nullopt;
  }

  void choose(const Run& run, std::vector<Choice>& choices) {
    const Chooser chooser = chooser_for(run);
    for (size_t first = 0, end = 0; first < run.size();) {
      for (end = std::max(end, first); end < run.size() && is_open_to_choice(run, end);) ++end;
      if (end == first) {
        const Schedule* given = table_.find(run, first);
        first += given == nullptr ? 1 : given->kernel_count();
        continue;
      }
      const Kernels open = Kernels(run.kernels).subspan(first, end - first);
      if (std::optional<Schedule> fused = one_launch(run, first, open.size())) {
        choices.push_back({std::move(*fused), &run, first});
        first += choices.back().schedule.kernel_count();
        continue;
      }
      const Kernels together = open.first(chooser.fusable_prefix(open));
      for (const Kernel& kernel : together) tiled_.works.push_back(kernel.work());
      for (Schedule& schedule : chooser.choose(together)) {
        choices.push_back({std::move(schedule), &run, first});
        first += choices.back().schedule.kernel_count();
      }
    }
  }

  // `top` is the outermost loop around them, if any.
  void write(const std::vector<Part>& parts, NodeId top) {
    for (const Part& part : parts) {
      for (size_t first = 0; first < part.run.size();) first += write(part.run, first, top);
      if (part.other == nullptr) continue;
      if (part.inside.empty()) {
        builder_.append(*part.other);
        continue;
      }
      builder_.begin_loop(part.other->node);
      write(part.inside, top == kNoNode ? part.other->node : top);
      builder_.end_loop();
    }
  }

  // Returns how many kernels it has written.
  size_t write(const Run& run, size_t first, NodeId top) {
    const Kernel& kernel = run.kernels[first];
    if (table_.find(run, first) == nullptr) {
      if (run.is_light[first]) {
        const Statement& loop = *run.statements[first];
        tiled_.decisions.push_back(
            {graph_[loop.node].origin, too_light(work_of(graph_, loop), options_.min_work)});
        builder_.append(loop);
        return 1;
      }
      table_.add(kernel.work() < options_.plain_below
                     ? Schedule{.remark = "is left as plain loops: the C would pass --max-bytes"}
                     : chooser_for(run).choose({&kernel, 1}).front(),
                 run, first);
    }
    Schedule& schedule = *table_.find(run, first);
    const Kernels kernels = Kernels(run.kernels).subspan(first, schedule.kernel_count());
    const auto statements = std::span(run.statements).subspan(first, kernels.size());
    Lowered lowered{.id = schedule.id, .first_node = static_cast<NodeId>(graph_.size())};
    for (const Statement* loop : statements)
      lowered.places.push_back(top == kNoNode ? loop->node : top);
    lower_run(kernels, schedule, own_storage(statements));
    lowered.end_node = static_cast<NodeId>(graph_.size());
    tiled_.lowered.push_back(std::move(lowered));
    table_.mark_used(schedule, kernels);
    explain(schedule, kernels, "");
    return kernels.size();
  }

  // The allocs that nothing but these statements uses.
  std::set<NodeId> own_storage(std::span<const Statement* const> statements) const {
    AccessCounts counts;
    for (const Statement* statement : statements) {
      for (const auto& [storage, count] : count_accesses(graph_, {statement, 1}))
        counts[storage] += count;
    }
    std::set<NodeId> own;
    for (const auto& [storage, count] : counts) {
      if (graph_[storage].op == Op::Alloc && count == accesses_.at(storage)) own.insert(storage);
    }
    return own;
  }

  void lower_run(Kernels kernels, Schedule& schedule, const std::set<NodeId>& own) {
    const Choose choose = [&](Kernels open, const Surroundings& surroundings) {
      return Chooser(options_.machine, surroundings, /*threads=*/false).choose(open);
    };
    int64_t bodies_left = kMostBodies;
    const Site site{.builder = builder_,
                    .bounds = bounds_,
                    .choose = choose,
                    .fast_math = options_.fast_math,
                    .on_gpu = on_gpu_,
                    .bodies_left = bodies_left,
                    .constant_copies = constant_copies_};
    const OriginScope scope(graph_, kernels.back().origin);
    try {
      builder_.as_one_statement([&] { lower(site, kernels, schedule, own); });
    } catch (const IllegalStep& error) {
      if (schedule.line == kNoStatement) throw InternalError(kernels.back().origin, error.what());
      options_.given->refuse(error.line == kNoStatement ? schedule.line : error.line, error.what());
    }
  }

  void explain(const Schedule& schedule, Kernels kernels, const std::string& around) {
    if (!schedule.fuse) {
      const std::string text = schedule.line == kNoStatement
                                   ? schedule.remark
                                   : fmt::format("follows line {} of {}", schedule.line + 1,
                                                 options_.given->source->name);
      tiled_.decisions.push_back({kernels.front().origin, text + around});
      return;
    }
    for (const Schedule& member : schedule.members) {
      explain(member, kernels, (schedule.remark.empty() ? "" : "; " + schedule.remark) + around);
      kernels = kernels.subspan(member.kernel_count());
    }
  }

  Nest& nest_;
  const TileOptions& options_;
  const bool on_gpu_;
  Graph& graph_;
  Builder builder_;
  Bounds bounds_;
  const AccessCounts accesses_;
  ScheduleTable table_;
  ConstantCopies constant_copies_;
  Tiled tiled_;
};

}  // namespace
}  // namespace tiler

Tiled tile(Nest& nest, const TileOptions& options) {
  if (options.machine.is_gpu()) {
    tiler::forget_cpu_axes(nest);
  } else {
    tiler::strip_mine(nest, options);
  }
  return tiler::Tiler(nest, options).run();
}

}  // namespace uir
