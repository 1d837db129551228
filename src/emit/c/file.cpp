#include "emit/c/file.h"

#include <fmt/core.h>

#include "emit/c/entry_points.h"
#include "emit/c/prelude.h"
#include "emit/c/weights.h"
#include "loops/nest/accesses.h"
#include "support/sha256.h"

namespace uir::emit {

constexpr std::string_view kPool =
#include "embedded/pool.inc"
    ;

EmittedC CFile::print() && {
  for (const char* suffix :
       {"", "_with_scratch", "_scratch_bytes", "_weights_bytes", "_weights_match"})
    names_.fresh(options_.name + suffix);
  if (options_.weights_apart) names_.fresh("weights");
  BodyPrinter kernel(plan_, *this, names_, Version::Portable);
  print_kernel(kernel);
  const Code entries = entry_points(plan_, options_, kernel, needs_);

  EmittedC c{.header = header(plan_, options_, kernel.scope())};
  const Weights weights(plan_, options_);
  const std::string id =
      options_.weights_apart ? sha256_of(tuned_.text() + plain_.text() + entries.text()) : "";
  Code code;
  code.add(fmt::format("// Made by uir from {}.", c_string(plan_.nest.program.header.path)));
  const bool has_pool =
      options_.pthreads && !options_.openmp && needs_.contains("uir_parallel_for");
  std::vector<TunedCode> tuned{{plan_.target, std::move(needs_), std::move(tuned_)}};
  if (narrower_ != nullptr)
    tuned.push_back({narrower_->plan_.target, narrower_->needs_, std::move(narrower_->tuned_)});
  code.add(prelude(plan_, options_, std::move(tuned)));
  code.add(std::move(plain_));
  code.add(weights.definitions());
  code.add(entries);
  if (options_.weights_apart) {
    code.add(weights.checking_functions(id));
    c.weights = weights.file(id);
  }
  // Its headers come last, where their macros cannot meet the program's names.
  if (has_pool) code.add(fmt::format("\n{}", kPool));
  if (options_.line_directives) code = code.tied_to(plan_.nest.program.header.path);
  c.source_lines = code.source_lines();
  c.code = std::move(code).text();
  return c;
}

void CFile::print_kernel(BodyPrinter& kernel) {
  for (NodeId buffer : plan_.nest.program.parameters()) kernel.add_parameter(buffer);
  int ticks = 0;
  const auto tick = [&](NodeId source) {
    if (options_.profiles)
      kernel.add(fmt::format("{}({});", use("uir_tick", Version::Portable), ticks++), source);
  };
  std::map<NodeId, std::string> callees;
  for (const Statement& statement : plan_.body) {
    if (plan_.is_loop(statement)) tick(statement.node);
    const auto outlined = plan_.functions.calls.find(statement.node);
    if (outlined == plan_.functions.calls.end()) {
      kernel.print(statement);
      continue;
    }
    const Call& site = outlined->second;
    if (site.callee == statement.node) callees[site.callee] = add_functions(statement, site);
    kernel.print_allocs_before(statement);
    const std::vector<Expr> arguments = kernel.arguments_for(site.inputs, site.bases);
    kernel.add(call(callees.at(site.callee), arguments).text + ";", statement.node);
  }
  if (ticks > 0) tick(plan_.body.back().node);
}

// Returns what to call.
std::string CFile::add_functions(const Statement& loop, const Call& call) {
  const NodeId filled = storage_of(graph_[accesses_in(graph_, loop).back()]);
  std::string wanted = "fill_" + wanted_name(plan_, filled);
  for (const Target& target : cpu_targets()) {
    if (wanted.ends_with(tuned_name("", target))) wanted += '_';  // or it might be another's twin
  }
  std::string name = "uir_" + names_.fresh(wanted);
  if (!call.is_tuned || plan_.target.feature.empty()) {
    add_function(name, loop, call, call.is_tuned ? Version::Tuned : Version::Portable);
    return name;
  }
  add_function(tuned_name(name, plan_.target), loop, call, Version::Tuned);
  if (narrower_ != nullptr) {
    const Plan& narrow = narrower_->plan_;
    narrower_->add_function(tuned_name(name, narrow.target), narrow.body[&loop - plan_.body.data()],
                            call, Version::Tuned);
  }
  add_function(name, loop, call, Version::Fallback);
  return fmt::format("UIR_BEST({})", name);
}

void CFile::add_function(const std::string& name, const Statement& loop, const Call& call,
                         Version version) {
  BodyPrinter body(plan_, *this, names_, version, call.bases);
  std::vector<std::string> parameters;
  for (NodeId input : call.inputs) parameters.push_back(body.add_parameter(input));
  body.print_loop(loop);
  add_definition(name, call.inputs, parameters, body, loop.node);
}

void CFile::add_definition(std::string_view name, const Inputs& inputs,
                           const std::vector<std::string>& parameters, BodyPrinter& body,
                           NodeId loop) {
  std::vector<Expr> declarations;
  for (size_t i = 0; i < inputs.size(); ++i)
    declarations.push_back({declaration(inputs[i], parameters[i], /*may_restrict=*/true)});
  Code& section = section_for(body.version());
  section.add("");
  if (body.version() == Version::Fallback && !needs_.contains("UIR_FALLBACK"))
    section.add(fmt::format("// Fallback: the same loops, for CPUs without {}",
                            (narrower_ != nullptr ? narrower_ : this)->plan_.target.name));
  section.add_block(
      fmt::format("{}static void {}", attribute(body.version()), call(name, declarations).text),
      body.finish(), plan_.line_of(loop));
}

std::string CFile::declaration(NodeId input, std::string_view name, bool may_restrict) const {
  const Node& node = graph_[input];
  const std::string_view type = c_type(node.dtype).scalar;
  if (node.is_scalar()) return fmt::format("{} {}", type, name);
  if (!is_storage(node.op)) return fmt::format("const {} *{}", type, name);
  const bool restricts = may_restrict && !plan_.storage.may_alias(input);
  return fmt::format("{}{} *{}{}", plan_.is_read_only(input) ? "const " : "", type,
                     restricts ? "restrict " : "", name);
}

std::string CFile::attribute(Version version) {
  if (!plan_.target.has_vector_types) return "";
  switch (version) {
    case Version::Tuned: return use("UIR_TARGET", version) + " ";
    case Version::Fallback: return use("UIR_FALLBACK", version) + " ";
    case Version::Portable: break;
  }
  return use("UIR_APART", version) + " ";
}

// Where only some CPUs fuse, a scalar helper that can has a tuned twin, as a function does. So its
// value is the same in every part of the file.
std::string CFile::use(std::string_view name, Version version) {
  const bool has_twin = plan_.fuses_on_some_cpus() && is_fusing_helper(name);
  if (!has_twin || version == Version::Fallback) return *needs_.emplace(name).first;
  const std::string& twin = *needs_.insert(tuned_name(name, plan_.target)).first;
  if (version == Version::Tuned) return twin;
  if (narrower_ != nullptr) narrower_->use(name, Version::Tuned);
  return fmt::format("UIR_BEST({})", *needs_.emplace(name).first);
}

std::string CFile::unroll_directive(int64_t copies) const {
  return fmt::format("#pragma GCC unroll {}", copies);
}

Expr CFile::arena(DType dtype) const { return arena_of(dtype); }

Expr CFile::weights(DType dtype) const { return Weights::array_of(dtype); }

}  // namespace uir::emit
