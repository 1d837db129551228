// The nodes that 10-411's budgets and test-file rules count. They merge by how they are written:
// sugar is not expanded, defaults are not filled in, and every list is a node.
#pragma once

#include <vector>

#include "lang/text/source.h"

namespace uir {

struct ParsedNode {
  Op op;                  // Op::Const for a literal
  StatementId statement;  // where it first appears
  std::vector<uint32_t> operands;
};

struct ParsedNodes {
  std::vector<ParsedNode> nodes;  // each after its operands
  std::vector<uint32_t> of_statement;
};

// `source` is in 10-411, and has no syntax errors.
ParsedNodes parsed_nodes_of(const Source& source);

}  // namespace uir
