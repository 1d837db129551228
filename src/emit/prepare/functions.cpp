#include "emit/prepare/functions.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "emit/prepare/plan.h"
#include "loops/nest/accesses.h"

namespace uir::emit {
namespace {

// C compilers slow down more than linearly on one long function.
constexpr size_t kMostLoopsInKernel = 128;
// A call, and the function's own head, take as much room as a loop of fewer lines.
constexpr int kLinesWorthSharing = 5;

// All that the printer looks at in some statements, as numbers. Nodes are numbered as they are met,
// and of an input only the type is noted. So if two loops' words are equal, one text serves both.
struct Description {
  std::vector<int64_t> words;
  Inputs inputs;
  int lines = 0;
  bool may_fuse = false;
};

class Describer {
 public:
  Describer(const Plan& plan, const Statement& loop, const Bases& bases)
      : plan_(plan), graph_(plan.graph), loop_(loop), bases_(bases) {}

  Description of_loop() && {
    add_loop(loop_);
    return std::move(result_);
  }

  Description of_launch(const Launch& launch) && {
    add_block(launch.statements);
    for (const Statement& statement : launch.statements) {
      if (!plan_.launches.saved_reads.contains(statement.node)) continue;
      add(number(statement.node));
      result_.inputs.push_back(statement.node);
    }
    for (const BlockAlloc& block : entry_of(plan_.gpu_memory.of_kernel, loop_.node)) {
      add(number(block.alloc), graph_[block.alloc].size(), block.per_thread, block.needs_zeros);
      std::erase(result_.inputs, block.alloc);
    }
    for (NodeId input : result_.inputs) add(plan_.constants.storage.contains(input));
    return std::move(result_);
  }

  Description of_trip() && {
    number(loop_.node);
    add_block(loop_.body);
    return std::move(result_);
  }

 private:
  template <typename... Words>
  void add(Words... words) {
    (result_.words.push_back(static_cast<int64_t>(words)), ...);
  }

  size_t number(NodeId id) { return numbers_.try_emplace(id, numbers_.size()).first->second; }

  void add_block(std::span<const Statement> block) {
    add(block.size());
    for (const Statement& statement : block) {
      add_allocs(statement.node);
      add(graph_[statement.node].op, plan_.gpu_memory.barriers.contains(statement.node));
      if (plan_.is_loop(statement)) {
        add_loop(statement);
      } else {
        add_value(statement.node);
      }
    }
  }

  void add_allocs(NodeId statement) {
    const std::vector<NodeId>& declared = entry_of(plan_.storage.declared_before, statement);
    const std::vector<NodeId>& zeroed = entry_of(plan_.storage.zeroed_before, statement);
    add(declared.size(), zeroed.size());
    for (NodeId alloc : declared) {
      add(number(alloc), graph_[alloc].dtype, graph_[alloc].size(),
          plan_.storage.allocations.at(alloc).needs_zeros);
    }
    for (NodeId alloc : zeroed) {
      add_storage(alloc);
      add(graph_[alloc].size());
    }
  }

  void add_loop(const Statement& loop) {
    const NodeId id = loop.node;
    const Workers& workers = entry_of(plan_.storage.workers, id);
    add_value(graph_[id].operands[0]);
    add(number(id), graph_[id].axis(), entry_of(plan_.vectors.loops, id).kind,
        entry_of(plan_.unrolling, id), workers.count, workers.have_several_trips);
    add(entry_of(plan_.prefetches.streams, id).size(),
        entry_of(plan_.prefetches.shares, id).size());
    add_block(loop.body);
    for (const Stream& stream : entry_of(plan_.prefetches.streams, id))
      add(number(stream.storage), stream.bytes);
    result_.lines += 2;
  }

  void add_storage(NodeId storage) {
    if (!numbers_.contains(storage)) result_.inputs.push_back(storage);
    add(number(storage), graph_[storage].dtype, plan_.storage.may_alias(storage),
        plan_.is_read_only(storage), entry_of(plan_.storage.allocations, storage).slice);
  }

  void add_value(NodeId root) {
    plan_.walk(
        root, [&](NodeId id) { return numbers_.contains(id) || take_if_input(id); },
        [&](NodeId id) { add_node(id); });
    add(number(root));
  }

  bool is_input(NodeId id) const {
    if (plan_.target.is_gpu) {
      const bool is_own = entry_of(plan_.launches.first_of, id) == loop_.node;
      return !is_own && (graph_[id].op == Op::Range || plan_.launches.saved_reads.contains(id));
    }
    const Instruction instruction = plan_.instructions[id];
    return plan_.depth_of(id) < plan_.depth_of(loop_.node) &&
           instruction != Instruction::Constant && instruction != Instruction::ConstantTable;
  }

