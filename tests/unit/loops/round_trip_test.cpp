// A nest that is written as .uir and read back must still do what it says.
#include <random>

#include <gmock/gmock.h>

#include "ir/evaluate.h"
#include "loops/nest/builder.h"
#include "loops/nest/linearize.h"
#include "unit/common/same_meaning.h"

namespace uir {
namespace {

constexpr int64_t kCells = 4;

// Reads and writes anywhere, with no regard for what .uir would hoist or sink.
class RandomNest {
 public:
  RandomNest(unsigned seed, Dialect dialect)
      : random_(seed),
        nest_{read_program("%unused = add 1 2", {dialect}).sibling()},
        builder_(nest_) {
    for (const char* slot : {"0", "1"}) {
      nest_.program.buffers.push_back(graph().buffer(DType::I32, kCells, {slot, {3, 5, 7, 11}}));
    }
    storage_ = nest_.program.buffers;
    storage_.push_back(builder_.alloc(DType::I32, kCells, "scratch"));
    fill({graph().integer(1)}, {graph().integer(0), graph().integer(3)}, 0);
    nest_.body = std::move(builder_).finish();
  }

  const Nest& nest() const { return nest_; }

 private:
  Graph& graph() { return nest_.program.graph; }
  NodeId pick(const std::vector<NodeId>& from) { return from[random_() % from.size()]; }

  void fill(std::vector<NodeId> values, std::vector<NodeId> offsets, int depth) {
    for (int statements = 2 + static_cast<int>(random_() % 4); statements > 0; --statements) {
      const NodeId storage = pick(storage_);
      const NodeId offset = pick(offsets);
      const unsigned kind = random_() % (depth < 3 ? 3 : 2);
      if (kind == 0) {
        values.push_back(builder_.read(storage, offset));
      } else if (kind == 1) {
        builder_.write(storage, offset, graph().apply(Op::Add, {pick(values), pick(values)}));
      } else {
        const NodeId counter = graph().range(graph().integer(random_() % kCells));
        builder_.begin_loop(counter);
        std::vector<NodeId> inner_offsets = offsets;
        inner_offsets.push_back(counter);
        fill(values, inner_offsets, depth + 1);
        builder_.end_loop();
      }
    }
  }

  std::mt19937 random_;
  Nest nest_;
  Builder builder_;
  std::vector<NodeId> storage_;
};

// Runs such a nest as the imperative program that it is.
class Reference {
 public:
  explicit Reference(const Nest& nest) : graph_(nest.program.graph) {
    for (NodeId buffer : nest.program.buffers) memory_[buffer] = graph_.buffer(graph_[buffer]).data;
    run(nest.body);
  }
  const std::vector<uint32_t>& contents(NodeId storage) { return memory_[storage]; }

 private:
  uint32_t value(NodeId id) {
    const Node& node = graph_[id];
    if (node.op == Op::Add) return value(node.operands[0]) + value(node.operands[1]);
    return node.op == Op::Const ? node.attribute : known_[id];
  }
  uint32_t& cell(const Node& access) {
    return memory_.try_emplace(storage_of(access), kCells).first->second[value(offset_of(access))];
  }
  void run(const Block& block) {
    for (const Statement& statement : block) {
      const Node& node = graph_[statement.node];
      if (node.op == Op::Read) known_[statement.node] = cell(node);
      if (node.op == Op::Write) cell(node) = value(value_of(node));
      for (uint32_t trip = 0; node.op == Op::Range && trip < value(node.operands[0]); ++trip) {
        known_[statement.node] = trip;
        run(statement.body);
      }
    }
  }

  const Graph& graph_;
  std::map<NodeId, std::vector<uint32_t>> memory_;
  std::map<NodeId, uint32_t> known_;
};

TEST(RoundTrip, RandomNestsKeepTheirMeaning) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    const RandomNest random(seed, seed % 2 == 0 ? Dialect::Classic : Dialect::Cmu10411);
    Reference reference(random.nest());
    const std::string once = text_of(random.nest());
    for (const std::string& text : {once, text_of(linearize(read_program(once)))}) {
      const Program program = read_program(text);
      const std::vector<Tensor> buffers = Interpreter(program).final_buffers({});
      for (size_t i = 0; i < buffers.size(); ++i) {
        ASSERT_EQ(buffers[i].bits, reference.contents(random.nest().program.buffers[i]))
            << "seed " << seed << "\n"
            << text;
      }
    }
  }
}

std::string round_trip(const std::string& source) {
  std::string text = text_of(linearize(read_program(source)));
  EXPECT_TRUE(same_meaning(source, text)) << text;
  return text;
}

TEST(RoundTrip, ViewsEndsAndAftersKeepTheirNames) {
  const std::string text = round_trip(R"(
    %b = buffer 4 dtype=i32 slot=0
    %i = range 4
    %place = shrink %b %i shape=[]
    %put = store %place %i
    %loop = end %put %i
    %filled = after %b %loop)");
  for (const char* name : {"%place = shrink", "%loop = end", "%filled = after"})
    EXPECT_THAT(text, testing::HasSubstr(name));
}

TEST(RoundTrip, AStoreThatOnlyAnAssertNeedsStaysOutOfTheFinalBuffers) {
  round_trip(R"(
    %b = buffer 2 dtype=i32 slot=0
    %t = alloc 2 dtype=i32
    %i = range 2
    %b_at = shrink %b %i shape=[]
    %t_at = shrink %t %i shape=[]
    %b_put = store %b_at 7
    %t_put = store %t_at %i
    %loop = end %b_put %t_put %i
    %t1 = after %t %loop
    %got = load %t1
    %want = stack 0 1
    %ok = assert %got %want)");
}

TEST(RoundTrip, ADivisionStaysInALoopThatNeverRuns) {
  round_trip(R"(
    %b = buffer 1 dtype=i32 slot=0
    %i = range 0
    %zero = mul %i 0
    %bad = div 1 %zero
    %at = shrink %b %i shape=[]
    %put = store %at %bad
    %loop = end %put %i
    %b1 = after %b %loop)");
}

TEST(RoundTrip, ASharedAllocDoesNotBecomePrivate) {
  const std::string text = round_trip(R"(
    %b = buffer 2 dtype=i32 slot=0
    %count = alloc 2 dtype=i32
    %unused = load %count
    %round = range 3
    %t = range 2 axis=thread
    %at = shrink %count %t shape=[]
    %old = load %at
    %new = add %old %round
    %keep = store %at %new
    %b_at = shrink %b %t shape=[]
    %put = store %b_at %new
    %threads = end %keep %put %t
    %rounds = end %threads %round
    %b1 = after %b %rounds)");
  EXPECT_EQ(count_of(text, "load"), 2);
}

}  // namespace
}  // namespace uir
