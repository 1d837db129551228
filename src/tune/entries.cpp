#include "tune/entries.h"

#include <algorithm>

#include <absl/strings/ascii.h>

namespace uir::tuner {
namespace {

std::string_view line_of(const tiler::ScheduleFile& file, size_t line) {
  return file.source->at(file.source->statements[line].span);
}

// An entry starts with the comments right above it.
size_t start_of(const tiler::ScheduleFile& file, size_t entry) {
  if (entry == file.entries.size()) return file.source->statements.size();
  size_t line = file.entries[entry].line;
  const auto is_comment = [](std::string_view text) {
    const size_t first = text.find_first_not_of(" \t");
    return first != std::string_view::npos && text[first] == '#' &&
           !text.starts_with(tiler::kScheduleMark);
  };
  while (line > 1 && is_comment(line_of(file, line - 1))) --line;
  return line;
}

std::string lines_of(const tiler::ScheduleFile& file, size_t first, size_t end) {
  std::string text;
  for (size_t line = first; line < end; ++line) text.append(line_of(file, line)) += '\n';
  absl::StripTrailingAsciiWhitespace(&text);
  return text + '\n';
}

std::string text_in(const tiler::ScheduleFile& file, StatementId line) {
  const size_t entry =
      std::ranges::find(file.entries, line, &tiler::Schedule::line) - file.entries.begin();
  return lines_of(file, start_of(file, entry), start_of(file, entry + 1));
}

void measure(const Graph& graph, const Statement& statement, int64_t copies, Entry& entry) {
  const Node& node = graph[statement.node];
  if (node.op == Op::Range && node.axis() == Axis::Upcast)
    copies *= graph.integer_value(node.operands[0]).value_or(1);
  copies = std::min<int64_t>(copies, INT32_MAX);
  entry.unrolled_size += copies;
  entry.widest_tile = std::max(entry.widest_tile, copies);
  for (const Statement& inner : statement.body) measure(graph, inner, copies, entry);
}

void forget_comments(tiler::Schedule& schedule) {
  schedule.remark = schedule.legend = "";
  for (tiler::Schedule& member : schedule.members) forget_comments(member);
}

bool overlap(const Places& a, const Places& b) {
  return std::ranges::any_of(a, [&](NodeId place) { return b.contains(place); });
}

// Adds a change, and merges into it all those that share a place with it.
void absorb(Changes& changes, Change change) {
  for (auto other = changes.begin(); other != changes.end();) {
    if (!overlap(other->places, change.places)) {
      ++other;
      continue;
    }
    change.places.merge(other->places);
    change.before.insert(change.before.begin(), other->before.begin(), other->before.end());
    change.after.insert(change.after.begin(), other->after.begin(), other->after.end());
    other = changes.erase(other);
  }
  changes.push_back(std::move(change));
}

constexpr auto kFirstPlace = [](const auto& holder) { return *holder.places.begin(); };

}  // namespace

NodeId place_of(const Statement& statement, const Tiled& tiled) {
  const auto use = std::ranges::upper_bound(tiled.lowered, statement.node, {}, &Lowered::end_node);
  if (use != tiled.lowered.end() && use->first_node <= statement.node) return use->places.front();
  for (const Statement& inner : statement.body) {
    if (const NodeId place = place_of(inner, tiled); place != kNoNode) return place;
  }
  return kNoNode;
}

Entries entries_of(const Nest& nest, const Tiled& tiled, const tiler::ScheduleFile* given) {
  std::multimap<NodeId, const Statement*> by_place;
  for (const Statement& statement : nest.body)
    by_place.emplace(place_of(statement, tiled), &statement);
  std::map<std::string, Places> places;
  for (const Lowered& use : tiled.lowered)
    places[use.id].insert(use.places.begin(), use.places.end());

  Entries entries;
  for (const tiler::Schedule& schedule : tiled.schedules) {
    const bool is_given = schedule.line != kNoStatement;
    Entry entry{schedule, is_given ? text_in(*given, schedule.line) : text_of(schedule),
                places.at(schedule.id)};
    for (auto [it, end] = by_place.equal_range(kFirstPlace(entry)); it != end; ++it)
      measure(nest.program.graph, *it->second, 1, entry);
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::string text_of(const tiler::Schedule& schedule) {
  const std::string file = tiler::print_schedules({&schedule, 1});
  return file.substr(file.find("\n\n") + 2);
}

std::string steps_of(const Entries& entries) {
  std::set<std::string> texts;
  for (const Entry& entry : entries) {
    tiler::Schedule bare = entry.schedule;
    forget_comments(bare);
    texts.insert(text_of(bare));
  }
  std::string all;
  for (const std::string& text : texts) all += text;
  return all;
}

std::string preamble_of(const tiler::ScheduleFile& file) {
  return lines_of(file, 0, start_of(file, 0));
}

std::string file_of(std::string preamble, const Entries& entries) {
  for (const Entry& entry : entries) preamble += '\n' + entry.text;
  return preamble;
}

Changes changes_between(const Entries& before, const Entries& after) {
  Changes changes;
  for (const Entry& entry : before) absorb(changes, {entry.places, {entry}, {}});
  for (const Entry& entry : after) absorb(changes, {entry.places, {}, {entry}});
  std::ranges::sort(changes, {}, kFirstPlace);
  return changes;
}

Entries with_changes(Entries entries, const Changes& changes) {
  for (const Change& change : changes) {
    std::erase_if(entries, [&](const Entry& old) { return overlap(old.places, change.places); });
    entries.insert(entries.end(), change.after.begin(), change.after.end());
  }
  std::ranges::stable_sort(entries, {}, kFirstPlace);
  return entries;
}

}  // namespace uir::tuner
