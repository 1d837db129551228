// The C file as a whole: a function for each loop that the plan outlines, and a kernel that holds
// the other statements. A function that needs the target's instructions has fallbacks for other
// CPUs, and the kernel asks the CPU which to call.
#pragma once

#include "emit/c/helpers.h"
#include "emit/emit.h"
#include "emit/print/statements.h"

namespace uir::emit {

class CFile : public Platform {
 public:
  // `narrower`, if not null, gets a twin of each tuned function.
  CFile(const Plan& plan, const EmitOptions& options, Names& names, CFile* narrower = nullptr)
      : plan_(plan), graph_(plan.graph), options_(options), names_(names), narrower_(narrower) {}

  EmittedC print() &&;

  std::string use(std::string_view name, Version version) override;
  std::string unroll_directive(int64_t copies) const override;
  Expr arena(DType dtype) const override;
  Expr weights(DType dtype) const override;
  // As wide as a pointer. With UBSan, Clang can take minutes to reason about the checks on an
  // unrolled tile of narrower offsets. Values do not change, since plain arithmetic never wraps.
  std::string_view counter_type() const override { return "ptrdiff_t"; }
  bool print_parallel_loop(const Statement& loop, BodyPrinter& caller) override;  // in threads.cpp

 private:
  void print_kernel(BodyPrinter& kernel);
  std::string add_functions(const Statement& loop, const Call& call);
  void add_function(const std::string& name, const Statement& loop, const Call& call,
                    Version version);
  void add_definition(std::string_view name, const Inputs& inputs,
                      const std::vector<std::string>& parameters, BodyPrinter& body, NodeId loop);
  void add_trip_entry(const std::string& name, NodeId loop, std::span<const std::string> parameters,
                      Version version);
  // `float *restrict A`, `int32_t n`.
  std::string declaration(NodeId input, std::string_view name, bool may_restrict) const;
  std::string attribute(Version version);
  Code& section_for(Version version) { return version == Version::Tuned ? tuned_ : plain_; }

  const Plan& plan_;
  const Graph& graph_;
  const EmitOptions& options_;
  Names& names_;
  CFile* narrower_;
  Needs needs_;
  Code tuned_;
  Code plain_;
};

}  // namespace uir::emit
