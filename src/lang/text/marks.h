// The comments that make a program a model. To the oracle they are only comments.
//
//   # node 3 "Conv" "stem"              after a pipe's header: what `# line 3` stands for
//   # buffer: input "image" [1 3 8 8]   these three stand directly above a buffer
//   # buffer: output "logits" [1 10]
//   # buffer: constant
#pragma once

#include <string>

#include "lang/text/source.h"

namespace uir {

// Fills in source.marks and source.header.nodes, once the statements have been read.
void read_marks(Source& source);
// A comment above this statement that starts as a mark does, but is not one. Empty if there is
// none.
std::string misspelled_mark(const Source& source, StatementId buffer);

// Whole lines.
std::string comments_for(const Marks& marks);
std::string comments_for(const ModelNodes& nodes);

// `Conv "stem"`, or nothing if the line stands for no node.
std::string node_text(const Header& header, uint32_t line);
// `f.uir:3`, or `net.onnx: node 3 (Conv "stem")`.
std::string line_text(const Header& header, uint32_t line);

}  // namespace uir
