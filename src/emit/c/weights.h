// The constants, once all work on them alone is done, are one block of bytes: the weights. The C
// holds them, or else takes a pointer to the bytes of a file. docs/models.md has that file's
// format.
#pragma once

#include "emit/emit.h"
#include "emit/prepare/plan.h"
#include "emit/print/code.h"
#include "emit/print/expr.h"

namespace uir::emit {

class Weights {
 public:
  Weights(const Plan& plan, const EmitOptions& options) : plan_(plan), options_(options) {}

  // How the kernel's body finds them: its first line, and then an array of this dtype.
  Code pointer() const;
  static Expr array_of(DType dtype);

  // Their type and, unless they are apart, themselves. Throws InvalidInput if they are too large.
  Code definitions() const;

  // For weights that are apart. `id` is a digest of the C that they belong to.
  Code checking_functions(std::string_view id) const;
  std::string file(std::string_view id) const;

 private:
  bool are_used() const { return !plan_.storage.constants.empty(); }
  std::string bytes() const;

  const Plan& plan_;
  const EmitOptions& options_;
};

}  // namespace uir::emit
