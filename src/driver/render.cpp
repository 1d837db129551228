#include "driver/render.h"

#include <fmt/core.h>

#include "ir/error.h"
#include "loops/nest/linearize.h"
#include "loops/rangeify/rangeify.h"

namespace uir {
namespace {

// Tiles copies of one plain nest, to see how long their C is.
class Attempts {
 public:
  Attempts(Nest& nest, const RenderOptions& options)
      : nest_(nest),
        options_(options),
        plain_body_(nest.body),
        plain_private_(nest.private_allocs) {}

  // Tiles the nest afresh, and returns the decisions.
  std::vector<Decision> tile_heaviest(size_t count) {
    nest_.body = plain_body_;
    nest_.private_allocs = plain_private_;
    TileOptions options = options_.tile;
    options.most_nests = count;
    options.short_code = count != SIZE_MAX;
    return tile(nest_, options);
  }

  bool fits() const {
    try {
      return emit_c(nest_, options_.emit).code.size() <= options_.max_bytes;
    } catch (const InvalidInput&) {
      return true;  // a valid program need not have any C, and then no size to keep to
    }
  }

  bool fits_untiled() {
    swap_with_plain();
    const bool plain_fits = fits();
    swap_with_plain();
    return plain_fits;
  }

  bool fits_with(size_t count) {
    tile_heaviest(count);
    return fits();
  }

 private:
  void swap_with_plain() {
    std::swap(nest_.body, plain_body_);
    std::swap(nest_.private_allocs, plain_private_);
  }

  Nest& nest_;
  const RenderOptions& options_;
  Block plain_body_;
  std::map<NodeId, NodeId> plain_private_;
};

std::string budget_note(const RenderOptions& options, const char* cost) {
  return fmt::format("to keep the C within {} bytes, {}; --max-bytes=0 lifts the limit",
                     options.max_bytes, cost);
}

// Tiles that do not fit together with threads may still fit on their own.
Tuned tune_without_threads(Nest nest, RenderOptions options) {
  options.tile.threads = false;
  Tuned tuned = tune(std::move(nest), options);
  tuned.note = budget_note(options, "no loops go on threads, and some may not be tiled");
  return tuned;
}

}  // namespace

Tuned tune(Nest nest, const RenderOptions& options) {
  rangeify(nest);
  Attempts attempts(nest, options);
  const size_t nests = nest.body.size();
  const bool has_budget = options.max_bytes != 0 && has_heavy_loops(nest, options.tile);
  std::vector<Decision> decisions = attempts.tile_heaviest(SIZE_MAX);
  if (!has_budget || attempts.fits() || !attempts.fits_untiled())
    return {std::move(nest), std::move(decisions)};

  size_t enough = 0;
  size_t too_many = nests + 1;
  while (too_many - enough > 1) {
    const size_t middle = (enough + too_many) / 2;
    (attempts.fits_with(middle) ? enough : too_many) = middle;
  }
  decisions = attempts.tile_heaviest(enough);
  if (enough == 0 && options.tile.threads) return tune_without_threads(std::move(nest), options);
  const char* cost =
      enough == nests ? "some loops are tiled more simply" : "some loops are not tiled";
  return {std::move(nest), std::move(decisions), budget_note(options, cost)};
}

Rendered render(Program program, const RenderOptions& options) {
  Nest nest = linearize(std::move(program));
  keep_only_buffers(nest);
  if (!has_tensor_ops(nest)) return {emit_c(nest, options.emit)};
  Tuned tuned = tune(std::move(nest), options);
  return {emit_c(tuned.nest, options.emit), std::move(tuned.note)};
}

}  // namespace uir
