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
#include "nest/accesses.h"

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
    return assemble(code);
  }

 private:
  // Loops that are the same but for what they capture.
  struct Family {
    size_t members = 0;
    size_t lines = 0;
    std::string callee;
  };
  struct Member {
    Family* family;
    std::vector<Scope::Capture> captures;
  };

  void write_statements() {
    std::map<NodeId, Member> loops;
    for (const Statement& statement : context_.body) {
      if (graph_[statement.node].op == Op::Range)
        loops.emplace(statement.node, join_family(statement));
    }
    for (const Statement& statement : context_.body) {
      const auto loop = loops.find(statement.node);
      if (loop == loops.end() || !needs_function(statement, *loop->second.family, loops.size())) {
        kernel_.write(statement);
        continue;
      }
      std::string& callee = loop->second.family->callee;
      if (callee.empty()) callee = add_functions(statement, loop->second.captures);
      kernel_.write_call(statement, callee, loop->second.captures, bases_for(context_, statement));
    }
  }

  bool needs_function(const Statement& loop, const Family& family, size_t loops) const {
    return context_.lanes.has_vectors(loop) || loops > kMostLoopsInKernel ||
           (family.members > 1 && family.lines >= kWorthSharing);
  }

  Member join_family(const Statement& loop) {
    File trial;
    trial.is_trial = true;
    Function function(context_, trial, Style::Unrolled, 1, bases_for(context_, loop));
    function.write_loop(loop);
    function.finish("f", 0);
    std::vector<Scope::Capture> captures = function.scope().captures();
    // Vector code takes an offset apart, and so may need its terms where plain code needs their
    // sum.
    const auto may_be_offset = [&](const Scope::Capture& capture) {
      return graph_[capture.node].dtype == DType::I32 && graph_[capture.node].is_value();
    };
    if (context_.lanes.has_vectors(loop) && std::ranges::any_of(captures, may_be_offset)) {
      Function vectors(context_, trial, Style::Vectors, 1, bases_for(context_, loop));
      vectors.take_parameters(captures);
      vectors.write_loop(loop);
      vectors.finish("f", 0);
      captures = vectors.scope().captures();
    }
    Family& family = families_[trial.plain.text() + trial.vectors.text()];
    ++family.members;
    family.lines = trial.plain.lines().size();
    return {&family, std::move(captures)};
  }

  // Returns what to call.
  std::string add_functions(const Statement& loop, const std::vector<Scope::Capture>& parameters) {
    const auto add = [&](const std::string& name, Style style) {
      Function function(context_, file_, style, 1, bases_for(context_, loop));
      function.take_parameters(parameters);
      function.write_loop(loop);
      function.finish(name, context_.line_of(loop.node));
      return name;
    };
    const NodeId last_write = accesses_in(graph_, loop).back();
    const std::string name =
        "uir_" + file_.names.fresh("fill_" + context_.wanted_name(storage_of(graph_[last_write])));
    if (!context_.lanes.has_vectors(loop)) return add(name, Style::Unrolled);
    if (options_.target.feature.empty()) return add(name, Style::Vectors);
    add(fmt::format("{}_{}", name, options_.target.name), Style::Vectors);
    return fmt::format("UIR_BEST({})", add(name, Style::Fallback));
  }

  EmittedC assemble(const Code& code) const {
    EmittedC result{.header = header(context_, buffer_names_)};
    const auto add = [&](std::string_view text, uint32_t source_line) {
      (result.code += text) += '\n';
      result.source_lines.push_back(source_line);
    };
    for (const Line& line : code.lines()) {
      if (options_.line_directives && line.source_line != 0) {
        add(fmt::format("#line {} {}", line.source_line, c_string(context_.program.header.path)),
            0);
      }
      add(line.text, line.source_line);
    }
    return result;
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
