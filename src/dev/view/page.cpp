// Everything that comes from the user's file goes in as JSON, and the script puts it on the page as
// text nodes. The pictures are laid out here, by Graphviz; where there is none, the script draws
// the neighbours of one statement instead.
#include "dev/view/page.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include "dev/view/graphviz.h"
#include "lang/text/marks.h"
#include "lang/text/pipe.h"
#include "support/process.h"

namespace uir {
namespace {

using Json = nlohmann::json;

// Past this, a whole graph is too large to read, and slow to lay out.
constexpr size_t kMostDrawn = 300;

constexpr absl::string_view kHtml =
#include "embedded/page.html"
    ;
constexpr absl::string_view kStyle =
#include "embedded/page.css"
    ;
constexpr absl::string_view kScript =
#include "embedded/pane.js"
// This one uses that one, and so comes second.
#include "embedded/page.js"
    ;

Json json_of(const Row& row) {
  Json json{{"text", row.text}, {"number", row.number}, {"origin", row.origin}};
  if (row.name.empty()) return json;
  json.update({{"name", row.name},
               {"kind", row.kind},
               {"type", row.type},
               {"interval", row.interval},
               {"loop", row.loop},
               {"operands", row.operands}});
  return json;
}

std::string svg_of(const Listing& listing) {
  size_t size = 0;
  for (const Row& row : listing.rows) size += row.kind.empty() ? 0 : 1 + row.operands.size() / 4;
  if (size == 0 || size > kMostDrawn) return "";
  const Ended dot = run_command({"dot", "-Tsvg"}, {.input = to_graphviz(listing)});
  return dot.exited(0) ? dot.output : "";
}

Json json_of(const Stage& stage) {
  Json json{{"name", stage.name},    {"job", stage.job},          {"svg", svg_of(stage.listing)},
            {"rows", Json::array()}, {"messages", Json::array()}, {"remarks", Json::array()}};
  for (const Row& row : stage.listing.rows) json["rows"].push_back(json_of(row));
  for (const Message& message : stage.listing.messages) {
    json["messages"].push_back(
        {{"row", message.row},
         {"kind", message.severity == Severity::Warning ? "warning" : "error"},
         {"text", message.text}});
  }
  for (const Remark& remark : stage.remarks) {
    json["remarks"].push_back(
        {{"origin", remark.origin}, {"title", remark.title}, {"text", remark.text}});
  }
  return json;
}

}  // namespace

std::string to_html(const Header& header, const Target& target, const std::vector<Stage>& stages) {
  Json data{{"path", header.path}, {"dialect", spelling(header.dialect)}, {"target", target.name}};
  for (uint32_t line = 1; header.nodes && line <= header.nodes->size(); ++line)
    data["nodes"].push_back(node_text(header, line));
  for (const Stage& stage : stages) data["stages"].push_back(json_of(stage));
  // With no < in it, nothing in the data can close the script element.
  const std::string json = absl::StrReplaceAll(
      data.dump(-1, ' ', false, Json::error_handler_t::replace), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(kHtml,
                             {{"/*STYLE*/", kStyle}, {"/*SCRIPT*/", kScript}, {"/*DATA*/", json}});
}

}  // namespace uir
