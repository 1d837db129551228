#include "dev/draft/week.h"

#include <algorithm>
#include <filesystem>

#include <absl/strings/numbers.h>

#include "lang/check/check.h"
#include "lang/text/parse.h"

namespace uir {
namespace {

int week_of(Op op) {
  if (info(op).op_class == OpClass::Sugar || is_math(op)) return week::kMath;
  if (op == Op::Bitcast || op == Op::Detach) return week::kMath;
  if (op == Op::Mma) return week::kTensorCores;
  if (op == Op::Expand || op == Op::Reduce || op == Op::Stage) return week::kVectors;
  if (is_movement(op)) return week::kMovement;
  if (op == Op::Range || op == Op::End) return week::kLoops;
  return is_memory(op) || op == Op::Load || op == Op::Store ? week::kMemory : 1;
}

int week_of(Key key, std::string_view value) {
  if (key == Key::Url) return week::kMath;
  if (key == Key::Dtype && value == spelling(DType::I8)) return week::kTensorCores;
  if (key != Key::Axis) return 1;
  if (value == spelling(Axis::Device)) return week::kDevices;
  if (value == spelling(Axis::Warp)) return week::kTensorCores;
  const bool is_of_kernel = value == spelling(Axis::Global) || value == spelling(Axis::Local);
  return is_of_kernel ? week::kKernels : week::kAxes;
}

int week_of_words(const Source& source) {
  int last = 1;
  for (const SourceStatement& statement : source.statements) {
    last = std::max(last, week_of(statement.op));
    for (const Atom& attribute : source.attributes(statement))
      last = std::max(last, week_of(attribute.key, source.at(attribute.span)));
  }
  return last;
}

}  // namespace

// The words do not tell a window from a view, or arithmetic on vectors from that on scalars.
int first_week_of(const Program& program) {
  int last = week_of_words(*program.source);
  for (const NodeId id : program.node_of_statement) {
    if (id == kNoNode) continue;
    const Node& node = program.graph[id];
    if (node.op == Op::Window) last = std::max(last, week::kMovement);
    if (is_elementwise(node.op) && !node.is_scalar()) last = std::max(last, week::kVectors);
  }
  return last;
}

int week_of_test(Input test) {
  int named = 0;
  for (const std::filesystem::path& part : std::filesystem::path(test.path).parent_path()) {
    const std::string folder = part.string();
    int number = 0;
    if (folder.starts_with("week") && absl::SimpleAtoi(folder.substr(4), &number)) named = number;
  }
  if (named > 0) return named;
  test.week = week::kDevices;
  try {
    return first_week_of(read_program(test, {.reads_data_files = false}));
  } catch (const InvalidProgram& error) {
    return week_of_words(*error.source);
  }
}

}  // namespace uir
