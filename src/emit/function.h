// Writes the statements of one C function.
#pragma once

#include "emit/scope.h"
#include "emit/values.h"

namespace uir::emit {

// The functions that are finished, and the names that they took.
struct File {
  Names names;
  Code plain;
  Code vectors;
  bool is_trial = false;  // the text is only for comparing, so names do not matter
};

enum class Style : uint8_t {
  Vectors,
  Unrolled,  // no vector types, but upcast loops are unrolled for the C compiler to work on
  Fallback,  // for CPUs without the target's instructions: as short as can be
};

class Function {
 public:
  // The function holds statements whose loops are at least `first_depth` deep; 0 is the kernel.
  Function(Context& context, File& file, Style style, size_t first_depth, Bases bases = {});

  // Captures these first, so that every style of one loop has the same signature.
  void take_parameters(const std::vector<Scope::Capture>& captures);
  void write(const Statement& statement);
  // The same for a loop, without the allocs that are declared before it.
  void write_loop(const Statement& loop);
  // In place of `write`, for a loop that another function holds.
  void write_call(const Statement& loop, std::string_view callee,
                  const std::vector<Scope::Capture>& captures, const Bases& bases);
  // Adds the function to the file. Its parameters are `first_parameter`, if any, and its captures.
  void finish(std::string_view name, uint32_t source_line, std::string_view first_parameter = "");

  Values& values() { return values_; }
  Scope& scope() { return scope_; }

 private:
  bool declare_allocs(const Statement& statement);
  void write_store(NodeId id);
  void write_vector_loop(const Statement& loop);
  void write_interleaved_loop(const Statement& loop);
  void write_transposing_loops(const Statement& outer);
  void write_thread_loop(const Statement& loop);
  void write_prefetches(NodeId loop);
  Code body_of(const Statement& loop);
  Code close_block(NodeId loop);
  void add_for(NodeId range, const std::string& counter, const Code& body, int64_t step = 1);
  std::string arguments_for(const std::vector<Scope::Capture>& captures, const Bases& bases = {});
  std::string_view attribute() const;
  Code& destination() { return style_ == Style::Vectors ? file_.vectors : file_.plain; }

  Context& context_;
  const Graph& graph_;
  File& file_;
  Style style_;
  Scope scope_;
  Values values_;
  std::map<NodeId, std::string> cursors_;  // how far each stream has been prefetched
  NodeId lane_ = kNoNode;                  // the vector loop that is being written
};

}  // namespace uir::emit
