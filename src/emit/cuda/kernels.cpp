// The part of CudaFile that prints device code. Every thread of a block runs the kernel's whole
// body, so a phase is just its statements, with the thread's index as the counter.
#include <algorithm>

#include <fmt/core.h>

#include "emit/cuda/file.h"
#include "loops/nest/accesses.h"
#include "loops/nest/mma.h"

namespace uir::emit {
namespace {

std::set<NodeId> written_by(const Graph& graph, const Launch& launch) {
  std::set<NodeId> written;
  for (const Statement& statement : launch.statements)
    written.merge(storage_written_by(graph, statement));
  return written;
}

}  // namespace

std::string CudaFile::add_function(const Launch& launch, const Inputs& inputs) {
  const Statement& first = launch.statements.front();
  const NodeId filled = storage_of(graph_[accesses_in(graph_, launch.statements.back()).back()]);
  std::string name = "uir_" + names_.fresh("fill_" + wanted_name(plan_, filled));
  BodyPrinter body(plan_, *this, names_, Version::Portable);
  std::vector<Expr> parameters;
  for (NodeId input : inputs) parameters.push_back({add_parameter(launch, input, body)});
  launch.is_kernel ? print_kernel(first, launch.threads, body) : print_serial(launch, body);

  const std::string bounds =
      launch.is_kernel ? fmt::format("{}({}) ", use("UIR_BLOCK", Version::Portable), launch.threads)
                       : "";
  functions_.add("");
  functions_.add_block(
      fmt::format("static __global__ void {}{}", bounds, call(name, parameters).text),
      body.finish(), plan_.line_of(first.node));
  return name;
}

std::string CudaFile::add_parameter(const Launch& launch, NodeId input, BodyPrinter& body) {
  const Node& node = graph_[input];
  const std::string_view type = c_type(node.dtype).scalar;
  if (node.op == Op::Range) return "int " + body.add_parameter(input);
  if (node.op == Op::Read) {
    const std::string& slot = slots_[input] =
        body.scope().fresh_name(wanted_name(plan_, input) + "_saved");
    const bool is_own = plan_.launches.first_of.at(input) == launch.statements.front().node;
    if (!is_own) body.values().set(input, {node.is_scalar() ? slot + "[0]" : slot});
    return fmt::format("{}{} *{}", is_own ? "" : "const ", type, slot);
  }
  const std::string name = body.add_parameter(input);
  if (is_embedded(input)) {
    const std::string start = body.scope().fresh_name(name + "_at");
    body.add(fmt::format("const {} *{} = uir_embedded.{}s + {};", type, name, spelling(node.dtype),
                         start),
             input);
    return "int " + start;
  }
  // Within a run of statements, one alloc may follow another in the same bytes.
  const bool is_const = plan_.constants.storage.contains(input) ||
                        (launch.is_kernel && !written_by(graph_, launch).contains(input));
  return fmt::format("{}{} *{}{}", is_const ? "const " : "", type,
                     launch.is_kernel ? "__restrict__ " : "", name);
}

void CudaFile::print_serial(const Launch& launch, BodyPrinter& body) {
  for (const Statement& statement : launch.statements) {
    const NodeId id = statement.node;
    body.print(statement);
    if (!plan_.launches.saved_reads.contains(id)) continue;
    const std::string& value = body.values().of(id).text;
    body.add(graph_[id].is_scalar() ? fmt::format("{}[0] = {};", slots_.at(id), value)
                                    : fmt::format("memcpy({}, {}, {});", slots_.at(id), value,
                                                  graph_[id].size() * bytes_of(graph_[id].dtype)),
             id);
  }
}

void CudaFile::name_counters(const Statement& kernel, BodyPrinter& body) {
  std::map<Axis, std::string> names;
  const auto name = [&](NodeId id) {
    const Axis axis = graph_[id].op == Op::Range ? graph_[id].axis() : Axis::Loop;
    if (axis != Axis::Global && !is_phase(axis)) return;
    if (plan_.runs_once(id)) return body.values().set(id, integer(0));
    if (!names.contains(axis)) {
      names[axis] = body.scope().fresh_name(id);
      body.add(fmt::format("const int {} = {};", names[axis],
                           axis == Axis::Global  ? "blockIdx.x"
                           : axis == Axis::Local ? "threadIdx.x"
                                                 : "threadIdx.x / 32"),
               id);
    }
    body.values().set(id, {names[axis]});
  };
  name(kernel.node);
  for_each_statement(kernel.body, name);
}

void CudaFile::print_kernel(const Statement& kernel, int64_t threads, BodyPrinter& body) {
  name_counters(kernel, body);
  Code zeroing;
  const std::string at = body.scope().fresh_name("i");
  for (const auto& [alloc, per_thread, needs_zeros] : plan_.gpu_memory.of_kernel.at(kernel.node)) {
    const std::string name = body.add_parameter(alloc);
    const std::string_view type = c_type(graph_[alloc].dtype).scalar;
    if (per_thread != 0) {
      body.add(fmt::format("{} {}[{}]{};", type, name, per_thread, needs_zeros ? " = {}" : ""),
               alloc);
      continue;
    }
    const int64_t size = graph_[alloc].size();
    body.add(fmt::format("__shared__ __align__(32) {} {}[{}];", type, name, size), alloc);
    if (!needs_zeros) continue;
    zeroing.add(fmt::format("for (int {0} = threadIdx.x; {0} < {1}; {0} += {2}) {3}[{0}] = 0;", at,
                            size, threads, name),
                plan_.line_of(alloc));
  }
  body.scope().release_name(at);
  body.scope().innermost().add(std::move(zeroing));
  body.print_trip(kernel);
}

void CudaFile::print_mma(const Statement& loops, BodyPrinter& body) {
  const NodeId i = loops.node;
  const NodeId k = loops.body.front().node;
  const NodeId j = loops.body.front().body.front().node;
  const std::vector<NodeId> reads = accesses_in(graph_, loops);
  for (NodeId counter : {i, k, j}) body.values().set(counter, integer(0));
  std::vector<Expr> arguments;
  for (const Tile& tile : tiles_of(graph_, loops)) {
    const Linear& offset = plan_.offset(reads[arguments.size() / 2]);
    arguments.push_back(
        body.values().address(tile.storage, offset.without(i).without(k).without(j)));
    arguments.push_back(integer(tile.row_stride));
  }
  body.add(call(use("uir_mma", Version::Portable), arguments).text + ";", reads.back());
}

bool CudaFile::print_parallel_loop(const Statement& loop, BodyPrinter& caller) {
  const Axis axis = graph_[loop.node].axis();
  if (axis == Axis::Mma && plan_.is_in_phase(loop.node)) {
    print_mma(loop, caller);
    return true;
  }
  if (is_phase(axis)) caller.print_trip(loop);
  return is_phase(axis);
}

}  // namespace uir::emit
