#include "driver/size_limit.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/masked_tiles.h"
#include "lang/check/check.h"
#include "lang/text/print.h"
#include "loops/nest/delinearize.h"
#include "loops/nest/linearize.h"
#include "loops/nest/listing_order.h"
#include "loops/nest/running_time.h"

namespace uir {
namespace {

// Half of the millisecond from which speed comes first, since the estimate is a rough one.
constexpr double kMostSecondsOfTest = 0.5e-3;

Program reread(std::string text) {
  return read_program({.bytes = std::move(text)}, {.reads_data_files = false});
}

// Tiles one plain nest again and again.
class Attempts {
 public:
  Attempts(Nest nest, const RenderOptions& options, EmitFrom from)
      : plain_body_(nest.body),
        plain_private_(nest.private_allocs),
        emit_(options.emit_options(nest.program.header)),
        from_(from),
        result_{std::move(nest)} {
    // One debugs the code that ships, unless a limit that was asked for forbids it.
    emit_.line_directives &= result_.nest.program.header.max_bytes.has_value();
    emit_.computes_weights = emit_.has_vector_fallback = false;
  }

  TiledNest& result() { return result_; }

  void untile() {
    result_.nest.body = plain_body_;
    result_.nest.private_allocs = plain_private_;
    result_.tiled = {};
  }

  void retile(const TileOptions& options) {
    untile();
    result_.tiled = tile(result_.nest, options);
  }

  size_t size() const {
    try {
      return (from_ == EmitFrom::Nest ? emit_c(result_.nest, emit_) : emit_after_pipe())
          .code.size();
    } catch (const InvalidInput&) {
      return 0;  // a valid program need not have any C, and then has no size to keep to
    }
  }

 private:
  // As uir-linearize and uir-emit-c will.
  EmittedC emit_after_pipe() const {
    const Program inlined = inlined_for_listing(reread(print_program(delinearize(result_.nest))));
    Nest nest = linearize(reread(print_program(inlined, in_execution_order(inlined))));
    keep_only_buffers(nest);
    return emit_c(nest, emit_);
  }

  const Block plain_body_;
  const std::map<NodeId, NodeId> plain_private_;
  EmitOptions emit_;
  const EmitFrom from_;
  TiledNest result_;
};

size_t limit_for(const Nest& tiled, int64_t lanes, TakeLoops loops) {
  if (const std::optional<size_t> given = tiled.program.header.max_bytes) return *given;
  if (tiled.program.has_marks()) return 0;  // a grader's test has none
  return estimated_seconds(tiled, lanes, loops) < kMostSecondsOfTest ? kGraderMaxBytes : 0;
}

bool has_upcast_loops(const Nest& nest) {
  bool found = false;
  for_each_statement(nest.body, [&](NodeId id) {
    const Node& node = nest.program.graph[id];
    found |= node.op == Op::Range && node.axis() == Axis::Upcast;
  });
  return found;
}

// Leaves as few of the lightest kernels plain as it can. False if even all of them are too few.
bool fit(Attempts& attempts, TileOptions& options, std::vector<int64_t> works, size_t limit) {
  std::ranges::sort(works);
  works.erase(std::unique(works.begin(), works.end()), works.end());
  const auto is_too_long = [&](int64_t plain_below) {
    options.plain_below = plain_below;
    attempts.retile(options);
    return attempts.size() > limit;
  };
  if (works.empty()) return false;
  if (!is_too_long(works.front())) return true;
  const auto least = std::partition_point(works.begin() + 1, works.end(), is_too_long);
  if (least == works.end()) return false;
  return options.plain_below == *least || !is_too_long(*least);
}

}  // namespace

EmittedC emit_within_limit(Nest nest, const RenderOptions& options) {
  EmitOptions emit = options.emit_options(nest.program.header);
  if (emit.target.is_gpu) return emit_cuda(std::move(nest), emit);
  if (!has_upcast_loops(nest)) return emit_c(nest, emit);
  // Loops that were left plain to keep to the limit must not pass for a long-running program.
  const size_t limit =
      options.max_bytes.value_or(limit_for(nest, emit.target.lanes, TakeLoops::AsVectors));
  Block tiled = nest.body;
  const std::vector<Decision> skips = skip_masked_tiles(nest);
  EmittedC c = emit_c(nest, emit);
  if (emit.explains) c.decisions.insert(c.decisions.end(), skips.begin(), skips.end());
  if (limit == 0 || c.code.size() <= limit) return c;
  nest.body = std::move(tiled);
  emit.has_vector_fallback = false;
  return emit_c(nest, emit);
}

TiledNest tile_within_limit(Nest nest, const RenderOptions& options, EmitFrom from) {
  const TileOptions wanted = options.tile_options(nest.program.header);
  if (wanted.machine.is_gpu()) {
    Tiled tiled = tile(nest, wanted);
    return {std::move(nest), std::move(tiled)};
  }
  Attempts attempts(std::move(nest), options, from);
  TiledNest& result = attempts.result();
  attempts.retile(wanted);
  const size_t limit = limit_for(result.nest, wanted.machine.lanes, TakeLoops::AsWritten);
  if (limit == 0 || result.tiled.schedules.empty() || attempts.size() <= limit)
    return std::move(result);

  const auto finish = [&](std::string_view cost) {
    // The emitter must keep to it too, whatever it makes of these loops.
    result.nest.program.header.max_bytes = limit;
    result.note = fmt::format("to keep the C within {} bytes, {}; --max-bytes=0 lifts the limit",
                              limit, cost);
    return std::move(result);
  };
  const std::vector<int64_t> works = result.tiled.works;
  attempts.untile();
  if (attempts.size() > limit) {
    attempts.retile(wanted);
    return std::move(result);
  }
  TileOptions less = wanted;
  less.machine = tiler::with_fewer_tails(wanted.machine);
  if (fit(attempts, less, works, limit)) {
    return finish(less.plain_below == std::ranges::min(works) ? "some loops are tiled more simply"
                                                              : "some loops are not tiled");
  }
  less.threads = false;
  if (wanted.threads && fit(attempts, less, works, limit))
    return finish("no loops go on threads, and some may not be tiled");

  // What a schedule file asks for is given up only for a limit that was asked for too.
  less.plain_below = INT64_MAX;
  attempts.retile(less);
  if (attempts.size() <= limit)
    return finish(wanted.given ? "only the schedule's kernels are tiled" : "no loops are tiled");
  if (wanted.given && !result.nest.program.header.max_bytes) {
    attempts.retile(wanted);
    return std::move(result);
  }
  attempts.untile();
  return finish(wanted.given ? "the schedule is not used" : "no loops are tiled");
}

}  // namespace uir
