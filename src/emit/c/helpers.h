// The library of helper functions: helpers.inc, instructions.inc and ir/recipes.inc. They are
// written in a small vocabulary, which stands for scalars or for the target's vectors. Only the
// helpers that the printer has asked for are copied into the C.
#pragma once

#include <set>
#include <string>

#include "emit/print/code.h"
#include "loops/nest/target.h"

namespace uir::emit {

// The helpers, macros and library functions that some C uses.
using Needs = std::set<std::string, std::less<>>;

// Each defines those of `needs` that are of its kind, and adds what they need in turn.
Code vector_helpers(const Target& target, bool fuse, Needs& needs);
Code tuned_scalar_helpers(const Target& target, Needs& needs);
Code scalar_helpers(bool fuse, Needs& needs);
Code device_helpers(const Target& target, bool fuse, Needs& needs);

// Whether a scalar helper has multiply-adds to fuse.
bool is_fusing_helper(std::string_view name);
// What a function's twin for the target is called.
std::string tuned_name(std::string_view name, const Target& target);

}  // namespace uir::emit
