#include "emit/prepare/explain.h"

#include <fmt/core.h>

#include "lang/text/print.h"

namespace uir::emit {
namespace {

class Explainer {
 public:
  explicit Explainer(const Plan& plan) : plan_(plan), graph_(plan.graph) {}

  std::vector<Decision> run() && {
    for (const auto& [loop, call] : plan_.functions.calls) say(loop, on_function(loop, call));
    const std::set<NodeId> per_thread = say_what_gpus_split();
    for (const auto& [alloc, place] : plan_.storage.allocations) {
      if (!per_thread.contains(alloc)) say(alloc, on_alloc(alloc, place));
    }
    for (NodeId statement : plan_.gpu_memory.barriers) say(statement, "waits at a barrier");
    for (const auto& [loop, workers] : plan_.storage.workers)
      say(loop, fmt::format("runs on at most {} workers", workers.count));
    for (const auto& [loop, vector] : plan_.vectors.loops) say(loop, on_upcast(loop, vector));
    for (NodeId read : plan_.vectors.alternates) say(read, "is shuffled out of two vectors");
    for (NodeId read : plan_.vectors.gathers) say(read, "is gathered a lane at a time");
    for (const auto& [loop, streams] : plan_.prefetches.streams) {
      for (const Stream& stream : streams) {
        say(loop, fmt::format("prefetches the next {} bytes of %{}", stream.bytes,
                              name_of(stream.storage)));
      }
    }
    for (const auto& [add, fused] : plan_.multiply_adds)
      say(add, "is a fused multiply-add, on a CPU that has one");
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const std::string_view hazard = row_of(plan_.instructions[id]).hazard;
      if (plan_.variables.is_used[id] && !hazard.empty())
        say(id, fmt::format("is guarded: {}", hazard));
    }
    return std::move(decisions_);
  }

 private:
  std::string_view name_of(NodeId id) const {
    return source_name(plan_.nest.program, graph_[id].origin);
  }

  // The copies of one statement often have the same story, which is told once.
  void say(NodeId id, std::string text) {
    const Origin origin = graph_[id].origin;
    if (origin.role != nullptr && *origin.role != '\0')
      text = fmt::format("({}) {}", origin.role, text);
    if (said_.emplace(origin.statement, text).second)
      decisions_.push_back({origin, std::move(text)});
  }

  // Returns the allocs of which each thread has its own part.
  std::set<NodeId> say_what_gpus_split() {
    for (const auto& [loop, copies] : plan_.gpu_memory.of_device_loop) {
      for (const DeviceCopy& copy : copies) {
        say(loop, copy.shard == 0
                      ? fmt::format("replicates %{}", name_of(copy.buffer))
                      : fmt::format("shards %{} by {}", name_of(copy.buffer), copy.shard));
      }
    }
    std::set<NodeId> per_thread;
    for (const auto& [kernel, allocs] : plan_.gpu_memory.of_kernel) {
      for (const BlockAlloc& block : allocs) {
        if (block.per_thread == 0) continue;
        say(block.alloc, fmt::format("is an array of {} in each thread", block.per_thread));
        per_thread.insert(block.alloc);
      }
    }
    return per_thread;
  }

  std::string on_launch(NodeId first) const {
    const Launch& launch = plan_.launches.by_first_statement.at(first);
    if (!launch.is_kernel) return "is in no kernel, so one thread runs it";
    return fmt::format("is a launch of {} x {} threads", plan_.most_trips(first), launch.threads);
  }

  std::string on_function(NodeId loop, const Call& call) const {
    if (plan_.target.is_gpu) return on_launch(loop);
    if (call.callee != loop) {
      return fmt::format("shares the function of %{}, {} {}", name_of(call.callee),
                         plan_.nest.program.header.nodes ? "in node" : "on line",
                         plan_.line_of(call.callee));
    }
    const bool has_fallback = call.is_tuned && !plan_.target.feature.empty();
    return has_fallback ? fmt::format("is a function for {}, with a fallback", plan_.target.name)
                        : "is a function";
  }

  static std::string_view place_of(StorageClass storage_class) {
    switch (storage_class) {
      case StorageClass::Local: return "is a local variable";
      case StorageClass::Arena: return "is in the arena";
      case StorageClass::Constant: return "is in the weights";
      case StorageClass::Block: return "is in shared memory";
      case StorageClass::PerWorker: break;
    }
    return "is in the arena, once for each worker";
  }

  std::string on_alloc(NodeId alloc, const Allocation& place) const {
    return fmt::format("{}: {} bytes, {}", place_of(place.storage_class),
                       graph_[alloc].size() * bytes_of(graph_[alloc].dtype),
                       place.storage_class == StorageClass::Constant ? "known at compile time"
                       : place.needs_zeros                           ? "zeroed"
                                           : "written before they are read");
  }

  std::string on_vectors(NodeId loop, const Vectors::Loop& vector) const {
    const int64_t lanes = plan_.target.lanes;
    const std::string shape =
        fmt::format("is vector code: {} x {} lanes", plan_.most_trips(loop) / lanes, lanes);
    switch (vector.kind) {
      case VectorKind::Lanes: return shape;
      case VectorKind::Interleaved:
        return fmt::format("{}, interleaved by {}", shape, vector.step / lanes);
      case VectorKind::Transposed:
        return fmt::format("is a square of {0} x {0}, transposed in registers",
                           plan_.most_trips(loop));
      case VectorKind::Scalar: break;
    }
    return "is not vector code: " + vector.obstacle;
  }

  std::string on_upcast(NodeId loop, const Vectors::Loop& vector) const {
    const std::string text = on_vectors(loop, vector);
    const int64_t copies = entry_of(plan_.unrolling, loop);
    if (copies == 1) return text + "; it is not unrolled, since that would make too much code";
    return copies == 0 ? text : fmt::format("{}; it is unrolled {} times", text, copies);
  }

  const Plan& plan_;
  const Graph& graph_;
  std::set<std::pair<StatementId, std::string>> said_;
  std::vector<Decision> decisions_;
};

}  // namespace

std::vector<Decision> decisions_in(const Plan& plan) { return Explainer(plan).run(); }

}  // namespace uir::emit
