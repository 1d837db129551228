#include "emit/prepare/prefetch.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "emit/prepare/plan.h"
#include "ir/post_order.h"
#include "loops/nest/accesses.h"
#include "loops/nest/overlap.h"

namespace uir::emit {
namespace {

// Smaller storage is likely in the last-level cache, from where asking gains nothing.
constexpr int64_t kLeastStorageBytes = 2 << 20;
// Two blocks should fit in the second-level cache.
constexpr int64_t kLeastBlockBytes = 1 << 10;
constexpr int64_t kMostBlockBytes = 1 << 17;
// Outside these, asking costs more than it saves, or comes in bursts that stall.
constexpr int64_t kLeastShare = 6;
constexpr int64_t kMostShare = 640;
// A network's other weights push even a small layer's out of the cache.
constexpr int64_t kLeastWeightsBytes = 1 << 17;
constexpr int64_t kMostPanelBytes = 1 << 19;
constexpr double kMostShareOfPanel = 48;

class Prefetcher {
 public:
  explicit Prefetcher(const Plan& plan) : plan_(plan), graph_(plan.graph) {}

  Prefetches run() && {
    visit(plan_.body);
    return std::move(result_);
  }

 private:
  // An innermost plain loop around vector code.
  struct Host {
    NodeId loop;
    double trips;  // in one block
    double cost;   // of a trip

    double time() const { return trips * cost; }
  };

  static double time_of(const std::vector<Host>& hosts) {
    double total = 0;
    for (const Host& host : hosts) total += host.time();
    return total;
  }

  bool is_plain_loop(const Statement& loop) const { return plan_.is_loop(loop, Axis::Loop); }
  bool has_vectors(const Statement& loop) const {
    return plan_.vectors.holders.contains(loop.node);
  }
  double trips_of(NodeId loop) const { return static_cast<double>(plan_.most_trips(loop)); }

  void visit(const Block& block) {
    for (const Statement& statement : block) {
      if (has_vectors(statement) &&
          !(is_plain_loop(statement) && (plan_weights(statement) || plan_loop(statement))))
        visit(statement.body);
    }
  }

  // While a panel of constants is used again and again, the next one has time to come from memory.
  bool plan_weights(const Statement& loop) {
    if (plan_.constants.storage.empty()) return false;
    std::vector<Host> hosts;
    find_hosts(loop.body, 1, hosts);
    double trips = 0;
    for (const Host& host : hosts) trips += host.trips;
    for (const Stream& stream : streams_of(loop, kLeastWeightsBytes, kMostPanelBytes)) {
      const double share = std::ceil(static_cast<double>(stream.bytes) / trips);
      if (!plan_.constants.storage.contains(stream.storage) || share > kMostShareOfPanel) continue;
      for (const Host& host : hosts)
        result_.shares[host.loop].push_back({stream.storage, static_cast<int64_t>(share)});
      result_.streams[loop.node].push_back(stream);
    }
    return result_.streams.contains(loop.node);
  }

  bool plan_loop(const Statement& loop) {
    std::vector<Host> hosts;
    find_hosts(loop.body, 1, hosts);
    if (hosts.size() < 2) return false;  // one steady stream is what the hardware already foresees
    // A loop that takes most of the time hides the waits best, and spares the others the asking.
    const Host longest = std::ranges::max(hosts, {}, &Host::time);
    if (3 * longest.time() > 2 * time_of(hosts)) hosts = {longest};
    const double total = time_of(hosts);
    for (const Stream& stream : streams_of(loop, kLeastStorageBytes, kMostBlockBytes)) {
      bool is_asked_for = false;
      for (const Host& host : hosts) {
        const auto bytes =
            static_cast<int64_t>(std::ceil(static_cast<double>(stream.bytes) * host.cost / total));
        if (bytes < kLeastShare || bytes > kMostShare) continue;
        result_.shares[host.loop].push_back({stream.storage, bytes});
        is_asked_for = true;
      }
      if (is_asked_for) result_.streams[loop.node].push_back(stream);
    }
    return result_.streams.contains(loop.node);
  }

  void find_hosts(const Block& block, double runs, std::vector<Host>& hosts) {
    for (const Statement& loop : block) {
      if (!is_plain_loop(loop) || !has_vectors(loop)) continue;
      const size_t before = hosts.size();
      find_hosts(loop.body, runs * trips_of(loop.node), hosts);
      if (hosts.size() == before)
        hosts.push_back({loop.node, runs * trips_of(loop.node), cost_of(loop)});
    }
  }

  static double cost_of(const Node& node) {
    if (is_math(node.op)) return uir::cost_of(node.op);
    const bool may_be_an_offset = node.dtype == DType::I32;
    return may_be_an_offset ? 0 : 1;
  }

  // Roughly the ops in one trip, with each lane counted.
  double cost_of(const Statement& loop) {
    double cost = 0;
    std::set<NodeId> counted;
    for (const Statement& statement : loop.body) {
      if (plan_.is_loop(statement)) cost += trips_of(statement.node) * cost_of(statement);
      post_order(
          graph_, statement.node,
          [&](NodeId id) {
            return plan_.timeline.home_of(id) != loop.node || counted.contains(id);
          },
          [&](NodeId id) {
            counted.insert(id);
            cost += cost_of(graph_[id]);
          });
    }
    return cost;
  }

  int64_t stride_of(const Linear& start, NodeId loop) const {
    for (const Linear::Term& term : start.terms) {
      const std::optional<Overlap> overlap = overlap_at(graph_, term.atom);
      if (overlap && overlap->counter == loop) return term.scale * overlap->size;
    }
    return start.scale_of(loop);
  }

  // The storage of which each trip goes through the next stretch.
  std::vector<Stream> streams_of(const Statement& loop, int64_t least_bytes,
                                 int64_t most_block_bytes) {
    std::vector<Stream> streams;
    for (NodeId id : accesses_in(graph_, loop)) {
      const NodeId storage = storage_of(graph_[id]);
      const int64_t element = bytes_of(graph_[storage].dtype);
      if (graph_[storage].size() * element < least_bytes ||
          std::ranges::count(streams, storage, &Stream::storage) != 0)
        continue;
      Linear start = plan_.offset(id);
      Linear within;
      for (const Linear::Term& term : start.terms) {
        if (plan_.depth_of(term.atom) > plan_.depth_of(loop.node)) within.terms.push_back(term);
      }
      start = start - within;
      const Interval reach = bounds_of(within, plan_.bounds);
      const int64_t stride = stride_of(start, loop.node);
      const bool is_dense = reach.lo == 0 && reach.hi < stride && reach.hi * 2 >= stride;
      const bool is_simple = std::ranges::all_of(start.terms, [&](const Linear::Term& term) {
        return graph_[term.atom].op == Op::Range || overlap_at(graph_, term.atom);
      });
      if (is_dense && is_simple && stride * element >= kLeastBlockBytes &&
          stride * element <= most_block_bytes) {
        streams.push_back({storage, start, stride * element});
      }
    }
    return streams;
  }

  const Plan& plan_;
  const Graph& graph_;
  Prefetches result_;
};

}  // namespace

Prefetches plan_prefetches(const Plan& plan) { return Prefetcher(plan).run(); }

}  // namespace uir::emit
