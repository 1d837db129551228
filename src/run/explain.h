// The words for what went wrong in a run.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ir/program.h"
#include "run/interpreter.h"
#include "run/tensor_ops.h"

namespace uir {

// The first line of a runtime error's message.
std::string explain_bad_element(const Program& program, const Node& node, const BadElement& bad);
std::string explain_bad_index(const Program& program, NodeId id, size_t axis, int64_t index);
std::string explain_unbound_param(const Node& param);

// The lines after it: the loop counters, and the calls that led there.
std::string explain_context(const Program& program, const Node& node,
                            std::span<const Trip::Counter> counters);

// The lines after `assert failed:`. `values` holds both operands, unless they are too big to show.
std::string explain_difference(const Program& program, const Node& assertion,
                               const Difference& difference, std::span<const Tensor> values);

// %i = 2, %j = 0
std::string counters_text(std::span<const Trip::Counter> counters);

}  // namespace uir
