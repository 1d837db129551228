#include "schedule/fusion.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "schedule/strategies.h"

namespace uir::tiler {
namespace {

constexpr size_t kMostKernels = 12;
// What a block of rows may touch and still be in the second-level cache when it is next needed.
constexpr int64_t kBlockBytes = 256 * 1024;
// The same for the first-level cache.
constexpr int64_t kSmallBlockBytes = 32 * 1024;
// Each block packs a contraction's panels again, so it needs rows enough to pay for that.
constexpr int64_t kRowsPerPacking = 128;
// A kernel with more work than this for each element that moves is not waiting for memory.
constexpr int64_t kMostWorkPerElement = 256;
constexpr int64_t kWorkForThreads = 1 << 18;
constexpr int64_t kMostThreadBlocks = 32;

int64_t elements_per_row(const Rows& rows) {
  int64_t elements = 0;
  for (const auto& [storage, stride] : rows.strides) elements += stride;
  return elements;
}

bool feeds(const Graph& graph, std::span<const Kernel> producers, const Kernel& consumer) {
  for (NodeId read : Survey(graph, consumer).reads_under(consumer.roots())) {
    for (const Kernel& producer : producers) {
      if (std::ranges::count(producer.outputs, storage_of(graph[read]), &Output::storage) != 0)
        return true;
    }
  }
  return false;
}

// A root that needs one kernel of a fused loop gets them all, so none may bring an error along.
bool can_join(Tiling& tiling, const Kernel& kernel) {
  const std::vector<NodeId> nodes = Survey(tiling.graph, kernel).nodes_under(kernel.roots());
  if (std::ranges::any_of(nodes, [&](NodeId id) { return tiling.bounds.may_fail(id); }))
    return false;
  const std::optional<Rows> alone = find_rows(tiling, {&kernel, 1});
  return alone && kernel.work() / alone->count <= kMostWorkPerElement * elements_per_row(*alone);
}

// The fewest rows that keep every kernel's vectors and panels well used.
int64_t least_rows(Tiling& tiling, std::span<const Kernel> kernels, const Rows& rows) {
  int64_t least = 1;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const int64_t per_row = rows.leads[i].trips / rows.count;
    int64_t trips = kernels[i].kept.size() == 1 ? tiling.lanes() : 1;
    if (reuses_along(tiling, kernels[i], rows.leads[i])) {
      trips = tiling.is_eager() ? 2 * tiling.lanes() : kRowsPerPacking;
    }
    least = std::max(least, (trips + per_row - 1) / per_row);
  }
  return least;
}

bool has_contraction(Tiling& tiling, std::span<const Kernel> kernels, const Rows& rows) {
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (reuses_along(tiling, kernels[i], rows.leads[i])) return true;
  }
  return false;
}

// Whether a kernel without a fold transposes nothing, which would take a vector of rows.
bool reads_along_rows(Tiling& tiling, const Kernel& kernel) {
  const Survey survey(tiling.graph, kernel);
  const std::optional<Dim> columns = survey.contiguous_dim();
  return columns && std::ranges::all_of(survey.reads_under(kernel.roots()), [&](NodeId read) {
           return survey.is_easy(read, *columns);
         });
}

// If no kernel needs many rows, a block can be small enough for the first-level cache.
bool suit_small_blocks(Tiling& tiling, std::span<const Kernel> kernels, const Rows& rows) {
  return std::ranges::any_of(kernels, &Kernel::folds) && !has_contraction(tiling, kernels, rows) &&
         std::ranges::all_of(kernels, [&](const Kernel& kernel) {
           return kernel.folds() ? is_fast_on_one_row(tiling, kernel)
                                 : reads_along_rows(tiling, kernel);
         });
}

int64_t rows_for_cache(Tiling& tiling, std::span<const Kernel> kernels, const Rows& rows) {
  if (kernels.size() == 1) return rows.count;
  const bool is_small = suit_small_blocks(tiling, kernels, rows);
  const int64_t least = is_small ? 1 : least_rows(tiling, kernels, rows);
  const int64_t bytes = is_small ? kSmallBlockBytes : kBlockBytes;
  const auto fitting = static_cast<uint64_t>(bytes / 4 / elements_per_row(rows));
  return even_block(
      rows.count, least,
      tiling.is_eager() ? least : std::max(least, static_cast<int64_t>(std::bit_floor(fitting))));
}

int64_t rows_for_threads(Tiling& tiling, std::span<const Kernel> kernels, const Rows& rows) {
  const int64_t least = least_rows(tiling, kernels, rows);
  const int64_t unit = rows.count >= 4 * tiling.lanes() ? 2 * tiling.lanes() : 1;
  // A power of two of equal blocks shares out evenly on most machines.
  int64_t blocks = 2;
  while (blocks < kMostThreadBlocks && rows.count / (2 * blocks) >= std::max(2 * least, unit))
    blocks *= 2;
  return rows.count % blocks == 0 ? rows.count / blocks : rows.count / blocks / unit * unit;
}

bool is_worth_threads(Tiling& tiling, std::span<const Kernel> kernels) {
  if (!tiling.options.threads || tiling.builder.thread() != kNoNode) return false;
  const int64_t work = std::ranges::max(kernels, {}, &Kernel::work).work();
  return tiling.is_eager() || work >= kWorkForThreads;
}

