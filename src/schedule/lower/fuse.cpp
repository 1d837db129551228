// Several kernels, a block of rows at a time. A block of each kernel is a kernel again, so what is
// inside the loop is lowered like anything else. Temporaries shrink to the size of one block.
#include <algorithm>

#include "schedule/lower/blocks.h"
#include "schedule/lower/lower.h"
#include "schedule/rows.h"

namespace uir::tiler {
namespace {

// What is left of `own` once some other kernels have had their part of it.
std::set<NodeId> unused_by(const Graph& graph, Kernels others, std::set<NodeId> own) {
  for (const Kernel& kernel : others) {
    for (NodeId storage : storage_read_by(graph, kernel)) own.erase(storage);
    for (const Output& output : kernel.outputs) own.erase(output.storage);
  }
  return own;
}

void lower_in_turn(const Site& site, Kernels kernels, Schedule& schedule,
                   const std::set<NodeId>& own) {
  if (schedule.members.empty()) schedule.members = site.choose(kernels, site.surroundings());
  size_t first = 0;
  for (Schedule& member : schedule.members) {
    const size_t end = first + member.kernel_count();
    const std::set<NodeId> its_own =
        member.fuse ? unused_by(site.graph(), kernels.first(first),
                                unused_by(site.graph(), kernels.subspan(end), own))
                    : own;
    lower(site, kernels.subspan(first, end - first), member, its_own);
    first = end;
  }
}

void check(const Site& site, Kernels kernels, const Schedule& schedule, const Rows& rows) {
  const Fuse& fuse = *schedule.fuse;
  const auto refuse = [&](const char* why) { throw IllegalStep(schedule.line, why); };
  const auto fails = [&](const Kernel& kernel) {
    return may_fail(site.graph(), site.bounds, kernel);
  };
  if (std::ranges::any_of(kernels, fails))
    refuse("one of these kernels can have a runtime error, which fusing would bring on the others");
  if (fuse.tail == Tail::Overlap && !can_repeat(site.graph(), kernels))
    refuse(
        "these kernels read what they write, so overlapping blocks would change some elements "
        "twice");
  if (site.block_threads != 0) refuse("these kernels are inside a block already");
  if (fuse.axis == Axis::Loop) return;
  if (site.on_gpu != (fuse.axis == Axis::Global))
    refuse(site.on_gpu ? "a GPU has no thread loops: use axis=global"
                       : "axis=global needs --target=cuda");
  if (site.on_gpu && fuse.rows > rows.count) refuse("a block cannot have more rows than there are");
  if (site.builder.thread() != kNoNode) refuse("these kernels are inside a thread loop already");
  if (fuse.tail == Tail::Overlap) refuse("two threads would write the rows where blocks overlap");
  if (!rows.suit_threads)
    refuse(
        "the rows do not each fill one stretch of the outputs, from their start on, as a thread "
        "loop must");
}

void lower_block(Site site, Kernels kernels, Schedule& schedule, const Rows& rows,
                 const IndexBlock& block, const std::set<NodeId>& temporaries) {
  Graph& graph = site.graph();
  std::map<NodeId, Relocation> relocations;
  std::set<NodeId> own;
  for (NodeId whole : temporaries) {
    const OriginScope scope(graph, graph[whole].origin);
    const int64_t stride = rows.strides.at(whole);
    // On a GPU every thread stores, so each gets a cell.
    const int64_t size =
        rounded_up(block.extent * stride, std::max<int64_t>(site.block_threads, 1));
    const NodeId part = site.builder.alloc(graph[whole].dtype, size, "rows");
    relocations[whole] = {part, block.start * stride};
    own.insert(part);
  }
  std::vector<Kernel> parts;
  site.block_outputs.clear();
  for (size_t i = 0; i < kernels.size(); ++i) {
    const Dim& lead = rows.leads[i];
    const int64_t per_row = rows.trips_per_row(i);
    Dim part = template_dim(graph, block.extent * per_row, lead.name);
    part.full_trips = std::min(lead.full_trips, schedule.fuse->rows * per_row);
    parts.push_back(slice(graph, kernels[i], lead, part, block.start * per_row, relocations));
    for (const Output& output : parts.back().outputs) site.block_outputs.insert(output.storage);
  }
  site.is_in_tail |= block.is_tail && rows.count > block.extent;
  lower_in_turn(site, parts, schedule, own);
}

}  // namespace

std::set<NodeId> temporaries_among(const Graph& graph, Kernels kernels, std::set<NodeId> own) {
  std::set<NodeId> temporaries;
  for (const Kernel& kernel : kernels) {
    for (NodeId storage : storage_read_by(graph, kernel)) own.erase(storage);
    for (const Output& output : kernel.outputs) {
      const bool is_first_use = own.erase(output.storage) != 0;
      if (is_first_use && trips_of(kernel.kept) == graph[output.storage].size())
        temporaries.insert(output.storage);
    }
  }
  return temporaries;
}

// By the digit rule, what outlives a launch is reached in only one of its phases.
const char* obstacle_to_one_launch(const Graph& graph, Kernels kernels,
                                   const std::set<NodeId>& temporaries) {
  std::map<NodeId, int> users;
  for (const Kernel& kernel : kernels) {
    for (NodeId storage : storage_read_by(graph, kernel)) ++users[storage];
    for (const Output& output : kernel.outputs) ++users[output.storage];
  }
  for (const Kernel& kernel : kernels) {
    for (const Output& output : kernel.outputs) {
      if (users[output.storage] > 1 && !temporaries.contains(output.storage))
        return "these kernels pass on something that is needed elsewhere too, and so cannot be in "
               "shared memory";
    }
  }
  return nullptr;
}

void lower(const Site& site, Kernels kernels, Schedule& schedule, const std::set<NodeId>& own) {
  if (!schedule.fuse) return lower(site, kernels.front(), schedule.steps);
  Graph& graph = site.graph();
  const std::optional<Rows> rows = find_rows(graph, site.bounds, kernels);
  // What an outer block leaves over may be a single row.
  if (!rows && site.is_in_tail) return lower_in_turn(site, kernels, schedule, own);
  if (!rows)
    throw IllegalStep(schedule.line,
                      "these kernels have no rows in common: each row must need only the same row "
                      "of what they write");
  check(site, kernels, schedule, *rows);

  const Fuse& fuse = *schedule.fuse;
  const OriginScope scope(graph, kernels.back().origin);
  const std::set<NodeId> temporaries = temporaries_among(graph, kernels, own);
  if (const char* why =
          fuse.threads == 0 ? nullptr : obstacle_to_one_launch(graph, kernels, temporaries))
    throw IllegalStep(schedule.line, why);
  const NodeId outer_loop = site.builder.open_loop();
  const Repeat repeat = [&](int64_t trips, const auto& body) {
    site.builder.loop(trips, fuse.axis == Axis::Thread ? "part" : "block", body, fuse.axis);
  };
  in_blocks(graph, {{}, rows->count}, {fuse.rows, fuse.tail == Tail::Overlap}, repeat,
            [&](const IndexBlock& block) {
              Site inner = site;
              inner.block_threads = fuse.threads;
              const bool is_in_plain_loop =
                  fuse.axis == Axis::Loop && site.builder.open_loop() != outer_loop;
              inner.block_loop = is_in_plain_loop ? site.builder.open_loop() : kNoNode;
              lower_block(std::move(inner), kernels, schedule, *rows, block, temporaries);
            });
}

}  // namespace uir::tiler
