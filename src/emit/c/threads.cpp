// Thread loops in C. A trip becomes a function of its own, so that its pointers are restrict
// parameters. A second one, the entry, unpacks them from the context that uir_parallel_for passes
// along. If the loop has workers, the entry is one worker: it runs that one's share of the trips,
// on that one's slices.
#include <fmt/core.h>

#include "emit/c/file.h"

namespace uir::emit {

bool CFile::print_parallel_loop(const Statement& loop, BodyPrinter& caller) {
  if (!plan_.is_loop(loop, Axis::Thread)) return false;
  const NodeId range = loop.node;
  const Inputs& inputs = plan_.functions.trip_inputs.at(range);
  const std::string name = "uir_" + names_.fresh(wanted_name(plan_, range) + "_trip");
  Inputs counter_and_inputs{range};
  counter_and_inputs.insert(counter_and_inputs.end(), inputs.begin(), inputs.end());

  BodyPrinter trip(plan_, *this, names_, caller.version(), caller.values().bases());
  std::vector<std::string> parameters;
  for (NodeId input : counter_and_inputs) parameters.push_back(trip.add_parameter(input));
  trip.add(fmt::format("(void){};", parameters.front()), range);
  trip.print_trip(loop);
  add_definition(name, counter_and_inputs, parameters, trip, range);
  add_trip_entry(name, range, std::span(parameters).subspan(1), caller.version());

  Expr calls = caller.values().of(graph_[range].operands[0]);
  std::vector<Expr> context = caller.arguments_for(inputs);
  if (const Workers& workers = entry_of(plan_.storage.workers, range); workers.have_several_trips) {
    context.push_back(calls);
    calls = integer(workers.count);
  }
  caller.add(
      fmt::format("{0}({1}, {2}_entry, &(struct {2}_context){{{3}}});",
                  use("uir_parallel_for", caller.version()), calls.text, name, list_of(context)),
      range);
  return true;
}

void CFile::add_trip_entry(const std::string& name, NodeId loop,
                           std::span<const std::string> parameters, Version version) {
  const Inputs& inputs = plan_.functions.trip_inputs.at(loop);
  const Workers& workers = entry_of(plan_.storage.workers, loop);
  std::string fields;
  std::vector<Expr> arguments{{workers.have_several_trips ? "(int32_t)trip" : "index"}};
  for (size_t i = 0; i < inputs.size(); ++i) {
    fields += fmt::format(" {};", declaration(inputs[i], parameters[i], /*may_restrict=*/false));
    arguments.push_back({"context->" + parameters[i]});
    if (const int64_t slice = entry_of(plan_.storage.allocations, inputs[i]).slice; slice != 0)
      arguments.back() = infix(arguments.back(), "+", infix({"index"}, "*", integer(slice)));
  }

  const uint32_t line = plan_.line_of(loop);
  Code trip;
  trip.add(call(name, arguments).text + ";", line);
  Code body;
  body.add(fmt::format("const struct {}_context *context = opaque;", name), line);
  if (workers.have_several_trips) {
    fields += " int64_t uir_trips;";
    body.add(fmt::format("int64_t end = context->uir_trips * (index + 1) / {};", workers.count),
             line);
    body.add_block(
        fmt::format("for (int64_t trip = context->uir_trips * index / {}; trip < end; trip++)",
                    workers.count),
        trip, line);
  } else {
    body.add(std::move(trip));
  }
  Code& section = section_for(version);
  section.add(fmt::format("struct {}_context {{{} }};", name, fields), line);
  section.add_block(
      fmt::format("{}static void {}_entry(int32_t index, void *opaque)", attribute(version), name),
      body, line);
}

}  // namespace uir::emit
