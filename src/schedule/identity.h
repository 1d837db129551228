// A kernel is known by its structure and its sizes, not by its name or its place. So equal layers
// share one schedule, and a saved schedule survives edits elsewhere in the program.
#pragma once

#include <string>

#include "ir/program.h"
#include "schedule/kernel.h"

namespace uir::tiler {

// All that the legality of a step can depend on.
struct Signature {
  uint64_t digest = 0;
  std::vector<NodeId> outside;  // the storage and the values that it uses, in order of first use
};

Signature signature_of(const Graph& graph, Bounds& bounds, const Kernel& kernel, bool in_thread);

// For consecutive kernels, with what they share. Saved schedules hold these, so they must not
// change between releases.
std::string id_of(std::span<const Signature> signatures);

// For a reader: `i 128, j 128; folds k 256; $1 %A[i k], $2 %B[k j]`.
std::string legend_of(const Program& program, const Kernel& kernel);

// What that calls an input, with the %: the name of its buffer or its table.
std::string name_of_input(const Program& program, NodeId input);

}  // namespace uir::tiler
