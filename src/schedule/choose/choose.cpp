// Kernels that feed each other run a block of rows at a time, and blocks of rows go on threads.
// Each kernel by itself gets the first chooser that suits it (script.h).
#include "schedule/choose/choose.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "schedule/choose/gpu.h"
#include "schedule/choose/script.h"
#include "schedule/rows.h"

namespace uir::tiler {
namespace {

int64_t elements_per_row(const Rows& rows) {
  int64_t elements = 0;
  for (const auto& [storage, stride] : rows.strides) elements += stride;
  return elements;
}

bool feeds(const Graph& graph, Kernels producers, const Kernel& consumer) {
  const std::set<NodeId> read = storage_read_by(graph, consumer);
  return std::ranges::any_of(producers, [&](const Kernel& producer) {
    return std::ranges::any_of(producer.outputs,
                               [&](const Output& output) { return read.contains(output.storage); });
  });
}

Schedule finished(Script& script) {
  for (const auto chooser : {choose_for_elementwise, choose_for_weights, choose_for_contraction,
                             choose_for_column_fold, choose_for_row_fold}) {
    if (const Remark remark = chooser(script))
      return {.steps = std::move(script).finish(), .remark = *remark};
  }
  script.order({});
  return {.steps = std::move(script).finish(),
          .remark = "stays scalar: no loop of it is both long and contiguous enough for vectors"};
}

// How many rows of a run of kernels should go in a block.
class RowBlocks {
 public:
  RowBlocks(Kernels kernels, const Rows& rows, const Machine& machine, const Surroundings& around)
      : rows_(rows), machine_(machine) {
    for (size_t i = 0; i < kernels.size(); ++i) {
      const Script script(kernels[i], machine, around);
      reuses_.push_back(reuses_along(script, rows.leads[i]));
      const int64_t trips = reuses_.back()                     ? machine.rows_per_packing
                            : script.kernel().kept.size() == 1 ? machine.lanes
                                                               : 1;
      least_ = std::max(least_, blocks_in(trips, rows.trips_per_row(i)));
      has_fold_ |= kernels[i].folds();
      need_many_rows_ |= reuses_.back() || !(kernels[i].folds() ? is_fast_on_one_row(script)
                                                                : reads_along_rows(script));
    }
  }

  // Whether a kernel is a contraction whose panels all the rows share.
  bool reuses(size_t kernel) const { return reuses_[kernel]; }

  // If no kernel needs many rows, a block can be small enough for the first-level cache.
  int64_t for_cache() const {
    const bool is_small = has_fold_ && !need_many_rows_;
    const int64_t least = is_small ? 1 : least_;
    const auto fitting = static_cast<uint64_t>(
        (is_small ? machine_.first_cache : machine_.second_cache) / elements_per_row(rows_));
    return even_block(rows_.count, least,
                      std::max(least, static_cast<int64_t>(std::bit_floor(fitting))));
  }

  // A power of two of equal blocks shares out evenly on most machines.
  int64_t for_threads() const {
    const int64_t unit = rows_.count >= 4 * machine_.lanes ? 2 * machine_.lanes : 1;
    int64_t blocks = 2;
    while (blocks < machine_.thread_blocks &&
           rows_.count / (2 * blocks) >= std::max(2 * least_, unit))
      blocks *= 2;
    return rows_.count % blocks == 0 ? rows_.count / blocks : rows_.count / blocks / unit * unit;
  }

 private:
  // Whether a kernel without a fold transposes nothing, which would take a vector of rows.
  static bool reads_along_rows(const Script& script) {
    const std::optional<Dim> columns = script.dependences().contiguous_dim();
    return columns && script.dependences().are_easy(script.kernel().body(), *columns);
  }

