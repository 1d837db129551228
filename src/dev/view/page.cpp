// Everything that comes from the user's file goes in as JSON, and the script puts it on the page as
// text nodes. The pictures are laid out here, by Graphviz; where there is none, the script draws
// the neighbours of one statement instead.
#include "dev/view/page.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "dev/view/graphviz.h"
#include "lang/text/marks.h"

namespace uir {
namespace {

using Json = nlohmann::json;

constexpr absl::string_view kHtml =
#include "embedded/page.html"
    ;
constexpr absl::string_view kStyle =
#include "embedded/page.css"
    ;
// Each uses those before it.
// clang-format off
constexpr absl::string_view kScript =
#include "embedded/dom.js"
#include "embedded/stages.js"
#include "embedded/listing_views.js"
#include "embedded/stepper.js"
#include "embedded/rewrites_view.js"
#include "embedded/walk.js"
#include "embedded/walk_picture.js"
#include "embedded/walk_view.js"
#include "embedded/pane.js"
#include "embedded/footer.js"
#include "embedded/page.js"
    ;
// clang-format on

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// With no < in it, nothing in the data can close the element.
std::string data_element(const std::string& json) {
  return fmt::format("<script type=\"application/json\">{}</script>\n",
                     absl::StrReplaceAll(json, {{"<", "\\u003c"}}));
}

// In the order that web/stages.js reads, since keys would take more room than values.
Json json_of(const Row& row) {
  Json json = Json::array({row.text, row.number, row.origin, row.loop, row.absorbed, row.folded});
  if (!row.name.empty()) {
    for (const Json& field :
         Json::array({row.name, row.kind, row.type, row.interval, row.operands}))
      json.push_back(field);
  }
  return json;
}

std::string rows_as_json(const Listing& listing) {
  std::string json = "[";
  for (const Row& row : listing.rows)
    json.append(json.size() > 1 ? "," : "").append(text_of(json_of(row)));
  return json + "]";
}

// What the page parses only when the stage is shown.
std::string contents_of(const Stage& stage) {
  return fmt::format(R"({{"rows":{},"outline":{},"walks":{},"svg":{},"programs":{}}})",
                     rows_as_json(stage.listing), rows_as_json(stage.outline), stage.walks,
                     text_of(to_svg(stage.listing)), text_of(stage.rewrites.programs));
}

Json summary_of(const Stage& stage) {
  Json json{{"name", stage.name},
            {"job", stage.job},
            {"isCode", stage.is_code},
            {"isUsers", stage.is_users},
            {"change", stage.change == Change::None        ? "none"
                       : stage.change == Change::OnlyOrder ? "order"
                                                           : "some"},
            {"hasLoops", !stage.outline.rows.empty()},
            {"rules", stage.rewrites.rules},
            {"messages", Json::array()},
            {"remarks", Json::array()}};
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

Json summary_of(const Story& story) {
  Json json{{"repeats", Json::array()}};
  const Header& header = story.header();
  for (uint32_t line = 1; header.nodes && line <= header.nodes->size(); ++line)
    json["nodes"].push_back(node_text(header, line));
  for (const Repeat& repeat : story.repeats())
    json["repeats"].push_back(
        {{"first", repeat.first}, {"folded", repeat.folded}, {"copies", repeat.copies}});
  for (const Stage& stage : story.stages()) json["stages"].push_back(summary_of(stage));
  return json;
}

}  // namespace

std::string to_html(const Story& story, const std::string& title, const std::string& about) {
  Json summary = summary_of(story);
  summary.update({{"title", title}, {"about", about}});
  std::string data = data_element(text_of(summary));
  for (const Stage& stage : story.stages()) data += data_element(contents_of(stage));
  return absl::StrReplaceAll(
      kHtml, {{"/*STYLE*/", kStyle}, {"/*SCRIPT*/", kScript}, {"<!--DATA-->", data}});
}

}  // namespace uir
