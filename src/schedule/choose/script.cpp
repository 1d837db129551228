#include "schedule/choose/script.h"

#include <algorithm>
#include <utility>

namespace uir::tiler {

int64_t even_block(int64_t trips, int64_t least, int64_t most) {
  if (trips <= most) return trips;
  const int64_t largest = std::max(most / least, int64_t{1}) * least;
  for (int64_t block = largest; block * 2 >= largest && block > 0; block -= least) {
    if (trips % block == 0) return block;
  }
  return largest;
}

bool wastes_little(const Machine& machine, int64_t trips, int64_t block) {
  return trips >= block && rounded_up(trips, block) - trips <= trips / machine.indices_per_repeat;
}

Names names_of(const DimList& dims) {
  Names names;
  for (const Dim& dim : dims) names.push_back(dim.name);
  return names;
}

Names operator+(Names a, const Names& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Steps transposing_copy(const std::string& read_along, const std::string& written_along) {
  const Names loops{written_along, read_along};
  return {{Order{loops}}, {Bind{loops, Axis::Upcast}}};
}

Script::Script(const Kernel& whole, const Machine& its_machine,
               const Surroundings& its_surroundings)
    : machine(its_machine),
      surroundings(its_surroundings),
      graph(surroundings.graph),
      whole_(whole),
      kernel_(whole) {
  for (const Dim& dim : whole.dims()) loops_.push_back({dim.name, dim.trips, dim});
  std::erase_if(kernel_.kept, [](const Dim& dim) { return dim.trips == 1; });
  dependences_.emplace(graph, kernel_);
}

std::vector<Script::NamedLoop>::iterator Script::find(const std::string& name) {
  return std::ranges::find(loops_, name, &NamedLoop::name);
}

std::string Script::fresh(const std::string& wanted, const std::string& replacing) {
  std::string name = wanted;
  for (int n = 2; name != replacing && find(name) != loops_.end(); ++n)
    name = wanted + std::to_string(n);
  return name;
}

void Script::put_on_threads(const Dim& dim, int64_t block) {
  const Names outer = split(dim.name, block, "part");
  std::ranges::find(kernel_.kept, dim)->trips = block;
  if (block == 1) std::erase(kernel_.kept, dim);
  dependences_.emplace(graph, kernel_);
  steps_.push_back({Bind{outer, Axis::Thread}});
  thread_ = outer;
}

Names Script::split(const std::string& loop, int64_t size, const std::string& outer, Tail tail) {
  if (find(loop)->trips <= size) return {};
  return {rename_and_split(loop, size, outer, loop, tail).front()};
}

Names Script::rename_and_split(const std::string& loop, int64_t size, const std::string& outer,
                               const std::string& inner, Tail tail) {
  const Names made{fresh(outer, inner == loop ? "" : loop), fresh(inner, loop)};
  const auto at = find(loop);
  const int64_t trips = std::exchange(*at, {made[1], size, at->dim}).trips;
  loops_.insert(at, {made[0], blocks_in(trips, size), at->dim});
  steps_.push_back({Split{loop, size, made[0], made[1], tail}});
  return made;
}

Script::FoldBlocks Script::block_fold(int64_t most_steps) {
  FoldBlocks fold{{}, names_of(kernel_.folded), trips_of(kernel_.folded)};
  if (fold.steps <= most_steps) return fold;
  for (const Dim& dim : kernel_.folded) {
    fold.steps /= dim.trips;
    if (fold.steps > most_steps) {
      fold.outer.push_back(dim.name);
      fold.inner.erase(fold.inner.begin());
      continue;
    }
    const int64_t block = even_block(dim.trips, 1, most_steps / fold.steps);
    fold.outer = fold.outer + split(dim.name, block, "kb");
    fold.steps *= block;
    break;
  }
  return fold;
}

Names Script::vectorize(const std::string& loop, Tail tail) {
  const int64_t vectors = find(loop)->trips / machine.lanes;
  const Names made = rename_and_split(loop, machine.lanes, "v", "lane", tail);
  upcast(vectors <= machine.chains ? made : Names{made[1]});
  return made;
}

void Script::pad_only_if_legal() {
  for (Step& step : steps_) {
    Split* split = std::get_if<Split>(&step.action);
    if (split != nullptr && split->tail == Tail::Pad && !is_legal(whole_, steps_, surroundings))
      split->tail = Tail::Peel;
  }
}

void Script::upcast(const Names& loops) { upcast_ = upcast_ + loops; }

void Script::order(const Names& inner) {
  Names before;
  for (const NamedLoop& loop : loops_) before.push_back(loop.name);
  Names all = before;
  const Names named = thread_ + inner;
  std::erase_if(all, [&](const std::string& name) { return std::ranges::count(named, name) != 0; });
  all = thread_ + all + inner;
  std::ranges::sort(loops_, {},
                    [&](const NamedLoop& loop) { return std::ranges::find(all, loop.name); });
  if (all != before) steps_.push_back({Order{all}});

  std::erase_if(all,
                [&](const std::string& name) { return std::ranges::count(upcast_, name) == 0; });
  if (!all.empty()) steps_.push_back({Bind{all, Axis::Upcast}});
}

void Script::stage(NodeIds values, const std::string& before, const Names& layout,
                   OptionalSteps copy) {
  const std::vector<NodeId> inputs = inputs_of(graph, whole_);
  const std::vector<NodeId> wanted = nodes_under(graph, whole_, values);
  Stage step{.layout = layout, .copy = std::move(copy)};
  for (size_t n = 0; n < inputs.size(); ++n) {
    if (std::ranges::count(wanted, inputs[n]) != 0 && staged_.insert(inputs[n]).second)
      step.inputs.push_back("$" + std::to_string(n + 1));
  }
  if (const auto loop = find(before); loop != loops_.begin()) step.at = std::prev(loop)->name;
  if (!step.inputs.empty()) steps_.push_back({std::move(step)});
}

void Script::pack(NodeIds values) {
  const Dependences dependences(graph, whole_);
  Names layout;
  for (const NamedLoop& loop : loops_) {
    const auto depends = [&](NodeId id) { return dependences.depends(id, loop.dim); };
    if (std::ranges::any_of(values, depends)) layout.push_back(loop.name);
  }
  stage(values, loops_.front().name, layout);
}

}  // namespace uir::tiler