// Storage that carries nothing into or out of the kernels: its first use writes all of it.
std::set<NodeId> temporaries_among(const Graph& graph, std::span<const Kernel> kernels,
                                   std::set<NodeId> own) {
  std::set<NodeId> temporaries;
  for (const Kernel& kernel : kernels) {
    for (NodeId read : Survey(graph, kernel).reads_under(kernel.roots()))
      own.erase(storage_of(graph[read]));
    for (const Output& output : kernel.outputs) {
      const bool is_first_use = own.erase(output.storage) != 0;
      if (is_first_use && trips_of(kernel.kept) == graph[output.storage].size())
        temporaries.insert(output.storage);
    }
  }
  return temporaries;
}

// What is left of `own` once some other kernels have had their part of it.
std::set<NodeId> unused_by(const Graph& graph, std::span<const Kernel> others,
                           std::set<NodeId> own) {
  for (const Kernel& kernel : others) {
    for (NodeId read : Survey(graph, kernel).reads_under(kernel.roots()))
      own.erase(storage_of(graph[read]));
    for (const Output& output : kernel.outputs) own.erase(output.storage);
  }
  return own;
}

// Writes the kernels one after the other. But it is contractions that need many rows, so a stretch
// of kernels between them can still go through fewer at a time.
std::vector<std::string> write_in_stretches(Tiling& tiling, std::span<const Kernel> kernels,
                                            const Rows& rows, const std::set<NodeId>& own) {
  std::vector<std::string> outcomes;
  while (outcomes.size() < kernels.size()) {
    const size_t first = outcomes.size();
    size_t end = first;
    while (end < kernels.size() && !reuses_along(tiling, kernels[end], rows.leads[end])) ++end;
    if (end - first < 2) {
      outcomes.push_back(write_kernel(tiling, kernels[first]));
      continue;
    }
    const std::set<NodeId> its_own = unused_by(tiling.graph, kernels.first(first),
                                               unused_by(tiling.graph, kernels.subspan(end), own));
    for (std::string& outcome :
         write_together(tiling, kernels.subspan(first, end - first), its_own))
      outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

// One block of rows. It may still be too large, and have rows of its own, but none go on threads.
std::vector<std::string> write_block(Tiling& tiling, std::span<const Kernel> parts,
                                     const std::set<NodeId>& temporaries, NodeId loop) {
  TileOptions serial = tiling.options;
  serial.threads = false;
  Tiling inner{tiling.graph, tiling.builder, tiling.bounds, serial, loop};
  for (const Kernel& part : parts) {
    for (const Output& output : part.outputs) inner.block_outputs.insert(output.storage);
  }
  return write_together(inner, parts, temporaries);
}

}  // namespace

size_t fusable_prefix(Tiling& tiling, std::span<const Kernel> kernels) {
  size_t count = 1;
  if (kernels.size() == 1 || !can_join(tiling, kernels[0])) return count;
  bool is_worthwhile = false;
  for (; count < std::min(kernels.size(), kMostKernels); ++count) {
    if (!feeds(tiling.graph, kernels.first(count), kernels[count]) ||
        !can_join(tiling, kernels[count]))
      break;
    const std::optional<Rows> rows = find_rows(tiling, kernels.first(count + 1));
    if (!rows) break;
    is_worthwhile =
        tiling.is_eager() || elements_per_row(*rows) * rows->count * 4 > 2 * kBlockBytes;
  }
  return is_worthwhile ? count : 1;
}

std::vector<std::string> write_together(Tiling& tiling, std::span<const Kernel> kernels,
                                        const std::set<NodeId>& own) {
  std::vector<std::string> outcomes;
  const std::optional<Rows> rows = find_rows(tiling, kernels);
  const bool on_threads = rows && rows->suit_threads && is_worth_threads(tiling, kernels);
  const int64_t block = !rows        ? 0
                        : on_threads ? rows_for_threads(tiling, kernels, *rows)
                                     : rows_for_cache(tiling, kernels, *rows);
  if (!rows || block >= rows->count) {
    if (rows && has_contraction(tiling, kernels, *rows))
      return write_in_stretches(tiling, kernels, *rows, own);
    for (const Kernel& kernel : kernels) outcomes.push_back(write_kernel(tiling, kernel));
    return outcomes;
  }

  const OriginScope scope(tiling.graph, kernels.back().origin);
  // A contraction alone shortens its own edges, and is far too slow as plain loops.
  const bool has_plain_edge = tiling.options.short_code &&
                              !(kernels.size() == 1 && has_contraction(tiling, kernels, *rows));
  const NodeId outer_loop = tiling.builder.open_loop();
  (can_repeat(tiling.graph, kernels) ? in_overlapping_blocks : in_blocks)(
      tiling, rows->count, block, on_threads ? "part" : "block",
      [&](const Linear& first, int64_t size) {
        std::set<NodeId> temporaries = temporaries_among(tiling.graph, kernels, own);
        const std::vector<Kernel> parts =
            slice_rows(tiling, kernels, *rows, first, size, temporaries);
        if (size < block && has_plain_edge) {
          for (const Kernel& part : parts) Writer(tiling, part).write_plain();
          return;
        }
        const bool is_in_plain_loop = !on_threads && tiling.builder.open_loop() != outer_loop;
        std::vector<std::string> done = write_block(
            tiling, parts, temporaries, is_in_plain_loop ? tiling.builder.open_loop() : kNoNode);
        if (outcomes.empty()) outcomes = std::move(done);
      },
      on_threads ? Axis::Thread : Axis::Loop);

  for (std::string& outcome : outcomes) {
    outcome += on_threads ? fmt::format("; {} blocks run on threads", rows->count / block)
                          : fmt::format("; {} kernels are fused, on {} of {} rows at a time",
                                        kernels.size(), block, rows->count);
  }
  return outcomes;
}

}  // namespace uir::tiler
