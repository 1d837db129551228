#include "loops/nest/builder.h"

#include <array>
#include <utility>

namespace uir {

NodeId Builder::alloc(DType dtype, int64_t size, const char* role) {
  const OriginScope scope(graph_, graph_.origin().derived(role));
  const NodeId storage = graph_.alloc(dtype, size);
  if (thread() != kNoNode) nest_.private_allocs[storage] = thread();
  return storage;
}

NodeId Builder::read(NodeId storage, NodeId offset, Dims shape) {
  NodeId& recent = recent_reads_.try_emplace({storage, offset}, kNoNode).first->second;
  if (recent == kNoNode || !same_shape(graph_[recent].shape, shape)) {
    recent = graph_.make(Op::Read, graph_[storage].dtype, shape, std::array{storage, offset});
    open_.back().body.push_back({recent});
  }
  return recent;
}

void Builder::write(NodeId storage, NodeId offset, NodeId value) {
  append({graph_.make(Op::Write, DType::Void, {}, std::array{storage, offset, value})});
}

void Builder::append(Statement statement) {
  recent_reads_.clear();
  open_.back().body.push_back(std::move(statement));
}

void Builder::begin_loop(NodeId range) {
  recent_reads_.clear();
  open_.push_back({range});
}

void Builder::end_loop() {
  Statement finished = std::move(open_.back());
  open_.pop_back();
  append(std::move(finished));
}

void Builder::before_open_loop(const std::function<void()>& body) {
  Statement loop = std::move(open_.back());
  open_.pop_back();
  recent_reads_.clear();
  body();
  recent_reads_.clear();
  open_.push_back(std::move(loop));
}

void Builder::as_one_statement(const std::function<void()>& body) {
  statement_start_ = open_.front().body.size();
  body();
  Block& top = open_.front().body;
  if (top.size() - statement_start_ < 2) return;
  const auto start = top.begin() + static_cast<ptrdiff_t>(statement_start_);
  Statement together{counter(1, "once"),
                     {std::make_move_iterator(start), std::make_move_iterator(top.end())}};
  top.erase(start, top.end());
  append(std::move(together));
}

void Builder::ahead_of_statement(const std::function<void()>& body) {
  std::vector<Statement> interrupted = std::exchange(open_, {Statement{kNoNode}});
  recent_reads_.clear();
  body();
  recent_reads_.clear();
  const Block made = std::move(std::exchange(open_, std::move(interrupted)).front().body);
  Block& top = open_.front().body;
  top.insert(top.begin() + static_cast<ptrdiff_t>(statement_start_), made.begin(), made.end());
  statement_start_ += made.size();
}

NodeId Builder::counter(int64_t trips, const char* role, Axis axis) {
  const OriginScope scope(graph_, graph_.origin().derived(role));
  return graph_.range(graph_.integer(trips), axis);
}

NodeId Builder::thread() const {
  for (const Statement& loop : open_) {
    if (loop.node != kNoNode && owns_allocs(graph_[loop.node].axis())) return loop.node;
  }
  return kNoNode;
}

const char* kept_axis_name(size_t n) {
  constexpr std::array kNames{"i", "j", "m", "n"};
  return kNames[std::min(n, kNames.size() - 1)];
}

const char* folded_axis_name(size_t n) { return n == 0 ? "k" : "l"; }

}  // namespace uir
