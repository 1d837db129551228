// Replaces each call by its body, with the arguments put in.
#pragma once

#include "ir/program.h"

namespace uir {

bool has_calls(const Graph& graph);

struct InlineOptions {
  // For running: under an assert that reaches no memory and no loop, an argument is computed even
  // if the body ignores it. Such a call becomes `Hold result arguments...`.
  bool strict_arguments = false;
  // Nodes to keep although nothing may use them.
  std::vector<NodeId> keep;
};

// Keeps the roots, and everything that touches memory, since an unused statement can still pin a
// load. A program without calls comes back as it is. Throws past limits::kInlinedNodes.
Program inline_calls(Program program, const InlineOptions& options = {});

}  // namespace uir
