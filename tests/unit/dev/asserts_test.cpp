// Random programs get asserts and a %out on values of every kind, which must not change their C.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "dev/gen/generate.h"
#include "driver/pipeline.h"
#include "lang/placement/placement.h"
#include "lang/types/free_params.h"
#include "lang/types/open_ranges.h"
#include "support/random.h"
#include "unit/common/same_meaning.h"

namespace uir {
namespace {

// The generator's own asserts may hold a load in place. An unused value does the same.
std::string without_asserts(uint64_t seed, const Header& header) {
  Draft draft = generate({.seed = seed, .header = header, .kind = TestKind::Render});
  for (Line& line : draft.lines) {
    if (line.op != Op::Assert) continue;
    line.op = Op::Detach;
    line.words.resize(1);
  }
  return to_text(draft);
}

// The statements whose values, or contents, can be used once more without moving a load.
std::vector<StatementId> observable(const Program& program) {
  const Graph& graph = program.graph;
  const Placement placement(graph, program.header.dialect);
  OpenRanges open(graph);
  FreeParams params(graph);
  std::set<NodeId> loaded_in_a_loop;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::Load && placement.loop_of(id) != kNoNode)
      loaded_in_a_loop.insert(graph[id].operands[0]);
  }
  std::vector<StatementId> found;
  for (StatementId statement = 0; statement < program.node_of_statement.size(); ++statement) {
    const NodeId id = program.node_of_statement[statement];
    if (id == kNoNode || graph[id].dtype == DType::Void || graph[id].op == Op::View) continue;
    if (graph[id].op == Op::Call) continue;  // it may be a load, once it is inlined
    if (!open.is_outside(id) || placement.loop_of(id) != kNoNode || !params.of(id).empty())
      continue;
    if (is_memory(graph[id].op) && (loaded_in_a_loop.contains(id) ||
                                    placement.private_to(placement.storage_of(id)) != kNoNode)) {
      continue;
    }
    found.push_back(statement);
  }
  return found;
}

std::string with_asserts(std::string text, uint64_t seed, const Header& header) {
  const Program program = read_program(text, header);
  const std::vector<StatementId> candidates = observable(program);
  Random random(seed);
  for (int64_t n = candidates.empty() ? 0 : random.between(1, 5); n > 0; --n) {
    const StatementId statement = random.one_of(candidates);
    const Node& node = program.graph[program.node_of_statement[statement]];
    std::string value = fmt::format("%{}", program.source->name_of(statement));
    const auto apply = [&](std::string_view op, const std::string& more) {
      const std::string name = fmt::format("%seen{}_{}", n, op);
      text += fmt::format("{} = {} {}{}\n", name, op, std::exchange(value, name), more);
    };
    if (is_memory(node.op)) apply("load", "");
    if (n == 2) text += fmt::format("%out = stack {}\n", value);
    if (header.dialect == Dialect::Classic) {
      apply("assert", " " + value);
      continue;
    }
    std::string corner;
    for (size_t axis = 0; axis < node.shape.size(); ++axis) corner += " 0";
    if (!corner.empty()) apply("index", corner);
    apply("assert", " " + to_text(Scalar{node.dtype, 0}));
  }
  return text;
}

Program after_passes(const std::string& text, const Header& header, const RenderOptions& options) {
  return run_passes(read_program(text, header), {.render = options});
}

void try_seeds(const Header& header, uint64_t count) {
  for (uint64_t seed = 0; seed < count; ++seed) {
    RenderOptions options;
    options.min_work = seed % 3 == 0 ? options.min_work : 0;
    options.threads = seed % 4 == 0;
    const std::string plain = without_asserts(seed, header);
    const std::string checked = with_asserts(plain, seed, header);
    const Program source = read_program(checked, header);
    Program result = after_passes(checked, header, options);
    ASSERT_TRUE(agree({source, result, {.asserts = true, .trials = 2}})) << checked;
    ASSERT_EQ(render(std::move(result), options).code,
              render(after_passes(plain, header, options), options).code)
        << "seed " << seed << "\n"
        << checked;
  }
}

TEST(Asserts, DoNotChangeTheCOfClassicPrograms) { try_seeds({}, 200); }
TEST(Asserts, DoNotChangeTheCOf10411Programs) { try_seeds({Dialect::Cmu10411}, 200); }

}  // namespace
}  // namespace uir
