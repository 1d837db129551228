// Which upcast loops become vector code. `axis=upcast` is only a hint: it takes a proof that the
// trips are independent, and otherwise the loop stays a loop.
#pragma once

#include <map>

#include "loops/nest/linear.h"
#include "loops/nest/nest.h"
#include "loops/nest/target.h"
#include "loops/nest/timeline.h"

namespace uir::emit {

class Lanes {
 public:
  enum Kind : uint8_t {
    Scalar,
    // An innermost loop whose trips are lanes.
    Vector,
    // The same, with math in it and several vectors long. Each step is done for all of them in
    // turn.
    Interleaved,
    // A square of two loops. The inner one's trips are lanes, but its write is contiguous along the
    // outer one, so the square is transposed in registers.
    Transposing,
  };

  Lanes(const Graph& graph, const Block& body, const Timeline& timeline, Bounds& bounds,
        const Target& target);

  Kind kind_of(NodeId loop) const;
  bool has_vectors(const Statement& statement) const;
  // Whether a node differs between the lanes of the vector loop that it is in.
  bool varies(NodeId id) const { return varies_[id]; }
  // Whether the lanes of an access are next to each other in memory.
  bool is_contiguous(const Node& access, NodeId lane) const;

 private:
  void classify(const Statement& loop);
  bool is_upcast(const Statement& statement) const;
  bool can_compute_in_lanes(const Statement& loop);
  bool are_trips_independent(const Statement& loop) const;
  bool sums_without_overflow(const Linear& offset) const;
  bool is_transposing(const Statement& outer);

  const Graph& graph_;
  const Timeline& timeline_;
  Bounds& bounds_;
  int64_t lanes_;
  int64_t interleaved_trips_;
  bool has_math_ = false;  // in the lanes of the last loop that can_compute_in_lanes saw
  std::map<NodeId, Kind> kinds_;
  std::vector<bool> varies_;
  std::vector<bool> visited_;
};

}  // namespace uir::emit
