// A kernel without a fold runs in vectors along the loop in which its output is contiguous. A read
// that is contiguous along some other loop is fetched a square at a time and transposed.
#include <algorithm>

#include <fmt/core.h>

#include "loops/nest/nest.h"
#include "schedule/choose/script.h"

namespace uir::tiler {
namespace {

// Reading a few long rows from end to end is fastest, unless the writes that go with it clash.
int64_t block_width(const Script& script, const Dim& rows) {
  const Machine& machine = script.machine;
  const Linear offset = linear_form(script.graph, script.kernel().outputs.front().offset);
  const bool clashes = offset.scale_of(rows.counter) % machine.clashing_stride == 0;
  return clashes || rows.trips < machine.transpose_block ? machine.transpose_block
                                                         : machine.cache_line;
}

std::string transpose(Script& script, const Dim& rows, const Dim& columns, NodeIds crossing) {
  const int64_t lanes = script.machine.lanes;
  const auto in_squares = [&](const Dim& dim, int64_t most, const Names& names) {
    const Names blocks = script.split(
        dim.name, even_block(dim.trips / lanes * lanes, lanes, std::max(most, lanes)), names[0]);
    return std::pair(
        blocks, script.rename_and_split(dim.name, lanes, names[1], names[2], script.overlap()));
  };
  const auto [jb, across] =
      in_squares(columns, block_width(script, rows), {"jb", "across", "lane"});
  const auto [ib, down] = in_squares(rows, script.machine.cache_line, {"ib", "down", "row"});
  const Names square{down[1], across[1]};
  script.upcast(square);
  script.order(jb + ib + Names{across[0], down[0]} + square);
  script.stage(crossing, square[0], square, transposing_copy(square[0], square[1]));
  return fmt::format("is transposed in squares of {0}x{0}", lanes);
}

}  // namespace

Remark choose_for_elementwise(Script& script) {
  const Kernel& kernel = script.kernel();
  const Dependences& dependences = script.dependences();
  const Machine& machine = script.machine;
  const std::optional<Dim> columns = dependences.contiguous_dim();
  if (kernel.folds() || !columns || columns->trips < machine.lanes) return std::nullopt;

  std::vector<NodeId> awkward = inputs_of(script.graph, kernel);
  std::erase_if(awkward, [&](NodeId input) { return dependences.are_easy({&input, 1}, *columns); });
  for (const Dim& rows : kernel.kept) {
    const auto runs_along_rows = [&](NodeId id) {
      return script.graph[id].op == Op::Read &&
             dependences.stride(offset_of(script.graph[id]), rows) == 1;
    };
    if (!awkward.empty() && rows.trips >= machine.lanes &&
        std::ranges::all_of(awkward, runs_along_rows))
      return transpose(script, rows, *columns, awkward);
  }

  // Gathering lanes one by one pays only if there is much to do with them.
  const bool has_math =
      std::ranges::any_of(nodes_under(script.graph, kernel, kernel.body()),
                          [&](NodeId id) { return is_math(script.graph[id].op); });
  if (!awkward.empty() && !has_math) return std::nullopt;

  const bool interleaves = has_math && machine.math_vectors > 1;
  const Names runs = interleaves
                         ? script.split(columns->name, machine.math_vectors * machine.lanes, "run")
                         : Names{};
  // The last few go in one more vector, which steps back over the one before it.
  script.order(runs + script.vectorize(columns->name, script.overlap()));
  return fmt::format("is elementwise, in runs of {}",
                     machine.lanes * (runs.empty() ? 1 : machine.math_vectors));
}

}  // namespace uir::tiler
