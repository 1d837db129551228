// The text of each instruction that computes, on scalars or on GNU C vectors.
#pragma once

#include <vector>

#include "emit/print/platform.h"

namespace uir::emit {

class Operators {
 public:
  Operators(const Plan& plan, Platform& platform, Version version)
      : plan_(plan), graph_(plan.graph), platform_(platform), version_(version) {}

  // `x` has the text of Plan::operands_of. The result is a vector if any of them is.
  Expr apply(NodeId id, std::vector<Expr> x);
  // What a multiply-add adds, in a version that does not fuse it.
  Expr unfused_term(NodeId id, const Expr& left, const Expr& right) const;
  bool fuses() const { return version_ != Version::Fallback; }

  std::string use(std::string_view name) { return platform_.use(name, version_); }
  Expr helper(std::string_view name, const std::vector<Expr>& arguments);
  // For a helper that gives a vector, and has a version for each type of lane.
  Expr lane_helper(std::string_view name, DType dtype, const std::vector<Expr>& arguments);
  Expr constant(Scalar value);
  Expr as_vector(const Expr& value, DType dtype);
  std::string vector_of(DType dtype) { return use(vector_type(dtype, plan_.target.lanes)); }

 private:
  void spread(NodeId id, Form form, std::vector<Expr>& x);
  Expr choose(DType dtype, const std::vector<Expr>& x);
  Expr convert(DType from, DType to, const Expr& value);
  Expr pick(NodeId id, std::vector<Expr> x);

  const Plan& plan_;
  const Graph& graph_;
  Platform& platform_;
  Version version_;
};

}  // namespace uir::emit
