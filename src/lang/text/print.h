// Canonical text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"

namespace uir {

struct PrintOptions {
  // The nodes to print, each after its operands. Empty for all of them, by id.
  std::vector<NodeId> order;
  // For each entry of `order`, how many loops it is indented by. Empty for none.
  std::vector<uint16_t> depths;
};

// The whole text in the program's dialect, from header to trailer. Constants are written in place.
// What came from a 10-411 test is printed as one (lang/check/ties.h).
std::string print_program(const Program& program, const PrintOptions& options = {});

// A distinct name, without the %, for each node but the constants. It is the source's where the
// node is a statement's own result, and one that shows its source otherwise. `program.out` is
// "out", unless a buffer needs it under another name.
std::vector<std::string> name_nodes(const Program& program);

// The name of the statement behind an origin, without the %, and its line in the user's file.
// They are "" and 0 where there is none.
std::string_view source_name(const Program& program, Origin origin);
uint32_t source_line(const Program& program, Origin origin);

// A literal that reads back as the same bits: 1, 1.0, 1e-05, -inf, true.
std::string to_text(Scalar value);
// [2 3].
std::string list_text(Dims values);
// f32, or f32[2 3].
std::string type_text(DType dtype, Dims shape);

}  // namespace uir
