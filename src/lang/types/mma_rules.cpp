// Typing rules for mma. A tensor core takes only tiles that start on 32 bytes, and the language
// wants that to be visible in each term of an offset.
#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "ir/access.h"
#include "ir/post_order.h"
#include "lang/text/words.h"
#include "lang/types/terms.h"
#include "lang/types/typing.h"

namespace uir {
namespace {

constexpr int64_t kTileAlignment = 32;

int64_t row_stride(const Site& site, Key key) {
  const Atom& atom = site.required(key, "16");
  const std::string_view word = site.text_of(atom);
  const ParsedLiteral parsed = parse_literal(word, Dialect::Classic);
  const int64_t stride =
      is_digits(word) && parsed.status == ParsedLiteral::Status::Fine ? parsed.value.as_i32() : 0;
  if (stride == 0 || stride % kTileSide != 0) {
    site.refuse(atom.span, rule::kMma,
                fmt::format("{}= is a positive multiple of {}, in digits, not `{}`", spelling(key),
                            kTileSide, printable(word)));
  }
  return stride;
}

bool is_visible_multiple(const Graph& graph, NodeId term, int64_t factor) {
  absl::flat_hash_map<NodeId, bool> is_multiple;
  const auto is_settled = [&](NodeId id) {
    if (graph[id].op != Op::Add && graph[id].op != Op::Mul)
      is_multiple[id] = graph.integer_value(id).value_or(1) % factor == 0;
    return is_multiple.contains(id);
  };
  post_order(graph, term, is_settled, [&](NodeId id) {
    const bool left = is_multiple[graph[id].operands[0]];
    const bool right = is_multiple[graph[id].operands[1]];
    is_multiple[id] = graph[id].op == Op::Add ? left && right : left || right;
  });
  return is_multiple[term];
}

int64_t storage_size(const Graph& graph, NodeId memory) {
  while (graph[memory].op == Op::View) memory = graph[memory].operands[0];
  return graph[memory].size();
}

void check_tile(const Site& site, size_t operand, int64_t stride) {
  constexpr Interval kHuge{-(int64_t{1} << 61), int64_t{1} << 61};
  Checking& checking = site.checking;
  const Span span = site.atoms[operand].span;
  const int64_t factor = kTileAlignment / bytes_of(site[operand].dtype);
  Interval start = Interval::of(0);
  for (const auto& [term, times] : terms_of(site.graph(), site.operands[operand])) {
    start = (start + checking.intervals.of(term) * Interval::of(times)).wrapped(kHuge);
    if (is_visible_multiple(site.graph(), term, factor)) continue;
    checking.errors.push_back(site.error(
        span, rule::kMma,
        fmt::format(
            "each term of this tile's offset must be visibly a multiple of {}, and {} is not",
            factor, checking.name_of(term)),
        fmt::format("that is such a literal, or a `mul` with one, as in `mul X {}`", factor)));
    return;
  }
  const int64_t size = storage_size(site.graph(), site.operands[operand]);
  if (start.lo >= 0 && start.hi + tile_extent(stride) <= size) return;
  checking.errors.push_back(site.error(
      span, rule::kBounds,
      fmt::format("cannot prove that a tile stays inside its {}: it starts at {}, and with rows {} "
                  "apart it spans {}",
                  counted(size, "element"),
                  start.is_fixed() ? std::to_string(start.lo) : interval_text(start), stride,
                  tile_extent(stride))));
}

}  // namespace

NodeId build_mma(const Site& site) {
  site.expect_count(3);
  for (size_t i = 0; i < 3; ++i) {
    if (!is_memory(site[i].op) || site[i].dtype != (i == 0 ? DType::I32 : DType::I8))
      site.refuse_types({i}, rule::kMma, "i32 memory for the sums, and then i8 memory twice");
    if (site[i].op == Op::View && !site[i].is_scalar())
      site.refuse_types({i}, rule::kMma, "a whole version, or a view of a tile's first element");
  }
  const Shape strides{row_stride(site, Key::Ldc), row_stride(site, Key::Lda),
                      row_stride(site, Key::Ldb)};
  for (size_t i = 0; i < 3; ++i) check_tile(site, i, strides[i]);
  return site.graph().mma(site.operands, strides);
}

}  // namespace uir
