#include "lang/check/marks.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/limits.h"
#include "lang/text/marks.h"
#include "lang/text/print.h"

namespace uir {
namespace {

void drop_marks(Checking& checking, NodeId buffer, std::string_view why,
                std::vector<Note> notes = {}) {
  checking.warn(
      {.statement = checking.statement_of(buffer),
       .rule = rule::kMarks,
       .message = fmt::format("the marks of {} are ignored: {}", checking.name_of(buffer), why),
       .notes = std::move(notes)});
  checking.graph.drop_marks(checking.graph[buffer]);
}

void warn_of_misspelling(Checking& checking, NodeId buffer) {
  const StatementId statement = checking.statement_of(buffer);
  const std::string comment = misspelled_mark(checking.source, statement);
  if (comment.empty()) return;
  checking.warn({.statement = statement,
                 .rule = rule::kMarks,
                 .message = fmt::format("`{}` is not a mark, and is ignored", printable(comment)),
                 .help = R"(write `# buffer: input "NAME" [2 3]`, or `# buffer: constant`)"});
}

}  // namespace

void check_marks(Checking& checking, NodeId buffer) {
  warn_of_misspelling(checking, buffer);
  const Node& node = checking.graph[buffer];
  const BufferInfo& declared = checking.graph.buffer(node);
  const Marks& marks = declared.marks;
  // A buffer cannot be empty, so an empty tensor has one element to spare.
  const bool fits = marks.shape.size() <= limits::kRank &&
                    std::max<int64_t>(element_count(marks.shape), 1) == node.size();
  if (marks.is_constant && marks.is_port()) {
    drop_marks(checking, buffer, "a constant cannot be an input or an output");
  } else if (marks.is_constant && declared.data.empty() && declared.url.empty()) {
    drop_marks(checking, buffer, "a constant needs data or a url");
  } else if (marks.is_port() && !fits) {
    drop_marks(checking, buffer,
               fmt::format("its {} elements do not have the shape {}", node.size(),
                           printable(list_text(marks.shape))));
  }
}

void check_marks_allow(Checking& checking, NodeId storage, NodeId store) {
  const Marks& marks = marks_of(checking.graph, storage);
  if (!marks.is_read_only()) return;
  drop_marks(checking, storage,
             marks.is_constant ? "a constant cannot be stored into"
                               : "an input that is stored into must be marked as an output too",
             {checking.note(store, "the store")});
}

}  // namespace uir
