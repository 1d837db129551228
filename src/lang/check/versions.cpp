#include "lang/check/versions.h"

#include <fmt/core.h>

#include "lang/check/marks.h"

namespace uir {
namespace {

[[noreturn]] void refuse_with(Diagnostic error, std::vector<Note> notes) {
  error.notes = std::move(notes);
  throw Refusal(std::move(error));
}

}  // namespace

void Versions::add(const Site& site, NodeId id) {
  const Node& node = graph_[id];
  if (is_storage(node.op)) memory_[id] = {id, id};
  if (node.op == Op::View) memory_.emplace(id, memory_of(node.operands[0]));
  if (node.op == Op::Buffer) add_buffer(site, id);
  if (is_store(node.op)) add_store(site, id);
  if (node.op == Op::End) add_end(site, id);
  if (node.op == Op::After) add_after(site, id);
}

void Versions::add_buffer(const Site& site, NodeId id) {
  const std::string& slot = graph_.buffer(graph_[id]).slot;
  const NodeId first = buffer_in_slot_.emplace(slot, id).first->second;
  if (first == id) return;
  Diagnostic error =
      site.error(site.attribute(Key::Slot)->span, rule::kBuffers,
                 fmt::format("slot {} is taken by {}", printable(slot), checking_.name_of(first)));
  error.notes.push_back(checking_.note(first, "the first buffer in this slot"));
  checking_.errors.push_back(std::move(error));
}

void Versions::add_store(const Site& site, NodeId id) {
  check_marks_allow(checking_, target_of(id).storage, id);
  const NodeId version = target_of(id).version;
  const auto [entry, is_new] = store_into_.emplace(version, id);
  if (is_new) stores_and_afters_.push_back(id);
  if (entry->second == id) return;
  const std::string name = checking_.name_of(version);
  refuse_with(site.error({}, rule::kVersions,
                         fmt::format("this is a second store into the version {}", name),
                         fmt::format("a version takes one store: write this one into `after {} {}`",
                                     name, checking_.name_of(entry->second))),
              {checking_.note(entry->second, "the first")});
}

void Versions::add_end(const Site& site, NodeId id) {
  const NodeId range = site.operands.back();
  const NodeId first = end_of_.emplace(range, id).first->second;
  if (first == id) return;
  refuse_with(site.error(site.atoms.back().span, rule::kLoops,
                         fmt::format("the range {} is closed twice", checking_.name_of(range)),
                         "list all the effects in one end, or give this loop its own range"),
              {checking_.note(first, "the first end")});
}

void Versions::add_after(const Site& site, NodeId id) {
  if (memory_.contains(id)) return;
  const NodeId version = site.operands[0];
  const NodeId effect = site.operands[1];
  if (is_store(graph_[effect].op)) {
    expect_writes(site, version, {effect, target_of(effect).version});
  } else {
    expect_loop_starts_at(site, version, effect);
  }
  if (!checking_.is_classic() && checking_.open.is_outside(id)) {
    const NodeId first = outside_after_.emplace(version, id).first->second;
    if (first != id) {
      refuse_with(site.error({}, rule::kVersions,
                             fmt::format("in 10-411, only one after outside loops can build on {}",
                                         site.name(0))),
                  {checking_.note(first, "the first")});
    }
  }
  memory_.emplace(id, Memory{id, memory_of(version).storage});
  stores_under(effect, sequenced_);
  stores_and_afters_.push_back(id);
}

void Versions::expect_writes(const Site& site, NodeId version, Entry entry) const {
  if (entry.version == version) return;
  const std::string written = checking_.name_of(entry.version);
  const bool is_loop = entry.store != site.operands[1];
  refuse_with(site.error(site.atoms[0].span, rule::kVersions,
                         fmt::format("{} {} {}, not {}", site.name(1),
                                     is_loop ? "starts from" : "writes", written, site.name(0)),
                         "an after names the version that its effect writes"),
              {checking_.note(entry.store, is_loop ? "a store in the loop" : "the store")});
}

void Versions::expect_loop_starts_at(const Site& site, NodeId version, NodeId end) {
  const NodeId storage = memory_of(version).storage;
  const Entries& all = entries_of(end);
  const auto entries = all.find(storage);
  if (entries == all.end()) {
    refuse_with(site.error(site.atoms[1].span, rule::kVersions,
                           fmt::format("{} lists no store into {}", site.name(1),
                                       checking_.name_of(storage)),
                           "an end lists the last store into each memory that its loop changes"),
                {checking_.note(end, "the loop")});
  }
  for (const Entry& entry : entries->second) expect_writes(site, version, entry);
}

// Within the loop, one version leads to the next. The chain starts at the first from outside it.
const Versions::Entries& Versions::entries_of(NodeId end) {
  if (const auto known = entries_.find(end); known != entries_.end()) return known->second;
  const NodeId range = graph_[end].operands.back();
  absl::flat_hash_map<NodeId, NodeId> start_of;
  const auto chain_start = [&](NodeId version) {
    std::vector<NodeId> path;
    while (!start_of.contains(version) && checking_.open.has(version, range)) {
      path.push_back(version);
      version = graph_[version].operands[0];
    }
    const NodeId start = start_of.emplace(version, version).first->second;
    for (const NodeId step : path) start_of[step] = start;
    return start;
  };

  Entries& all = entries_[end];
  absl::flat_hash_set<NodeId> seen;
  for (const NodeId store : stores_under(end, seen)) {
    const Entry entry{store, chain_start(target_of(store).version)};
    std::vector<Entry>& entries = all[target_of(store).storage];
    if (entries.empty() || (entries.size() == 1 && entries[0].version != entry.version)) {
      entries.push_back(entry);
    }
  }
  return all;
}

// Through nested ends, but not through afters. It skips the effects in `seen`, and adds the rest.
std::vector<NodeId> Versions::stores_under(NodeId effect, absl::flat_hash_set<NodeId>& seen) const {
  std::vector<NodeId> stores;
  for (std::vector<NodeId> pending{effect}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    const NodeIds operands = graph_[id].operands;
    if (is_store(graph_[id].op)) {
      stores.push_back(id);
    } else {
      pending.insert(pending.end(), operands.rbegin() + 1, operands.rend());
    }
  }
  return stores;
}

void Versions::excuse(NodeId operand, bool as_end) {
  if (is_effect(graph_[operand].op)) stores_under(operand, sequenced_);
  if (!as_end) {
    excused_.insert(operand);
    return;
  }
  const NodeIds ranges = checking_.open.of(operand);
  excused_.insert(ranges.begin(), ranges.end());
}

bool Versions::report_unclosed_ranges(NodeId id) {
  bool has_any = false;
  for (const NodeId range : checking_.open.of(id)) {
    if (end_of_.contains(range)) continue;
    has_any = true;
    if (excused_.contains(range) || !unclosed_.insert(range).second) continue;
    const std::string name = checking_.name_of(range);
    checking_.errors.push_back(
        {checking_.statement_of(range),
         rule::kLoops,
         fmt::format("the range {} is never closed", name),
         fmt::format("close it with `end EFFECT... {}`, and put that in an `after`", name),
         {checking_.note(id, "this is inside it")}});
  }
  return has_any;
}

void Versions::finish() {
  for (const NodeId id : stores_and_afters_) {
    if (checking_.errors.size() >= kMostDiagnostics) return;
    if (report_unclosed_ranges(id) || !is_store(graph_[id].op)) continue;
    const NodeId version = target_of(id).version;
    if (sequenced_.contains(id) || excused_.contains(version)) continue;
    const std::string name = checking_.name_of(version);
    checking_.errors.push_back(
        {checking_.statement_of(id), rule::kVersions,
         "no after follows this store, so it would never happen",
         checking_.open.is_outside(id)
             ? fmt::format("name the next version with `after {} {}`", name, checking_.name_of(id))
             : "list it in its loop's end, and name the next version with `after MEMORY END`"});
  }
}

}  // namespace uir
