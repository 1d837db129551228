// The file as a whole. A top-level loop becomes a function of its own if it holds vector code,
// which needs a twin for other CPUs, or if other loops are the same but for their buffers.
// Everything else is written straight into the kernel.
#include "emit/emit.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/entry_points.h"
#include "emit/function.h"
#include "emit/prelude.h"
#include "ir/error.h"
#include "loops/nest/accesses.h"

namespace uir {
namespace emit {
namespace {

// C compilers slow down more than linearly on one long function.
constexpr size_t kMostLoopsInKernel = 128;
// A function shorter than this is no shorter than a second copy of its loop, in lines.
constexpr size_t kWorthSharing = 8;

class Emitter {
 public:
  Emitter(const Nest& nest, const EmitOptions& options)
      : context_(nest, options),
        options_(options),
        graph_(context_.graph),
        kernel_(context_, file_, Style::Unrolled, 0) {
    for (const char* suffix : {"", "_with_scratch", "_scratch_bytes"})
      file_.names.fresh(options.name + suffix);
    for (NodeId buffer : context_.program.buffers) {
      buffer_names_.push_back(kernel_.scope().fresh_name(buffer));
      kernel_.scope().add_buffer(buffer, buffer_names_.back());
    }
  }

  EmittedC run() && {
    write_statements();
    kernel_.values().discard_unused_reads(kNoNode);
    file_.plain.add(entry_points(context_, buffer_names_, kernel_.scope()));
    Code code;
    code.add(fmt::format("// Made by uir from {}.", c_string(context_.program.header.path)));
    code.add(prelude(file_.plain, file_.vectors, options_));
    code.add(std::move(file_.plain));
    if (options_.line_directives) code = with_line_directives(code);
    std::vector<uint32_t> source_lines = code.source_lines();
    return {std::move(code).text(), header(context_, buffer_names_), std::move(source_lines)};
  }

 private:
  // Loops that are the same but for what they capture.
  struct Family {
    size_t members = 0;
    size_t lines = 0;
    std::string callee;
  };
  using Captures = std::vector<Scope::Capture>;
  struct Member {
    Family* family = nullptr;  // null if no other loop is like it
    Captures captures;
  };

  void write_statements() {
    std::map<NodeId, Member> loops = find_families();
    for (const Statement& statement : context_.body) {
      const auto loop = loops.find(statement.node);
      if (loop == loops.end() || !needs_function(statement, loop->second.family, loops.size())) {
        kernel_.write(statement);
        continue;
      }
      auto& [family, captures] = loop->second;
      const Bases bases = bases_for(context_, statement);
      std::string own_callee;
      std::string& callee = family == nullptr ? own_callee : family->callee;
      if (callee.empty()) callee = add_functions(statement, bases, captures);
      kernel_.write_call(statement, callee, captures, bases);
    }
  }

  bool needs_function(const Statement& loop, const Family* family, size_t loops) const {
    return context_.lanes.has_vectors(loop) || loops > kMostLoopsInKernel ||
           (family != nullptr && family->members > 1 && family->lines >= kWorthSharing);
  }

  // Only loops with the same kinds of statement in the same order are written out to compare.
  std::map<NodeId, Member> find_families() {
    std::map<std::vector<Op>, std::vector<const Statement*>> by_outline;
    for (const Statement& loop : context_.body) {
      if (graph_[loop.node].op != Op::Range) continue;
      std::vector<Op> outline;
      for_each_statement(loop.body, [&](NodeId id) { outline.push_back(graph_[id].op); });
      by_outline[outline].push_back(&loop);
    }
    std::map<NodeId, Member> members;
    for (const auto& [outline, loops] : by_outline) {
      for (const Statement* loop : loops)
        members[loop->node] = loops.size() == 1 ? Member() : join_family(*loop);
    }
    return members;
  }

  Member join_family(const Statement& loop) {
    File trial;
    trial.is_trial = true;
    const Bases bases = bases_for(context_, loop);
    Captures captures;
    const auto write = [&](Style style) {
      Function function(context_, trial, style, 1, bases);
      function.take_parameters(captures);
      function.write_loop(loop);
      function.finish("f", 0);
      captures = function.scope().captures();
    };
    write(Style::Unrolled);
    // Vector code takes an offset apart, and so may need its terms where plain code needs their
    // sum.
    const auto may_be_offset = [&](const Scope::Capture& capture) {
      return graph_[capture.node].dtype == DType::I32 && graph_[capture.node].is_value();
    };
    if (context_.lanes.has_vectors(loop) && std::ranges::any_of(captures, may_be_offset))
      write(Style::Vectors);
    Family& family = families_[trial.plain.text() + trial.vectors.text()];
    ++family.members;
    family.lines = trial.plain.source_lines().size();
    return {&family, std::move(captures)};
  }

  // Returns what to call, and adds to `parameters` whatever else the functions need.
  std::string add_functions(const Statement& loop, const Bases& bases, Captures& parameters) {
    const auto write = [&](Function& function) {
      function.take_parameters(parameters);
      function.write_loop(loop);
      parameters = function.scope().captures();
    };
    const NodeId last_write = accesses_in(graph_, loop).back();
    std::string name =
        "uir_" + file_.names.fresh("fill_" + context_.wanted_name(storage_of(graph_[last_write])));
    const uint32_t line = context_.line_of(loop.node);
    const bool has_vectors = context_.lanes.has_vectors(loop);
    Function best(context_, file_, has_vectors ? Style::Vectors : Style::Unrolled, 1, bases);
    write(best);
    if (!has_vectors || options_.target.feature.empty()) {
      best.finish(name, line);
      return name;
    }
    Function fallback(context_, file_, Style::Fallback, 1, bases);
    write(fallback);
    fallback.finish(name, line);
    best.take_parameters(parameters);
    best.finish(fmt::format("{}_{}", name, options_.target.name), line);
    return fmt::format("UIR_BEST({})", name);
  }

  Code with_line_directives(const Code& code) const {
    const std::string path = c_string(context_.program.header.path);
    Code tied;
    code.for_each_line([&](std::string_view line, uint32_t source_line) {
      if (source_line != 0) tied.add(fmt::format("#line {} {}", source_line, path));
      tied.add(line, source_line);
    });
    return tied;
  }

  Context context_;
  const EmitOptions& options_;
  const Graph& graph_;
  File file_;
  Function kernel_;
  std::vector<std::string> buffer_names_;
  std::map<std::string, Family> families_;  // by their text
};

}  // namespace
}  // namespace emit

EmittedC emit_c(const Nest& nest, const EmitOptions& options) {
  if (!emit::is_free_identifier(options.name)) {
    throw UsageError(
        fmt::format("{} cannot be the name of a C function", emit::c_string(options.name)));
  }
  if (emit::is_math_function(options.name)) {
    throw UsageError(fmt::format("{} is taken by the C library's <math.h>: choose another --name",
                                 emit::c_string(options.name)));
  }
  return emit::Emitter(nest, options).run();
}

}  // namespace uir
