// Nodes as text, for the reports on what the simplifier did and did not do.
#pragma once

#include <string>

#include "ir/program.h"

namespace uir {

// A constant's value, or the name of the statement that the node is the result of. A node that is
// neither is written out, to a few levels.
std::string name_text(const Program& program, NodeId id);

// `(add (mul %x 2) 1)`. It opens `depth` levels, but none of the `closed` nodes.
std::string expression_text(const Program& program, NodeId id, int depth, NodeIds closed = {});

// `FILE:LINE: %name`
std::string place_text(const Program& program, Origin origin);

}  // namespace uir
