#include "emit/print/statements.h"

#include <fmt/core.h>

namespace uir::emit {

BodyPrinter::BodyPrinter(const Plan& plan, Platform& platform, const Names& file_names,
                         Version version, Bases bases)
    : plan_(plan),
      graph_(plan.graph),
      platform_(platform),
      version_(version),
      scope_(plan, file_names),
      operators_(plan, platform, version),
      values_(plan, scope_, operators_, std::move(bases)) {}

std::string BodyPrinter::add_parameter(NodeId input) {
  if (is_storage(graph_[input].op)) return scope_.add_storage(input);
  std::string name = scope_.fresh_name(input);
  values_.set(input, {name});
  return name;
}

std::vector<Expr> BodyPrinter::arguments_for(const Inputs& inputs, const Bases& bases) {
  std::vector<Expr> arguments;
  for (NodeId input : inputs) {
    if (!is_storage(graph_[input].op)) {
      arguments.push_back(values_.of(input));
    } else if (bases.contains(input)) {
      arguments.push_back(scope_.address(input, integer(bases.at(input))));
    } else {
      arguments.push_back(scope_.address(input));
    }
  }
  return arguments;
}

void BodyPrinter::print(const Statement& statement) {
  if (plan_.gpu_memory.barriers.contains(statement.node)) add("__syncthreads();", statement.node);
  if (print_as_initializer(statement.node)) return;
  print_allocs_before(statement);
  if (plan_.is_loop(statement)) {
    print_loop(statement);
  } else if (graph_[statement.node].op == Op::Read) {
    print_read(statement.node);
  } else {
    print_store(statement.node);
  }
}

// `float sum = 0.0f;`
bool BodyPrinter::print_as_initializer(NodeId statement) {
  const Node& node = graph_[statement];
  if (node.op != Op::Write || !plan_.storage.declared_before.contains(statement)) return false;
  const NodeId alloc = storage_of(node);
  if (graph_[alloc].size() != 1 || !graph_[value_of(node)].is_scalar()) return false;
  const Expr& value = values_.of(value_of(node));
  add(fmt::format("{} {} = {};", c_type(graph_[alloc].dtype).scalar,
                  scope_.add_storage(alloc, /*is_lone=*/true), value.text),
      alloc);
  return true;
}

void BodyPrinter::print_allocs_before(const Statement& statement) {
  for (NodeId alloc : entry_of(plan_.storage.declared_before, statement.node)) declare(alloc);
  for (NodeId alloc : entry_of(plan_.storage.zeroed_before, statement.node)) print_zeroing(alloc);
}

void BodyPrinter::declare(NodeId alloc) {
  const Node& node = graph_[alloc];
  const Allocation& allocation = plan_.storage.allocations.at(alloc);
  const std::string_view type = c_type(node.dtype).scalar;
  const bool is_local = allocation.storage_class == StorageClass::Local;
  const std::string& name = scope_.add_storage(alloc, is_local && node.size() == 1);
  if (!is_local) {
    const bool is_constant = allocation.storage_class == StorageClass::Constant;
    const Expr whole = is_constant ? platform_.weights(node.dtype) : platform_.arena(node.dtype);
    add(fmt::format("{}{} *{} = {};", is_constant ? "const " : "", type, name,
                    infix(whole, "+", integer(allocation.offset)).text),
        alloc);
  } else if (node.size() == 1) {
    add(fmt::format("{} {} = 0;", type, name), alloc);
  } else {
    add(fmt::format("{} {}[{}]{};", type, name, node.size(),
                    allocation.needs_zeros ? " = {0}" : ""),
        alloc);
  }
}

void BodyPrinter::print_zeroing(NodeId alloc) {
  const Node& node = graph_[alloc];
  if (!plan_.has_loops()) {
    const Expr bytes = integer(node.size() * bytes_of(node.dtype));
    add(operators_.helper("uir_clear", {scope_.address(alloc), bytes}).text + ";", alloc);
    return;
  }
  const std::string at = scope_.fresh_name("i");
  add(fmt::format("for ({3} {0} = 0; {0} < {1}; {0}++) {2} = 0;", at, node.size(),
                  scope_.element(alloc, Expr{at}).text, platform_.counter_type()),
      alloc);
  scope_.release_name(at);
}

// Most reads wait for their user. Compilers would warn of memory that nothing seems to read.
void BodyPrinter::print_read(NodeId read) {
  if (!plan_.variables.is_used[read]) {
    add(values_.for_each_vector(cast("void", values_.of(read)).text + ";"), read);
  } else if (plan_.variables.is_named[read]) {
    values_.of(read);
  }
}

void BodyPrinter::print_store(NodeId write) {
  const Node& node = graph_[write];
  const Node& stored = graph_[value_of(node)];
  if (!stored.is_scalar()) {
    const Expr& source = values_.of(value_of(node));
    const Expr place = values_.address(storage_of(node), plan_.offset(write));
    const Expr bytes = integer(stored.size() * bytes_of(stored.dtype));
    add(operators_.helper("memcpy", {place, source, bytes}).text + ";", write);
    return;
  }
  const std::optional<Expr> increment = increment_of(write);
  Expr value = increment ? *increment : values_.of(value_of(node));
  if (values_.is_in_lanes()) value = operators_.as_vector(value, stored.dtype);
  if (values_.is_in_lanes() && stored.dtype == DType::Bool) {
    const Expr store = operators_.helper("uir_vstore_bool", {values_.first_lane(write), value});
    add(values_.for_each_vector(store.text + ";"), write);
    return;
  }
  const bool subtracts = increment && !value.negates.empty();
  const std::string_view assigns = subtracts ? "-=" : increment ? "+=" : "=";
  add(values_.for_each_vector(fmt::format("{} {} {};", values_.place(write).text, assigns,
                                          subtracts ? value.negates : value.text)),
      write);
}

// The y of a store that can be `x += y`.
std::optional<Expr> BodyPrinter::increment_of(NodeId write) {
  const NodeId sum = value_of(graph_[write]);
  const bool is_unfused = plan_.multiply_adds.contains(sum) && !operators_.fuses();
  if (plan_.instructions[sum] != Instruction::Add && !is_unfused) return std::nullopt;
  const Operands operands = plan_.operands_of(sum);
  const NodeId old = operands[0];
  if (plan_.variables.is_named[sum] || plan_.variables.is_named[old] ||
      graph_[old].op != Op::Read || storage_of(graph_[old]) != storage_of(graph_[write]) ||
      plan_.offset(old) != plan_.offset(write))
    return std::nullopt;
  const Expr& term = values_.of(operands[1]);
  return is_unfused ? operators_.unfused_term(sum, term, values_.of(operands[2])) : term;
}

}  // namespace uir::emit
