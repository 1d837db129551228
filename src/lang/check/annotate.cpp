#include "lang/check/annotate.h"

#include <memory>
#include <optional>

#include "lang/placement/placement.h"
#include "lang/text/print.h"
#include "lang/types/site.h"

namespace uir {
namespace {

class Facts {
 public:
  Facts(const Program& program, const AnnotateOptions& options)
      : program_(program), options_(options), intervals_(program.graph, program.header.dialect) {
    if (options.loops) placement_.emplace(program.graph, program.header.dialect);
  }

  std::string about(NodeId id) {
    const Node& node = program_.graph[id];
    std::string text;
    const auto add = [&text](const std::string& fact) {
      if (!fact.empty()) text += (text.empty() ? "" : ", ") + fact;
    };
    if (options_.types) {
      add((is_memory(node.op) ? "memory " : "") + type_text(node.dtype, node.shape));
    }
    if (options_.bounds && node.is_value() && node.dtype == DType::I32) {
      add(interval_text(intervals_.of(id)));
    }
    if (placement_) add(place_of(*placement_, id));
    return text;
  }

 private:
  std::string place_of(const Placement& placement, NodeId id) const {
    if (!placement.is_live(id)) return "never runs";
    const Node& node = program_.graph[id];
    std::string counters;
    for (NodeId loop = node.op == Op::Range ? placement.parent_of(id) : placement.loop_of(id);
         loop != kNoNode; loop = placement.parent_of(loop)) {
      counters.insert(0, " %" + std::string(source_name(program_, program_.graph[loop].origin)));
    }
    if (node.op == Op::Range) return counters.empty() ? "a loop" : "a loop in" + counters;
    return counters.empty() ? "outside" : "in" + counters;
  }

  const Program& program_;
  AnnotateOptions options_;
  OracleIntervals intervals_;
  std::optional<Placement> placement_;
};

}  // namespace

Annotator annotator_for(const Program& program, const AnnotateOptions& options) {
  if (!options.types && !options.bounds && !options.loops) return nullptr;
  return [&program, facts = std::make_shared<Facts>(program, options)](StatementId statement) {
    const NodeId node = program.node_of_statement[statement];
    return Annotation{node == kNoNode ? "" : facts->about(node)};
  };
}

}  // namespace uir