  const Rows& rows_;
  const Machine& machine_;
  std::vector<bool> reuses_;
  int64_t least_ = 1;  // the fewest rows that keep every kernel's vectors and panels well used
  bool has_fold_ = false;
  bool need_many_rows_ = false;
};

}  // namespace

size_t Chooser::fusable_prefix(Kernels kernels) const {
  const auto can_join = [&](const Kernel& kernel) {
    if (may_fail(around_.graph, around_.bounds, kernel)) return false;
    const std::optional<Rows> alone = find_rows(around_.graph, around_.bounds, {&kernel, 1});
    return alone &&
           kernel.work() / alone->count <= machine_.work_per_element * elements_per_row(*alone);
  };
  if (kernels.size() == 1 || around_.on_gpu || !can_join(kernels[0])) return 1;
  size_t fused = 1;
  for (size_t count = 1; count < std::min<size_t>(kernels.size(), machine_.most_fused); ++count) {
    const bool is_fed = feeds(around_.graph, kernels.first(count), kernels[count]);
    // The borders of a pad lie between its inside and its user.
    const bool is_border =
        kernels[count].outputs.front().storage == kernels[count - 1].outputs.front().storage;
    if ((!is_fed && !is_border) || !can_join(kernels[count])) break;
    const std::optional<Rows> rows =
        find_rows(around_.graph, around_.bounds, kernels.first(count + 1));
    if (!rows) break;
    if (is_fed && elements_per_row(*rows) * rows->count > 2 * machine_.second_cache)
      fused = count + 1;
  }
  return fused;
}

std::vector<Schedule> Chooser::choose(Kernels kernels) const {
  if (around_.on_gpu) {
    std::vector<Schedule> schedules;
    for (const Kernel& kernel : kernels)
      schedules.push_back(choose_for_gpu(kernel, machine_, around_));
    return schedules;
  }
  const bool wants_threads =
      threads_ && std::ranges::max(kernels, {}, &Kernel::work).work() >= machine_.work_for_threads;
  const std::optional<Rows> rows = kernels.size() > 1 || wants_threads
                                       ? find_rows(around_.graph, around_.bounds, kernels)
                                       : std::nullopt;
  const bool on_threads = wants_threads && rows && rows->suit_threads;
  if (kernels.size() == 1) {
    Script script(kernels[0], machine_, around_);
    const std::optional<ThreadShare> share =
        wants_threads && !around_.in_thread && !script.kernel().kept.empty()
            ? share_out(script, lead_of(around_.graph, kernels[0]), on_threads)
            : std::nullopt;
    if (!share) return {finished(script)};
    script.put_on_threads(share->dim, share->block);
    Schedule schedule = finished(script);
    schedule.remark += fmt::format("; {} blocks run on threads", share->dim.trips / share->block);
    return {schedule};
  }

  std::optional<RowBlocks> blocks;
  if (rows) blocks.emplace(kernels, *rows, machine_, around_);
  const int64_t block = !rows ? 0 : on_threads ? blocks->for_threads() : blocks->for_cache();
  if (rows && block < rows->count && on_threads == wants_threads) {
    const bool overlaps = !on_threads && rows->count % block != 0 &&
                          can_repeat(around_.graph, kernels) &&
                          wastes_little(machine_, rows->count, block);
    return {{.fuse = Fuse{kernels.size(), block, overlaps ? Tail::Overlap : Tail::Peel,
                          on_threads ? Axis::Thread : Axis::Loop},
             .remark = on_threads ? fmt::format("{} blocks run on threads", rows->count / block)
                                  : fmt::format("{} kernels are fused, on {} of {} rows at a time",
                                                kernels.size(), block, rows->count)}};
  }

  // It is contractions that need many rows, so a stretch between them can still take fewer.
  std::vector<Schedule> schedules;
  for (size_t first = 0; first < kernels.size();) {
    size_t count = 0;
    while (rows && first + count < kernels.size() && !blocks->reuses(first + count)) ++count;
    if (count == 0 || count == kernels.size()) count = 1;
    for (Schedule& schedule : choose(kernels.subspan(first, count)))
      schedules.push_back(std::move(schedule));
    first += count;
  }
  return schedules;
}

}  // namespace uir::tiler
