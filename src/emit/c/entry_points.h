// The functions that a caller sees, the static scratch behind them, and the header that declares
// them.
#pragma once

#include <functional>

#include "emit/c/helpers.h"
#include "emit/emit.h"
#include "emit/print/statements.h"

namespace uir::emit {

// Throws UsageError unless C and C++ allow the name, and the C library leaves it free.
void require_free_name(const EmitOptions& options);

// How the kernel's body finds its scratch.
Expr arena_of(DType dtype);
// `kernel` has printed that body.
Code entry_points(const Plan& plan, const EmitOptions& options, BodyPrinter& kernel, Needs& needs);
std::string header(const Plan& plan, const EmitOptions& options, const Scope& kernel);

// What follows the `*` of a parameter.
using Declarator = std::function<std::string(NodeId buffer)>;
std::string signature(const Plan& plan, const EmitOptions& options, bool with_scratch,
                      const Declarator& declarator);
// Defines `struct uir_arenas`.
Code arena_type(const Plan& plan);

}  // namespace uir::emit