  bool take_if_input(NodeId id) {
    if (!is_input(id)) return false;
    result_.inputs.push_back(id);
    add(Op::Param, number(id), graph_[id].dtype, graph_[id].is_scalar(), graph_[id].size());
    return true;
  }

  void add_node(NodeId id) {
    const Node& node = graph_[id];
    const Operands operands = plan_.operands_of(id);
    const bool is_named = plan_.variables.is_named[id];
    add(node.op, number(id), node.dtype, node.is_scalar(), node.size(), node.attribute,
        plan_.instructions[id], is_named, plan_.depth_of(id), operands.size());
    for (NodeId operand : operands) add(number(operand));
    if (node.op == Op::Read || node.op == Op::Write) {
      add_storage(storage_of(node));
      add(plan_.offset(id).constant - entry_of(bases_, storage_of(node)));
      for (const Linear::Term& term : in_reading_order(plan_.offset(id))) add(term.scale);
    }
    result_.lines += is_named || node.op == Op::Write ? 1 : 0;
    result_.may_fuse |= is_math(node.op) || plan_.multiply_adds.contains(id);
  }

  const Plan& plan_;
  const Graph& graph_;
  const Statement& loop_;
  const Bases& bases_;
  absl::flat_hash_map<NodeId, size_t> numbers_;
  Description result_;
};

// The least constant in the offsets of the loop's accesses to each storage from outside it.
Bases bases_for(const Plan& plan, const Statement& loop) {
  Bases bases;
  for (NodeId id : accesses_in(plan.graph, loop)) {
    const int64_t start = plan.offset(id).constant;
    int64_t& base = bases.try_emplace(storage_of(plan.graph[id]), start).first->second;
    base = std::min(base, start);
  }
  std::erase_if(bases, [&](const auto& entry) {
    const Allocation& alloc = entry_of(plan.storage.allocations, entry.first);
    const bool is_inside = alloc.scope != kNoNode || alloc.slice != 0;
    return is_inside || entry.second <= 0 || entry.second >= plan.graph[entry.first].size();
  });
  return bases;
}

void find_trip_inputs(const Plan& plan, const Block& block, Functions& functions) {
  for (const Statement& statement : block) {
    if (plan.is_loop(statement, Axis::Thread))
      functions.trip_inputs[statement.node] = Describer(plan, statement, {}).of_trip().inputs;
    find_trip_inputs(plan, statement.body, functions);
  }
}

}  // namespace

Functions outline_functions(const Plan& plan) {
  Functions functions;
  find_trip_inputs(plan, plan.body, functions);

  absl::flat_hash_map<std::vector<int64_t>, NodeId> first_with_words;
  std::set<NodeId> shared;
  std::set<NodeId> short_loops;
  for (const Statement& loop : plan.body) {
    if (!plan.is_loop(loop)) continue;
    Bases bases = bases_for(plan, loop);
    Description description = Describer(plan, loop, bases).of_loop();
    const NodeId first =
        first_with_words.try_emplace(std::move(description.words), loop.node).first->second;
    if (first != loop.node) shared.insert(first);
    if (description.lines < kLinesWorthSharing) short_loops.insert(first);
    const bool is_tuned = plan.vectors.holders.contains(loop.node) ||
                          (plan.fuses_on_some_cpus() && description.may_fuse);
    functions.calls[loop.node] = {first, std::move(description.inputs), std::move(bases), is_tuned};
  }

  const bool is_crowded = functions.calls.size() > kMostLoopsInKernel;
  std::erase_if(functions.calls, [&](const auto& entry) {
    const Call& call = entry.second;
    const bool saves_room = shared.contains(call.callee) && !short_loops.contains(call.callee);
    return !call.is_tuned && !is_crowded && !saves_room;
  });
  for (auto& [loop, call] : functions.calls) {
    if (!shared.contains(call.callee)) call.bases.clear();
  }
  return functions;
}

Functions outline_launches(const Plan& plan) {
  Functions functions;
  absl::flat_hash_map<std::vector<int64_t>, NodeId> first_with_words;
  for_each_statement(plan.body, [&](NodeId id) {
    const auto launch = plan.launches.by_first_statement.find(id);
    if (launch == plan.launches.by_first_statement.end()) return;
    Description description =
        Describer(plan, launch->second.statements.front(), {}).of_launch(launch->second);
    const NodeId first =
        first_with_words.try_emplace(std::move(description.words), id).first->second;
    functions.calls[id] = {first, std::move(description.inputs)};
  });
  return functions;
}

}  // namespace uir::emit
